#include "image/resample_band.hpp"

#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/resample_band.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "image/resample_values.hpp"

// A band is filtered in tiles that fit the cache: first down, with a vector's lanes along a row, then across, with
// them along a column of the band. So each lane holds a sum of its own, added up in the same order at any width.

HWY_BEFORE_NAMESPACE();
namespace tw::HWY_NAMESPACE {
namespace {

/// The source rows that are decoded and then added to the sums together.
constexpr int batch_height = 4;
constexpr int tile_source_width = 384;

int round_up(int value, int step) { return (value + step - 1) / step * step; }
int wrapped(int index, int size) { return (index % size + size) % size; }

/// Weaves four lines, `stride` apart, into one.
void interleave(const float* lines, int stride, int count, float* woven) {
    for (int x = 0; x < count; x += lanes()) {
        const float* at = lines + x;
        hn::StoreInterleaved4(load(at), load(at + stride), load(at + 2 * stride), load(at + 3 * stride), floats,
                              woven + 4 * x);
    }
}

void deinterleave(const float* woven, int count, float* lines, int stride) {
    for (int x = 0; x < count; x += lanes()) {
        Vector a, b, c, d;
        hn::LoadInterleaved4(floats, woven + 4 * x, a, b, c, d);
        store(a, lines + x);
        store(b, lines + stride + x);
        store(c, lines + 2 * stride + x);
        store(d, lines + 3 * stride + x);
    }
}

/// Adds `count` weighted lines of `size` values to `sums`, or with `fresh`, to nothing.
void add_lines(const float* lines, const float* weights, int count, int size, bool fresh, float* sums) {
    const int step = lanes();
    for (int x = 0; x < size; x += 4 * step) {
        float* sum = sums + x;
        Vector a = fresh ? splat(0) : load(sum);
        Vector b = fresh ? splat(0) : load(sum + step);
        Vector c = fresh ? splat(0) : load(sum + 2 * step);
        Vector d = fresh ? splat(0) : load(sum + 3 * step);
        for (int i = 0; i < count; ++i) {
            const float* line = lines + i * size + x;
            const Vector weight = splat(weights[i]);
            a = multiply_add(load(line), weight, a);
            b = multiply_add(load(line + step), weight, b);
            c = multiply_add(load(line + 2 * step), weight, c);
            d = multiply_add(load(line + 3 * step), weight, d);
        }
        store(a, sum);
        store(b, sum + step);
        store(c, sum + 2 * step);
        store(d, sum + 3 * step);
    }
}

class Band {
public:
    Band(const Resampling& job, int top, Work& work)
        : job_(job),
          work_(work),
          codec_(job.source, job.role, job.alpha_is_opacity),
          channels_(job.source.channels()),
          top_(top),
          height_(std::min(band_height, job.output.height() - top)) {}

    void fill() {
        const int width = job_.output.width();
        const int fitting = tile_source_width * width / std::max(width, job_.source.width());
        const int tile_width = std::max(fitting / widest_vector, 1) * widest_vector;
        for (left_ = 0; left_ < width; left_ += tile_width) {
            start_tile(std::min(tile_width, width - left_));
            filter_down();
            for (int channel = 0; channel < channels_; ++channel) filter_across(channel);
            for (int y = 0; y < height_; ++y) {
                codec_.encode({result_ + y * channels_ * result_count_, result_count_}, pixels_.data());
                const std::size_t size = job_.output.pixel_size();
                std::memcpy(job_.output.row(top_ + y) + left_ * size, pixels_.data(), width_ * size);
            }
        }
    }

private:
    void start_tile(int width) {
        width_ = width;
        columns_ = job_.across.reach(left_, width);
        source_count_ = round_up(columns_.end - columns_.first, widest_vector);
        result_count_ = round_up(width, widest_vector);
        line_size_ = round_up(channels_ * source_count_, 4 * widest_vector);

        // Lanes past a tile's edge compute on whatever is left here, so that starts as zeros, never as NaN.
        const int longest = std::max(source_count_, result_count_);
        const std::size_t size =
            (batch_height + band_height) * line_size_ + band_height * (2 * longest + channels_ * result_count_);
        if (size > memory_size_) {
            memory_size_ = size + size / 8;
            memory_ = hwy::AllocateAligned<float>(memory_size_);
            if (!memory_) throw std::bad_alloc();
            std::fill_n(memory_.get(), memory_size_, 0.0F);
        }
        pixels_.resize(longest * job_.source.pixel_size());
        batch_ = memory_.get();
        sums_ = batch_ + batch_height * line_size_;
        quads_ = sums_ + band_height * line_size_;
        woven_ = quads_ + band_height * longest;
        result_ = woven_ + band_height * longest;
    }

