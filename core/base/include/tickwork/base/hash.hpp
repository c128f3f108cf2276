#pragma once

// XXH3, which tells contents apart quickly. It is no defence against a forger.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <tickwork/base/sink.hpp>

struct XXH3_state_s;

namespace tw {

/// A hash of a file's content. All zeros stands for no file.
struct Digest {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    [[nodiscard]] bool operator==(const Digest&) const = default;
    /// 32 digits, as `xxhsum -H2` prints them.
    [[nodiscard]] std::string hex() const;
};

[[nodiscard]] Digest digest_of(Bytes bytes);
[[nodiscard]] std::uint64_t hash_of(std::string_view text, std::uint64_t seed = 0);

/// Gives the `digest_of` bytes that arrive in pieces.
class Hasher {
public:
    Hasher();

    void add(Bytes bytes);
    [[nodiscard]] Digest digest() const;

private:
    std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace tw
