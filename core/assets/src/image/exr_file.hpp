#pragma once

#include <OpenEXR/openexr.h>

#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "image/source.hpp"

namespace tw {

/// A piece of an image that is compressed by itself: some rows, or a tile.
struct ExrChunk {
    exr_chunk_info_t info{};
    /// Its corner within the data window.
    int x = 0;
    int y = 0;
};

/// OpenEXR's core library, which starts no threads, on a `Source`. Several threads may decode from it at once.
class ExrFile {
public:
    /// Reads the headers.
    explicit ExrFile(Source& source);
    ExrFile(const ExrFile&) = delete;
    ExrFile& operator=(const ExrFile&) = delete;

    [[nodiscard]] exr_const_context_t get() const { return context_.get(); }
    [[nodiscard]] int parts() const;

    /// The library's callbacks can only return a failure, so its cause waits here for this.
    void check(exr_result_t result) const;

    /// What one of the library's functions says of a part.
    template <class T>
    [[nodiscard]] T ask(exr_result_t (*getter)(exr_const_context_t, int, T*), int part) const {
        T value{};
        check(getter(get(), part, &value));
        return value;
    }

    /// The chunks of a part's largest level. Fails unless the file holds every chunk of every level.
    [[nodiscard]] std::vector<ExrChunk> chunks(int part) const;
    [[nodiscard]] bool has_mips(int part) const;

private:
    struct Finish {
        void operator()(exr_context_t context) const { exr_finish(&context); }
    };

    [[nodiscard]] std::vector<ExrChunk> tiles(int part, int level_x, int level_y) const;
    void check_sizes(const std::vector<ExrChunk>& chunks) const;
    static std::int64_t on_read(exr_const_context_t context, void* file, void* into, std::uint64_t size,
                                std::uint64_t offset, exr_stream_error_func_ptr_t report);

    Source& source_;
    mutable std::mutex mutex_;
    std::exception_ptr failure_;
    std::unique_ptr<std::remove_pointer_t<exr_context_t>, Finish> context_;
};

}  // namespace tw
