#include "kit/inter.hpp"

namespace tw::ui {

std::span<const unsigned char> inter_regular() {
    static const unsigned char bytes[] = {
#embed "Inter-Regular.ttf"
    };
    return bytes;
}

std::span<const unsigned char> inter_semibold() {
    static const unsigned char bytes[] = {
#embed "Inter-SemiBold.ttf"
    };
    return bytes;
}

}  // namespace tw::ui
