#include <tickwork/base/sink.hpp>

#include <algorithm>
#include <cassert>

namespace tw {

void MemorySink::write(Bytes bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }

void MemorySink::overwrite(std::uint64_t offset, Bytes bytes) {
    assert(offset + bytes.size() <= bytes_.size() && "overwrite() can't extend a file: use write()");
    std::ranges::copy(bytes, bytes_.data() + offset);
}

}  // namespace tw