    void decode_row(int y, float* line) {
        const Image& source = job_.source;
        const std::size_t size = source.pixel_size();
        const std::uint8_t* row = source.row(wrapped(y, source.height()));
        const std::uint8_t* next_batch = source.row(wrapped(y + batch_height, source.height()));
        for (int x = columns_.first; x < columns_.end;) {
            const int start = wrapped(x, source.width());
            const int count = std::min(columns_.end - x, source.width() - start);
            std::memcpy(&pixels_[(x - columns_.first) * size], row + start * size, count * size);
            for (std::size_t i = 0; i < count * size; i += 64) hwy::Prefetch(next_batch + start * size + i);
            x += count;
        }
        codec_.decode(pixels_.data(), {line, source_count_});
    }

    void filter_down() {
        const Reach rows = job_.down.reach(top_, height_);
        for (int first = rows.first; first < rows.end; first += batch_height) {
            work_.check();
            const int end = std::min(first + batch_height, rows.end);
            for (int y = first; y < end; ++y) decode_row(y, batch_ + (y - first) * line_size_);
            for (int y = 0; y < height_; ++y) {
                const Reach reach = job_.down.reach(top_ + y);
                const int from = std::max(first, reach.first);
                const int count = std::min(end, reach.end) - from;
                if (count <= 0) continue;
                add_lines(batch_ + (from - first) * line_size_, job_.down.weights(top_ + y) + (from - reach.first),
                          count, line_size_, from == reach.first, sums_ + y * line_size_);
            }
        }
    }

    void filter_across(int channel) {
        // Weaving four rows at a time, and then those four results, puts each column's 16 values side by side.
        for (int group = 0; group < 4; ++group) {
            interleave(sums_ + 4 * group * line_size_ + channel * source_count_, line_size_, source_count_,
                       quads_ + 4 * group * source_count_);
        }
        interleave(quads_, 4 * source_count_, 4 * source_count_, woven_);

        float* const filtered = quads_;
        for (int x = 0; x < width_; ++x) {
            const Reach reach = job_.across.reach(left_ + x);
            const float* weights = job_.across.weights(left_ + x);
            const float* columns = woven_ + (reach.first - columns_.first) * band_height;
            for (int lane = 0; lane < band_height; lane += lanes()) {
                Vector sum = splat(0);
                for (int i = 0; i < reach.end - reach.first; ++i) {
                    sum = multiply_add(load(columns + i * band_height + lane), splat(weights[i]), sum);
                }
                store(sum, filtered + x * band_height + lane);
            }
        }

        deinterleave(filtered, 4 * result_count_, woven_, 4 * result_count_);
        const int row_size = channels_ * result_count_;
        for (int group = 0; group < 4; ++group) {
            deinterleave(woven_ + 4 * group * result_count_, result_count_,
                         result_ + 4 * group * row_size + channel * result_count_, row_size);
        }
    }

    const Resampling& job_;
    Work& work_;
    RowCodec codec_;
    int channels_;
    int top_;
    int height_;

    // The current tile.
    int left_ = 0;
    int width_ = 0;
    Reach columns_;
    int source_count_ = 0;
    int result_count_ = 0;
    int line_size_ = 0;

    std::vector<std::uint8_t> pixels_;
    hwy::AlignedFreeUniquePtr<float[]> memory_;
    std::size_t memory_size_ = 0;
    float* batch_ = nullptr;
    float* sums_ = nullptr;
    float* quads_ = nullptr;
    float* woven_ = nullptr;
    float* result_ = nullptr;
};

void fill_band(const Resampling& job, int top, Work& work) { Band(job, top, work).fill(); }

}  // namespace
}  // namespace tw::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tw {

HWY_EXPORT(fill_band);

void resample_band(const Resampling& job, int top, Work& work) { HWY_DYNAMIC_DISPATCH(fill_band)(job, top, work); }

}  // namespace tw
#endif
