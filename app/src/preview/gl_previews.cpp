#include "gl_previews.hpp"

#include <vector>

#include <glad/glad.h>

#include "file_previews.hpp"

namespace tw {
namespace {

using SpareTextures = std::vector<GLuint>;

/// A texture is never deleted, only used again. So dropping one needs no GL context, and is safe in the middle of
/// a frame that still draws it: uploads happen between frames.
std::shared_ptr<const std::uint64_t> upload(const std::shared_ptr<SpareTextures>& spare, const std::uint8_t* pixels,
                                            PixelSize size) {
    GLuint texture = 0;
    if (spare->empty()) {
        glGenTextures(1, &texture);
    } else {
        texture = spare->back();
        spare->pop_back();
    }
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    return {new std::uint64_t(texture), [spare](const std::uint64_t* id) {
                spare->push_back(static_cast<GLuint>(*id));
                delete id;
            }};
}

}  // namespace

std::unique_ptr<Previews> make_gl_previews(Runner& runner) {
    return make_file_previews(runner, std::bind_front(upload, std::make_shared<SpareTextures>()));
}

}  // namespace tw
