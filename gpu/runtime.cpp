#include <taut/gpu/per_device.hpp>
#include <taut/gpu/runtime.hpp>

#include <fmt/format.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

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

namespace {

// Fresh memory from the driver can cost as much as a small solve, so a pool keeps some for reuse.
cudaMemPool_t make_pool(int device) {
  constexpr int kept_part = 16;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "querying the GPU");
  std::uint64_t kept = total / kept_part;
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "making a memory pool");
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "making a memory pool");
  return pool;
}

cudaMemPool_t current_pool() {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const int device = current_device();
  const std::scoped_lock lock(mutex);
  cudaMemPool_t& pool = pools[device];
  if (pool == nullptr) pool = make_pool(device);
  return pool;
}

}  // namespace

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  if (bytes == 0) return memory;
  const cudaError_t result = cudaMallocFromPoolAsync(&memory, bytes, current_pool(), cudaStreamPerThread);
  check(cudaStreamSynchronize(cudaStreamPerThread), "allocating memory");
  if (result != cudaSuccess) {
    check(result, fmt::format("allocating {:.3g} GB", static_cast<double>(bytes) * 1e-9).c_str());
  }
  return memory;
}

// These calls fail only after an earlier fault, which the next checked call reports, or while the process
// exits.
void release(void* memory) noexcept {
  int current = 0;
  cudaPointerAttributes owner{};
  if (memory == nullptr || cudaGetDevice(&current) != cudaSuccess ||
      cudaPointerGetAttributes(&owner, memory) != cudaSuccess) {
    return;
  }
  cudaSetDevice(owner.device);
  cudaDeviceSynchronize();
  cudaFreeAsync(memory, cudaStreamPerThread);
  cudaStreamSynchronize(cudaStreamPerThread);  // where the pool gives back what it may not keep
  cudaSetDevice(current);
}

namespace {

struct KernelFacts {
  int resident_blocks = 0;
  bool takes_turn = false;
};

const KernelFacts& facts_of(PassKernel kernel) {
  KernelFacts& known = per_thread_and_device<std::map<const void*, KernelFacts>>()[kernel.entry];
  if (known.resident_blocks > 0) return known;
  int processors = 0;
  int blocks = 0;
  cudaFuncAttributes attributes{};
  check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, current_device()),
        "querying the GPU");
  check(cudaFuncGetAttributes(&attributes, kernel.entry), "loading a kernel");
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.entry, kernel.threads, 0),
        "querying a kernel");
  // Code compiled for an older card does not wait, whichever card runs it.
  return known = {processors * blocks, attributes.ptxVersion >= 90};
}

}  // namespace

int resident_blocks(PassKernel kernel) { return facts_of(kernel).resident_blocks; }

void launch(PassKernel kernel, int blocks, const void** arguments, cudaStream_t stream) {
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization, .pad = {}, .val = {}};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(blocks)),
                                  .blockDim = dim3(static_cast<unsigned>(kernel.threads)),
                                  .dynamicSmemBytes = 0,
                                  .stream = stream,
                                  .attrs = &early,
                                  .numAttrs = facts_of(kernel).takes_turn ? 1U : 0U};
  check(cudaLaunchKernelExC(&config, kernel.entry, const_cast<void**>(arguments)), "launching a kernel");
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
  MailboxOwner() : partials_(Mailbox::max_blocks * Mailbox::max_bytes), arrivals_(1) {
    void* pinned = nullptr;
    check(cudaHostAlloc(&pinned, sizeof(Pinned), cudaHostAllocMapped), "allocating pinned memory");
    pinned_.reset(new (pinned) Pinned{});
    const unsigned zero = 0;
    copy(arrivals_.data(), &zero, sizeof zero, cudaStreamPerThread, true);
  }

  Mailbox next() { return {partials_.data(), arrivals_.data(), pinned_->total, &pinned_->posted, ++ticket_}; }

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
};

}  // namespace

Mailbox next_mailbox() { return per_thread_and_device<MailboxOwner>().next(); }

}  // namespace cuda
}  // namespace taut
