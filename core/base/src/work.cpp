#include <tickwork/base/work.hpp>

namespace tw {

void Work::for_range(std::size_t count, const std::function<void(std::size_t)>& body) {
    for (std::size_t index = 0; index < count; ++index) {
        check();
        body(index);
    }
}

}  // namespace tw
