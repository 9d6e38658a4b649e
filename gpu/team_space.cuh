// Vectors that the threads of one block share, be it a single warp or several.
//
// Every thread runs the driver with identical scalars and touches vectors only through the space, and each
// pass ends in a barrier.
#pragma once

#include <taut/linalg/space.hpp>

#include <cub/warp/warp_reduce.cuh>

#include <cstddef>
#include <type_traits>

namespace taut {

/// Hands out a block's shared memory, and then its part of a workspace in global memory. With no memory
/// behind it, on the host, it measures how much of each a solve needs.
struct Arena {
  std::byte* near = nullptr;
  std::size_t near_capacity = 0;
  std::byte* far = nullptr;
  std::size_t near_used = 0;
  std::size_t far_used = 0;

  TAUT_INLINE void* take(std::size_t bytes, bool may_be_near) {
    bytes = (bytes + 15) / 16 * 16;
    const bool is_near = may_be_near && near_used + bytes <= near_capacity;
    std::byte* base = is_near ? near : far;
    const std::size_t offset = is_near ? near_used : far_used;
    near_used += is_near ? bytes : 0;
    far_used += is_near ? 0 : bytes;
    return base == nullptr ? nullptr : base + offset;
  }
};

class TeamSpace {
 public:
  static constexpr int max_threads = 256;

  template <class T>
  struct Array {
    T* first = nullptr;
    TAUT_FN T* data() const { return first; }
  };

  /// What a model shares its loops with. It may still be reading what a loop will change, so each waits
  /// first.
  struct Lanes {
    template <class F>
    TAUT_INLINE static void for_each(int count, const F& f) {
      wait();
      TeamSpace(count, nullptr).for_each(f);
    }

    template <class F>
    TAUT_INLINE static auto sum(int count, const F& f) {
      wait();
      return TeamSpace(count, nullptr).reduce(std::remove_cvref_t<decltype(f(0))>(0), Sum{}, f);
    }
  };

  TAUT_FN TeamSpace(int size, Arena* arena, bool near = true) : size_(size), near_(near), arena_(arena) {}

  TAUT_FN int size() const { return size_; }
  TAUT_FN long long global_size() const { return size_; }
  TAUT_FN static long long offset() { return 0; }
  TAUT_FN TeamSpace resized(int size) const { return {size, arena_}; }
  /// The same, allocating in global memory.
  TAUT_FN TeamSpace far() const { return {size_, arena_, false}; }

  template <class T>
  TAUT_INLINE Array<T> allocate() const {
    return {static_cast<T*>(arena_->take(static_cast<std::size_t>(size_) * sizeof(T), near_))};
  }

  template <class F>
  TAUT_INLINE void for_each([[maybe_unused]] const F& f) const {
#ifdef __CUDA_ARCH__
#pragma unroll 1
    for (int i = threadIdx.x; i < size_; i += blockDim.x) f(i);
    __syncthreads();
#endif
  }

  template <class T, class Combine, class F>
  TAUT_INLINE T reduce(T identity, [[maybe_unused]] Combine combine, [[maybe_unused]] const F& f) const {
#ifdef __CUDA_ARCH__
#pragma unroll 1
    for (int i = threadIdx.x; i < size_; i += blockDim.x) identity = combine(identity, f(i));
    return across_block(identity, combine);
#else
    return identity;
#endif
  }

  template <class F>
  TAUT_INLINE static void once([[maybe_unused]] const F& f) {
#ifdef __CUDA_ARCH__
    __syncthreads();  // threads may still be reading, outside any pass, what f will change
    if (threadIdx.x == 0) f();
    __syncthreads();
#endif
  }

 private:
  TAUT_INLINE static void wait() {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }

  template <class T, class Combine>
  __device__ __forceinline__ static T across_block(T own, Combine combine) {
    constexpr int warp = 32;
    __shared__ typename cub::WarpReduce<T>::TempStorage storage[max_threads / warp];
    __shared__ T partial[max_threads / warp];
    own = cub::WarpReduce<T>(storage[threadIdx.x / warp]).Reduce(own, combine);
    if (threadIdx.x % warp == 0) partial[threadIdx.x / warp] = own;
    __syncthreads();
    T total = partial[0];
#pragma unroll 1
    for (unsigned k = 1; k < blockDim.x / warp; ++k) total = combine(total, partial[k]);
    __syncthreads();
    return total;
  }

  int size_;
  bool near_;
  Arena* arena_;  // used only while a solve is set up
};

}  // namespace taut
