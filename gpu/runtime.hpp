// The CUDA runtime as taut uses it: checked calls, device memory, and the mailbox of a reduction.
#pragma once

#include <taut/linalg/error.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <utility>

namespace taut {

/// Whether this machine has a usable NVIDIA GPU.
bool gpu_available();

namespace cuda {

/// Throws a DeviceError that says what taut was `doing` and what to try, unless the call succeeded.
void check(cudaError_t result, const char* doing);

/// Memory that any stream may use at once.
void* allocate(std::size_t bytes);
/// Waits for all work on the memory's device first.
void release(void* memory) noexcept;

/// A kernel that begins with `take_turn`, and the size of all its blocks.
struct PassKernel {
  const void* entry;
  int threads;
};

/// How many blocks the current device runs at once.
int resident_blocks(PassKernel kernel);

/// Where the device can, the kernel gets ready while the one before it runs. That closes most of the gap
/// between two short kernels.
void launch(PassKernel kernel, int blocks, const void** arguments, cudaStream_t stream);

/// Copies between any two memories, in stream order. It has finished on return if `wait` is set.
void copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream, bool wait);

/// Where a reduction gathers its blocks' results and posts the total for the host to read.
struct Mailbox {
  static constexpr int max_blocks = 2048;
  static constexpr std::size_t max_bytes = 256;

  void* partials;      // device memory: one result for each block
  unsigned* arrivals;  // device memory: zero between reductions
  void* total;         // pinned, mapped memory
  unsigned* posted;    // pinned, mapped memory: `ticket`, once `total` is written
  unsigned ticket;

  void wait(cudaStream_t stream) const;
};

/// The calling thread's mailbox on the current device, with a fresh ticket.
Mailbox next_mailbox();

}  // namespace cuda

/// Device storage whose elements start unset.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(std::size_t size, cudaStream_t stream = cudaStreamPerThread)
      : data_(static_cast<T*>(cuda::allocate(size * sizeof(T)))), size_(size), stream_(stream) {}
  DeviceArray(const DeviceArray& other) : DeviceArray(other.size_, other.stream_) {
    cuda::copy(data_, other.data_, size_ * sizeof(T), stream_, false);
  }
  DeviceArray(DeviceArray&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        stream_(other.stream_) {}
  DeviceArray& operator=(DeviceArray other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(stream_, other.stream_);
    return *this;
  }
  ~DeviceArray() { cuda::release(data_); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
  cudaStream_t stream_ = cudaStreamPerThread;
};

}  // namespace taut
