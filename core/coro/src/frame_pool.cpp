#include <tickwork/coro/detail/frame_pool.hpp>

#include <utility>

namespace tw::detail {
namespace {

/// Opens the thread's pool, and empties it when the thread ends. Blocks freed after that go to the heap.
struct PoolOwner {
    PoolOwner() { frame_pool.room = 64 << 20; }
    ~PoolOwner() {
        for (FramePool::Block* block : std::exchange(frame_pool, {}).free) {
            while (block != nullptr) ::operator delete(std::exchange(block, block->next));
        }
    }
};

}  // namespace

void* allocate_from_heap(std::size_t size) {
    static thread_local const PoolOwner owner;
    return ::operator new(size);
}

}  // namespace tw::detail
