#pragma once

#include <array>
#include <cstddef>
#include <new>

namespace tw::detail {

// AddressSanitizer can only catch the use of a dead frame that really went back to the heap.
#if defined(__SANITIZE_ADDRESS__)
inline constexpr bool pool_frames = false;
#elif defined(__has_feature)
inline constexpr bool pool_frames = !__has_feature(address_sanitizer);
#else
inline constexpr bool pool_frames = true;
#endif

/// One thread's freed blocks, by size. Each is an ordinary heap block, so any thread may free it.
struct FramePool {
    struct Block {
        Block* next;
    };

    // Sizes go 24, 40, 56...: with the heap's own 8-byte header, these waste nothing.
    static constexpr std::size_t class_of(std::size_t size) { return (size + 7) / 16; }
    static constexpr std::size_t size_of(std::size_t size_class) { return size_class * 16 + 8; }
    static constexpr std::size_t classes = 64;

    std::array<Block*, classes> free{};
    std::size_t room = 0;  ///< How many more bytes it may keep.
};

inline thread_local constinit FramePool frame_pool;

[[nodiscard]] void* allocate_from_heap(std::size_t size);

/// Gives a type, or a promise's coroutine frame, its memory from the pool.
struct Pooled {
    // NOLINTNEXTLINE(bugprone-new-delete-overloads): the sized delete below is its pair
    static void* operator new(std::size_t size) {
        const std::size_t size_class = FramePool::class_of(size);
        if (size_class >= FramePool::classes || frame_pool.free[size_class] == nullptr) {
            return allocate_from_heap(FramePool::size_of(size_class));
        }
        FramePool::Block* block = frame_pool.free[size_class];
        frame_pool.free[size_class] = block->next;
        frame_pool.room += FramePool::size_of(size_class);
        return block;
    }

    static void operator delete(void* memory, std::size_t size) noexcept {
        const std::size_t size_class = FramePool::class_of(size);
        if (!pool_frames || size_class >= FramePool::classes || frame_pool.room < FramePool::size_of(size_class)) {
            ::operator delete(memory);
            return;
        }
        frame_pool.room -= FramePool::size_of(size_class);
        frame_pool.free[size_class] = ::new (memory) FramePool::Block{frame_pool.free[size_class]};
    }
};

}  // namespace tw::detail
