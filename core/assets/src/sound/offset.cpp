#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include <tickwork/assets/sound_convert.hpp>
#include <tickwork/assets/sound_track.hpp>

#include "sound/reader.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t steps_per_second = 1000;

/// The level of each millisecond, for at most `count` of them. Rate, channels and encoding hardly change its shape.
std::vector<float> read_envelope(const fs::path& file, std::size_t count, Work& work) {
    sound::Reader reader(file, work);
    std::vector<float> levels;
    while (levels.size() < count) {
        const std::uint64_t end = (levels.size() + 1) * reader.info().rate / steps_per_second;
        if (end > reader.info().frames) break;
        const std::span<const float> samples = reader.next(end - reader.position());
        const double energy = std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0);
        levels.push_back(static_cast<float>(std::sqrt(energy / samples.size())));
    }
    return levels;
}

/// Takes away the mean, and scales what is left to a length of 1. Returns false if it is flat.
bool normalise(std::vector<float>& shape) {
    const double mean = std::reduce(shape.begin(), shape.end(), 0.0) / shape.size();
    for (float& level : shape) level -= static_cast<float>(mean);
    const double length = std::sqrt(std::inner_product(shape.begin(), shape.end(), shape.begin(), 0.0));
    if (!(length > 0)) return false;
    for (float& level : shape) level /= static_cast<float>(length);
    return true;
}

/// Where in `whole` the shape correlates best, or 0 if it does so nowhere.
std::size_t best_match(std::vector<float> shape, std::vector<float> whole, Work& work) {
    if (shape.empty() || whole.size() < shape.size() || !normalise(shape)) return 0;
    constexpr std::size_t batch = 256;
    const std::size_t places = whole.size() - shape.size() + 1;
    whole.resize(whole.size() + batch);
    double sum = std::reduce(whole.begin(), whole.begin() + std::ssize(shape), 0.0);
    double squares = 0;
    for (std::size_t step = 0; step < shape.size(); ++step) squares += std::pow(double{whole[step]}, 2);

    std::size_t best = 0;
    double best_score = 0.8;
    for (std::size_t first = 0; first < places; first += batch) {
        work.check();
        std::array<float, batch> products{};
        for (std::size_t step = 0; step < shape.size(); ++step) {
            for (std::size_t lane = 0; lane < batch; ++lane) products[lane] += shape[step] * whole[first + step + lane];
        }
        for (std::size_t place = first; place < std::min(places, first + batch); ++place) {
            const double spread = squares - sum * sum / shape.size();
            const double score = spread > 1e-6 * squares + 1e-9 ? products[place - first] / std::sqrt(spread) : 0;
            // Of a sound's repeats, the first counts.
            if (score > best_score + 1e-4) std::tie(best, best_score) = std::pair(place, score);
            const double leaving = whole[place];
            const double entering = whole[place + shape.size()];
            sum += entering - leaving;
            squares += entering * entering - leaving * leaving;
        }
    }
    return best;
}

/// Where `part`, which is `surplus` seconds shorter, begins in `whole`.
double locate(const fs::path& part, const fs::path& whole, double surplus, Work& work) {
    std::vector<float> shape = read_envelope(part, 4 * steps_per_second, work);
    const auto reach = shape.size() + static_cast<std::size_t>(std::ceil(surplus * steps_per_second));
    return static_cast<double>(best_match(std::move(shape), read_envelope(whole, reach, work), work)) /
           steps_per_second;
}

}  // namespace

double find_sound_offset(const fs::path& source, const fs::path& result, Work& work) {
    const SoundInfo before = read_sound_info(source, work);
    const SoundInfo after = read_sound_info(result, work);
    const double rounding = 0.51 / after.rate;
    const double surplus = before.seconds() - after.seconds();
    if (std::abs(surplus) <= rounding) return 0;
    if (surplus < 0) return -locate(source, result, -surplus, work);

    const SoundPlan trim = plan_sound(source, {.format = SoundFormat::wav, .trim_silence = true}, work);
    if (std::abs(trim.output.seconds() - after.seconds()) > rounding) return locate(result, source, surplus, work);
    return static_cast<double>(trim.first_frame) / before.rate;
}

}  // namespace tw
