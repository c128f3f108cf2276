#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/base/file.hpp>

namespace tw::test {

inline std::string bytes(std::initializer_list<int> values) { return {values.begin(), values.end()}; }

inline std::string little(int size, std::initializer_list<std::int64_t> numbers) {
    std::string text;
    for (const std::int64_t number : numbers) {
        for (int i = 0; i < size; ++i) text += static_cast<char>(number >> 8 * i);
    }
    return text;
}

inline std::string big(int size, std::int64_t number) {
    const std::string text = little(size, {number});
    return {text.rbegin(), text.rend()};
}

struct Psd {
    int mode = 3;
    int channels = 3;
    int depth = 8;
    int width = 2;
    int height = 1;
    std::string palette;
    std::string resources;
    std::string layers;
    std::string pixels;

    [[nodiscard]] std::string file() const {
        const auto section = [](const std::string& data) { return big(4, std::ssize(data)) + data; };
        return "8BPS" + big(2, 1) + big(6, 0) + big(2, channels) + big(4, height) + big(4, width) + big(2, depth) +
               big(2, mode) + section(palette) + section(resources) + section(layers) + pixels;
    }
};

inline std::string psd_resource(int id, const std::string& data) {
    return "8BIM" + big(2, id) + big(2, 0) + big(4, std::ssize(data)) + data + std::string(data.size() % 2, '\0');
}

inline Image decode(const std::string& file) {
    Work work;
    // An exact copy, so that AddressSanitizer sees a read past the end.
    return read_image(std::vector<std::uint8_t>(file.begin(), file.end()), "file", work).image;
}

inline std::string failure_of(const std::string& file) {
    try {
        (void)decode(file);
    } catch (const FileError& error) {
        return error.cause();
    }
    return "";
}

/// Changes one to three bytes, half of them in the header.
inline std::string mutated(std::string file, std::minstd_rand& random) {
    for (auto edits = random() % 3 + 1; edits > 0; --edits) {
        const std::size_t reach = random() % 2 == 0 ? std::min<std::size_t>(file.size(), 64) : file.size();
        const std::array<std::uint64_t, 4> values = {0, 255, random() % 40, random()};
        file[random() % reach] = static_cast<char>(values[random() % 4]);
    }
    return file;
}

}  // namespace tw::test
