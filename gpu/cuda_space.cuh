#pragma once

#include <taut/gpu/runtime.hpp>
#include <taut/linalg/space.hpp>

#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>

#include <algorithm>
#include <cstring>

namespace taut {
namespace cuda {

inline constexpr int block_threads = 256;

/// The direction of the last pass. The next starts where that one ended, on what is still in the cache. A
/// reduction always goes forwards, since its order shows in its result.
inline thread_local bool went_backwards = false;

/// The first act of a kernel that `launch` starts: it lets the next one get ready, and waits for the last.
__device__ inline void take_turn() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

template <class F>
__global__ void __launch_bounds__(block_threads)
    for_each_kernel(int size, bool backwards, const __grid_constant__ F f) {
  take_turn();
  const unsigned i = (backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * block_threads + threadIdx.x;
  if (i < static_cast<unsigned>(size)) f(static_cast<int>(i));
}

template <class F>
__global__ void once_kernel(const __grid_constant__ F f) {
  f();
}

/// A lean term is held to 32 registers, so that 2048 threads on each processor keep loads in flight.
template <class F>
concept Lean = requires { requires F::lean; };

template <class F>
inline constexpr int reduce_threads = Lean<F> ? 512 : block_threads;

// The last block to finish combines the blocks' results in index order, so the total is deterministic.
template <class T, class Combine, class F>
__global__ void __launch_bounds__(reduce_threads<F>, Lean<F> ? 4 : 0)
    reduce_kernel(int size, T identity, Combine combine, const __grid_constant__ F f, Mailbox mailbox) {
  constexpr int threads = reduce_threads<F>;
  using BlockReduce = cub::BlockReduce<T, threads>;
  __shared__ typename BlockReduce::TempStorage storage;
  __shared__ bool last;

  take_turn();
  T result = identity;
  for (unsigned i = blockIdx.x * threads + threadIdx.x; i < static_cast<unsigned>(size);
       i += gridDim.x * threads) {
    result = combine(result, f(static_cast<int>(i)));
  }
  result = BlockReduce(storage).Reduce(result, combine);

  if (gridDim.x > 1) {
    T* partials = static_cast<T*>(mailbox.partials);
    if (threadIdx.x == 0) {
      partials[blockIdx.x] = result;
      const ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device> arrivals(*mailbox.arrivals);
      last = arrivals.fetch_add(1, ::cuda::memory_order_acq_rel) == gridDim.x - 1;
      if (last) arrivals.store(0, ::cuda::memory_order_relaxed);
    }
    __syncthreads();
    if (!last) return;

    result = identity;
    for (unsigned k = threadIdx.x; k < gridDim.x; k += threads) result = combine(result, partials[k]);
    result = BlockReduce(storage).Reduce(result, combine);
  }
  if (threadIdx.x == 0) {
    *static_cast<T*>(mailbox.total) = result;
    ::cuda::atomic_ref<unsigned>(*mailbox.posted).store(mailbox.ticket, ::cuda::memory_order_release);
  }
}

}  // namespace cuda

/// Vectors in device memory, driven from the host: each pass is one kernel on the space's stream.
class CudaSpace {
 public:
  template <class T>
  using Array = DeviceArray<T>;

  explicit CudaSpace(int size = 0, cudaStream_t stream = cudaStreamPerThread)
      : size_(size), stream_(stream) {}

  int size() const { return size_; }
  long long global_size() const { return size_; }
  static long long offset() { return 0; }
  cudaStream_t stream() const { return stream_; }
  CudaSpace resized(int size) const { return CudaSpace(size, stream_); }

  template <class T>
  Array<T> allocate() const {
    return Array<T>(static_cast<std::size_t>(size_), stream_);
  }

  template <class F>
  void for_each(const F& f) const {
    if (size_ == 0) return;
    void (*const kernel)(int, bool, F) = cuda::for_each_kernel<F>;
    const bool backwards = cuda::went_backwards = !cuda::went_backwards;
    const void* arguments[] = {&size_, &backwards, &f};
    cuda::launch({reinterpret_cast<const void*>(kernel), cuda::block_threads}, blocks(cuda::block_threads),
                 arguments, stream_);
  }

  template <class T, class Combine, class F>
  T reduce(T identity, Combine combine, const F& f) const {
    static_assert(sizeof(T) <= cuda::Mailbox::max_bytes);
    if (size_ == 0) return identity;
    const cuda::Mailbox mailbox = cuda::next_mailbox();
    void (*const entry)(int, T, Combine, F, cuda::Mailbox) = cuda::reduce_kernel<T, Combine, F>;
    const cuda::PassKernel kernel{reinterpret_cast<const void*>(entry), cuda::reduce_threads<F>};
    // One full wave of blocks: a second, part-filled one would leave bandwidth unused.
    const int grid =
        std::min({blocks(kernel.threads), cuda::resident_blocks(kernel), cuda::Mailbox::max_blocks});
    cuda::went_backwards = false;
    const void* arguments[] = {&size_, &identity, &combine, &f, &mailbox};
    cuda::launch(kernel, grid, arguments, stream_);
    mailbox.wait(stream_);
    std::memcpy(static_cast<void*>(&identity), mailbox.total, sizeof(T));
    return identity;
  }

  template <class F>
  void once(const F& f) const {
    cuda::once_kernel<<<1, 1, 0, stream_>>>(f);
    cuda::check(cudaGetLastError(), "launching a kernel");
  }

  template <class T>
  void from_host(const T* host, T* here, std::size_t count) const {
    cuda::copy(here, host, count * sizeof(T), stream_, true);
  }

  template <class T>
  void to_host(const T* here, T* host, std::size_t count) const {
    cuda::copy(host, here, count * sizeof(T), stream_, true);
  }

 private:
  int blocks(int threads) const { return (size_ - 1) / threads + 1; }

  int size_;
  cudaStream_t stream_;
};

}  // namespace taut
