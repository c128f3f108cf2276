// blocks_bench CODEC FILE... prints the millions of pixels a second of CPU time at which the files compress.

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <limits>
#include <span>

#include <tickwork/assets/blocks.hpp>
#include <tickwork/assets/image_read.hpp>

int main(int argc, char** argv) {
    using tw::Codec;
    constexpr std::array codecs{Codec::bc1,  Codec::bc3, Codec::bc4,  Codec::bc5,
                                Codec::bc6h, Codec::bc7, Codec::astc, Codec::uastc};
    const auto codec = argc < 3 ? codecs.end() : std::ranges::find(codecs, argv[1], tw::codec_name);
    if (codec == codecs.end()) {
        std::fputs("usage: blocks_bench BC1|BC3|BC4|BC5|BC6H|BC7|ASTC|UASTC FILE...\n", stderr);
        return 2;
    }
    tw::Work work;
    double pixels = 0;
    double seconds = 0;
    for (const char* file : std::span(argv + 2, argv + argc)) {
        const tw::StoredImage stored = tw::read_image(file, work);
        auto fastest = std::numeric_limits<std::clock_t>::max();
        for (int round = 0; round < 3; ++round) {
            const auto start = std::clock();
            const tw::EncodedImage encoded = tw::compress(stored.image, *codec, {}, work);
            fastest = std::min(fastest, std::clock() - start);
        }
        pixels += static_cast<double>(stored.info.pixels());
        seconds += static_cast<double>(fastest) / CLOCKS_PER_SEC;
    }
    std::printf("%f\n", pixels / seconds / 1e6);
}
