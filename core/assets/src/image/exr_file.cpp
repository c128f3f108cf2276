#include "image/exr_file.hpp"

#include <algorithm>
#include <span>

namespace tw {
namespace {

/// The library reports an error on the thread that called it, at times before the context can give its user data.
thread_local std::string last_message;

/// The most that a compression shrinks data. Where there is no such bound, a generous one.
std::uint64_t best_ratio(int compression) { return compression < EXR_COMPRESSION_DWAA ? 2048 : 1 << 20; }

}  // namespace

ExrFile::ExrFile(Source& source) : source_(source) {
    const exr_context_initializer_t how{
        .size = sizeof how,
        .error_handler_fn = [](exr_const_context_t, exr_result_t, const char* message) { last_message = message; },
        .user_data = this,
        .read_fn = on_read,
        .size_fn = [](exr_const_context_t,
                      void* file) { return static_cast<std::int64_t>(static_cast<ExrFile*>(file)->source_.size()); },
        .flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION};
    exr_context_t context = nullptr;
    const exr_result_t result = exr_start_read(&context, "image", &how);
    context_.reset(context);
    check(result);
}

int ExrFile::parts() const {
    int count = 0;
    check(exr_get_count(get(), &count));
    return count;
}

void ExrFile::check(exr_result_t result) const {
    const std::string message = std::exchange(last_message, {});
    if (result == EXR_ERR_SUCCESS) return;
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    source_.fail("is an OpenEXR file that is damaged or cut short: " +
                 (message.empty() ? exr_get_default_error_message(result) : message));
}

std::int64_t ExrFile::on_read(exr_const_context_t /*context*/, void* file, void* into, std::uint64_t size,
                              std::uint64_t offset, exr_stream_error_func_ptr_t /*report*/) {
    ExrFile& self = *static_cast<ExrFile*>(file);
    const std::scoped_lock lock(self.mutex_);
    try {
        self.source_.seek(offset);
        // The library reads ahead of a header, so only getting nothing at all is an error.
        if (size > 0) self.source_.require(1);
        size = std::min(size, self.source_.left());
        self.source_.read({static_cast<std::uint8_t*>(into), size});
        return static_cast<std::int64_t>(size);
    } catch (...) {
        self.failure_ = std::current_exception();
        return -1;
    }
}

void ExrFile::check_sizes(const std::vector<ExrChunk>& chunks) const {
    std::uint64_t total = 0;
    for (const auto& [info, x, y] : chunks) {
        total += info.packed_size;
        if (total > source_.size() || info.data_offset + info.packed_size > source_.size()) source_.fail_cut_short();
        const bool is_short = info.compression == EXR_COMPRESSION_NONE && info.packed_size != info.unpacked_size;
        if (is_short || info.unpacked_size > info.packed_size * best_ratio(info.compression)) {
            source_.fail("is damaged: it has too few bytes for its size");
        }
    }
}

std::vector<ExrChunk> ExrFile::tiles(int part, int level_x, int level_y) const {
    std::int32_t columns = 0;
    std::int32_t rows = 0;
    std::int32_t width = 0;
    std::int32_t height = 0;
    check(exr_get_tile_counts(get(), part, level_x, level_y, &columns, &rows));
    check(exr_get_tile_sizes(get(), part, level_x, level_y, &width, &height));
    std::vector<ExrChunk> chunks;
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            ExrChunk& chunk = chunks.emplace_back(ExrChunk{.x = column * width, .y = row * height});
            check(exr_read_tile_chunk_info(get(), part, column, row, level_x, level_y, &chunk.info));
        }
    }
    check_sizes(chunks);
    return chunks;
}

bool ExrFile::has_mips(int part) const {
    if (ask(exr_get_storage, part) != EXR_STORAGE_TILED) return false;
    std::int32_t across = 0;
    std::int32_t down = 0;
    check(exr_get_tile_levels(get(), part, &across, &down));
    return across > 1 || down > 1;
}

std::vector<ExrChunk> ExrFile::chunks(int part) const {
    if (ask(exr_get_storage, part) == EXR_STORAGE_TILED) {
        std::int32_t across = 0;
        std::int32_t down = 0;
        exr_tile_level_mode_t mode{};
        check(exr_get_tile_levels(get(), part, &across, &down));
        check(exr_get_tile_descriptor(get(), part, nullptr, nullptr, &mode, nullptr));
        for (int level = 1; level < across * down; ++level) {
            const int x = level % across;
            const int y = level / across;
            if (x == y || mode == EXR_TILE_RIPMAP_LEVELS) std::ignore = tiles(part, x, y);
        }
        return tiles(part, 0, 0);
    }
    const exr_attr_box2i_t window = ask(exr_get_data_window, part);
    const std::int32_t rows = ask(exr_get_scanlines_per_chunk, part);
    std::vector<ExrChunk> chunks;
    for (std::int64_t y = window.min.y; y <= window.max.y; y += rows) {
        ExrChunk& chunk = chunks.emplace_back(ExrChunk{.y = static_cast<int>(y - window.min.y)});
        check(exr_read_scanline_chunk_info(get(), part, static_cast<int>(y), &chunk.info));
    }
    check_sizes(chunks);
    return chunks;
}

}  // namespace tw
