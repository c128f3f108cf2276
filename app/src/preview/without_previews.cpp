#include "preview/gl_previews.hpp"
namespace tw {
struct Stub : Previews {
    Classifier classifier() const override {
        return [](std::string_view) { return AssetKind::other; };
    }
    Task<GpuImage> thumbnail(std::filesystem::path, int) override { co_return GpuImage{}; }
    Task<SharedPreview> load(std::filesystem::path) override { co_return nullptr; }
    Task<SharedPreview> decode(const PreviewOutput&) override { co_return nullptr; }
};
[[gnu::weak]] std::unique_ptr<Previews> make_gl_previews(Runner&) { return std::make_unique<Stub>(); }
}  // namespace tw
