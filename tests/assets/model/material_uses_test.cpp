#include <gmock/gmock.h>

#include <tickwork/assets/material_uses.hpp>
#include <tickwork/base/file.hpp>

#include "support/temp_folder.hpp"

namespace tw {
namespace {

using testing::UnorderedElementsAre;

std::vector<MaterialUse> uses_in(const char* name, std::string_view content) {
    const test::TempFolder folder;
    Work work;
    return read_material_uses(folder.write(name, content), work);
}

/// Its vertices are damaged, which only unpacking them would show.
constexpr std::string_view fbx_text = R"(; FBX 7.4.0 project file
Objects: {
  Geometry: 1, "Geometry::", "Mesh" { Vertices: *3 { a: x,y,z } }
  Material: 2, "Material::Wood", "" { }
  Texture: 3, "Texture::", "" { RelativeFilename: "maps\oak.png" }
  Texture: 4, "Texture::", "" { FileName: "C:/rough.png" }
}
Connections: {
  C: "OP",3,2, "DiffuseColor"
  C: "OP",4,2, "Maya|TEX_roughness_map"
})";

TEST(MaterialUses, GltfPathsAreDecodedAndEmbeddedImagesAreLeftOut) {
    const auto uses = uses_in("a.gltf", R"({"asset": {"version": "2.0"},
        "images": [{"uri": "old%20oak.png"}, {"uri": "data:image/png;base64,"}], "textures": [{"source": 0}, {"source": 1}],
        "materials": [{"normalTexture": {"index": 0}, "emissiveTexture": {"index": 1}}, {"normalTexture": {"index": 0}}]})");
    EXPECT_THAT(uses, UnorderedElementsAre(MaterialUse{"old oak.png", "normalTexture", Role::normal}));
}

TEST(MaterialUses, ABumpSlotDoesNotSayWhatItHolds) {
    EXPECT_THAT(uses_in("a.mtl", "newmtl Wood\nmap_Kd -s 2 2 old oak.png\nbump -bm 0.5 b.png\n"),
                UnorderedElementsAre(MaterialUse{"old oak.png", "map_Kd", Role::color}, MaterialUse{"b.png", "bump"}));
}

TEST(MaterialUses, FbxGeometryIsNotUnpacked) {
    EXPECT_THAT(uses_in("a.fbx", fbx_text),
                UnorderedElementsAre(MaterialUse{"maps\\oak.png", "DiffuseColor", Role::color},
                                     MaterialUse{"C:/rough.png", "TEX_roughness_map", Role::data}));
}

TEST(MaterialUses, AnFbxThatIsCutAnywhereIsAnError) {
    for (std::size_t size = 0; size < fbx_text.size(); ++size) {
        EXPECT_THROW(std::ignore = uses_in("a.fbx", fbx_text.substr(0, size)), FileError) << size;
    }
}

}  // namespace
}  // namespace tw
