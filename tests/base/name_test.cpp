#include <gmock/gmock.h>

#include <tickwork/base/hash.hpp>
#include <tickwork/base/name.hpp>

namespace tw::test {
namespace {

TEST(Name, SplitsAndJoinsAtSlashes) {
    EXPECT_EQ(Name("ui/v1.2/a.b.png").with_extension(".dds"), "ui/v1.2/a.b.dds");
    EXPECT_EQ(Name("v1.2/.hidden").extension(), "");
    EXPECT_EQ(Name("/a").parent(), "/");
    EXPECT_EQ(Name("/") / "a" / "" / "b", "/a/b");
    EXPECT_EQ(Name() / "a", "a");
}

TEST(Name, IsWithinWholePartsOnly) {
    EXPECT_EQ(Name("/art/ui/a").relative_to("/art"), "ui/a");
    EXPECT_EQ(Name("/art").relative_to("/art"), "");
    EXPECT_EQ(Name("/art").relative_to("/"), "art");
    EXPECT_FALSE(Name("/artist/a").is_within("/art"));
}

TEST(Name, FoldsCaseAndAccentsAsFileSystemsDo) {
    EXPECT_EQ(fold_case("ÉCOLE"), fold_case("e\u0301cole"));
    EXPECT_EQ(fold_case("ΟΔΟΣ"), fold_case("οδος"));
    EXPECT_NE(fold_case("straße"), fold_case("strasse"));
    EXPECT_EQ(fold_case("A\xff"), "a\xff");
}

TEST(Hash, GivesTheValueThatXxhashPublishesForNoBytes) {
    EXPECT_EQ(Hasher().digest().hex(), "99aa06d3014798d86001c324468d497f");
    Hasher pieces;
    for (const char* piece : {"ab", "c"}) pieces.add(to_bytes(piece));
    EXPECT_EQ(pieces.digest(), digest_of(to_bytes("abc")));
}

}  // namespace
}  // namespace tw::test
