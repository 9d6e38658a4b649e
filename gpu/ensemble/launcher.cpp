#include <taut/gpu/ensemble/launcher.hpp>

#include <algorithm>

namespace taut::detail {
namespace {

int attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  cuda::check(cudaGetDevice(&device), "choosing a GPU");
  cuda::check(cudaDeviceGetAttribute(&value, which, device), "querying the GPU");
  return value;
}

}  // namespace

std::size_t shared_capacity(const void* entry) {
  cudaFuncAttributes attributes{};
  cuda::check(cudaFuncGetAttributes(&attributes, entry), "loading a kernel");
  const int capacity =
      attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - static_cast<int>(attributes.sharedSizeBytes);
  cuda::check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, capacity),
              "loading a kernel");
  return static_cast<std::size_t>(capacity);
}

Launcher::Launcher(const Kernel& kernel, int max_members, cudaStream_t stream)
    : kernel_(kernel), stream_(stream) {
  if (kernel.team_threads == 0) return;
  int resident = 0;
  cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel.entry, kernel.team_threads,
                                                            kernel.shared_bytes),
              "querying the GPU");
  blocks_ = std::min(max_members, std::max(resident, 1) * attribute(cudaDevAttrMultiProcessorCount));
  workspace_ = DeviceArray<std::byte>(static_cast<std::size_t>(blocks_) * kernel.workspace_bytes, stream);
  next_member_ = DeviceArray<unsigned>(1, stream);
}

template <class Real>
void Launcher::launch(const Batch<Real>& batch) {
  if (batch.count == 0) return;
  Placement placement{kernel_.shared_bytes, workspace_.data(), kernel_.workspace_bytes, next_member_.data()};
  int threads = kernel_.team_threads;
  int blocks = std::min(blocks_, batch.count);
  if (threads == 0) {
    // A block is one warp: it leaves as soon as its own slowest member is done, and few members still spread.
    threads = 32;
    blocks = (batch.count - 1) / threads + 1;
    constexpr std::size_t most_shared = 16 << 10;
    const std::size_t bytes =
        static_cast<std::size_t>(threads) * static_cast<std::size_t>(batch.parameters) * sizeof(Real);
    placement.shared_bytes = bytes <= most_shared ? bytes : 0;
  } else {
    cuda::check(cudaMemsetAsync(next_member_.data(), 0, sizeof(unsigned), stream_), "launching a kernel");
  }
  Batch<Real> argument = batch;
  void* arguments[] = {&argument, &placement};
  cuda::check(
      cudaLaunchKernel(kernel_.entry, dim3(static_cast<unsigned>(blocks)),
                       dim3(static_cast<unsigned>(threads)), arguments, placement.shared_bytes, stream_),
      "launching a kernel");
}

template void Launcher::launch(const Batch<float>&);
template void Launcher::launch(const Batch<double>&);

}  // namespace taut::detail
