#include <taut/gpu/runtime.hpp>

#include <fmt/format.h>

#include <atomic>
#include <map>
#include <memory>

namespace taut {

bool gpu_available() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

namespace cuda {

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // so that a later launch does not report this error again
  const char* cause = cudaGetErrorString(result);
  switch (result) {
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      throw DeviceError(fmt::format(
          "no usable GPU was found ({}); check the driver with nvidia-smi, or solve with taut::cpu", cause));
    case cudaErrorMemoryAllocation:
      throw DeviceError(fmt::format(
          "the GPU is out of memory while {}; free some, use a smaller problem, or solve with taut::cpu",
          doing));
    case cudaErrorNoKernelImageForDevice:
      throw DeviceError(
          "this build has no code for this GPU; rebuild with -DCMAKE_CUDA_ARCHITECTURES=native");
    default:
      throw DeviceError(fmt::format(
          "CUDA failed while {}: {}; if a model indexes out of range, compute-sanitizer will show where",
          doing, cause));
  }
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  if (bytes == 0) return memory;
  if (const cudaError_t result = cudaMalloc(&memory, bytes); result != cudaSuccess) {
    check(result, fmt::format("allocating {:.3g} GB", static_cast<double>(bytes) * 1e-9).c_str());
  }
  return memory;
}

void release(void* memory) noexcept {
  // This fails only after an earlier fault, which has been reported, or while the process exits.
  if (memory != nullptr) cudaFree(memory);
}

void copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream, bool wait) {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying memory");
  if (wait) check(cudaStreamSynchronize(stream), "copying memory");
}

void Mailbox::wait(cudaStream_t stream) const {
  // Watching the mailbox is microseconds quicker than waiting for the stream, which is asked only for faults.
  constexpr unsigned polls_between_queries = 1U << 16U;
  const std::atomic_ref<unsigned> flag(*posted);
  for (unsigned polls = 1; flag.load(std::memory_order_acquire) != ticket; ++polls) {
    if (polls % polls_between_queries != 0) continue;
    if (const cudaError_t state = cudaStreamQuery(stream); state != cudaErrorNotReady)
      check(state, "running a kernel");
  }
}

namespace {

class MailboxOwner {
 public:
  explicit MailboxOwner(int device) : partials_(Mailbox::max_blocks * Mailbox::max_bytes), arrivals_(1) {
    void* pinned = nullptr;
    check(cudaHostAlloc(&pinned, sizeof(Pinned), cudaHostAllocMapped), "allocating pinned memory");
    pinned_.reset(new (pinned) Pinned{});
    const unsigned zero = 0;
    copy(arrivals_.data(), &zero, sizeof zero, cudaStreamPerThread, true);
    int processors = 0;
    int threads = 0;
    check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device), "querying the GPU");
    check(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, device),
          "querying the GPU");
    resident_threads_ = processors * threads;
  }

  Mailbox next() {
    return {partials_.data(), arrivals_.data(), pinned_->total,
            &pinned_->posted, ++ticket_,        resident_threads_};
  }

 private:
  struct Pinned {
    alignas(16) std::byte total[Mailbox::max_bytes];
    unsigned posted;
  };
  struct Unpin {
    void operator()(Pinned* memory) const { cudaFreeHost(memory); }
  };

  DeviceArray<std::byte> partials_;
  DeviceArray<unsigned> arrivals_;
  std::unique_ptr<Pinned, Unpin> pinned_;
  unsigned ticket_ = 0;
  int resident_threads_ = 0;
};

}  // namespace

Mailbox next_mailbox() {
  thread_local std::map<int, MailboxOwner> owners;
  int device = 0;
  check(cudaGetDevice(&device), "choosing a GPU");
  return owners.try_emplace(device, device).first->second.next();
}

}  // namespace cuda
}  // namespace taut
