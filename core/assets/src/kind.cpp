#include <tickwork/assets/kind.hpp>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/model.hpp>
#include <tickwork/assets/sound.hpp>
#include <tickwork/assets/texture_container.hpp>

namespace tw {

ContentKind kind_by_name(const std::filesystem::path& file) {
    if (has_image_extension(file)) return ContentKind::image;
    if (container_format_by_name(file)) return ContentKind::gpu_texture;
    if (sound_format_by_name(file)) return ContentKind::sound;
    return model_format_by_name(file) ? ContentKind::model : ContentKind::other;
}

}  // namespace tw
