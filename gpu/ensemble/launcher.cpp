#include <taut/gpu/ensemble/launcher.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace taut::detail {
namespace {

constexpr int warp = 32;

int attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  cuda::check(cudaGetDevice(&device), "choosing a GPU");
  cuda::check(cudaDeviceGetAttribute(&value, which, device), "querying the GPU");
  return value;
}

cudaFuncAttributes attributes_of(const void* entry) {
  cudaFuncAttributes attributes{};
  cuda::check(cudaFuncGetAttributes(&attributes, entry), "loading a kernel");
  return attributes;
}

double stacks_in_cache(const Kernel& kernel) {
  const cudaFuncAttributes attributes = attributes_of(kernel.entry);
  if (attributes.localSizeBytes <= kernel.idle_stack_bytes) return 0;
  const auto stacks = static_cast<int>(attributes.localSizeBytes - kernel.idle_stack_bytes) * warp;
  // The cache is one store with shared memory, and 28 KiB larger than the most that this can take.
  const int cache = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) + (28 << 10);
  return static_cast<double>(cache) / stacks;
}

/// Whether the members are likely to spend their time in `Driver::cruise`.
template <class Real>
bool runs_uninterrupted(const Batch<Real>& batch) {
  const bool jumps = batch.jumps.shared_size > 0 || batch.jumps.starts != nullptr;
  return !batch.continues && batch.max_rows <= 1 && !jumps && batch.schedule.knots.size() == 0 &&
         !batch.schedule.bears_on_every_step();
}

/// Lets only `warps` blocks share a multiprocessor: it is asked for little shared memory, which they fill.
cudaLaunchAttribute crowd_out(int warps, std::size_t& shared_bytes) {
  const auto blocks = static_cast<std::size_t>(warps);
  const auto reserved = static_cast<std::size_t>(attribute(cudaDevAttrReservedSharedMemoryPerBlock));
  const auto most = static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor));
  constexpr std::size_t grain = 256;
  const std::size_t asked =
      std::max<std::size_t>(8 << 10, std::bit_ceil(blocks * (shared_bytes + reserved + grain)));
  shared_bytes = (asked / blocks - reserved) / grain * grain;
  cudaLaunchAttribute carveout{.id = cudaLaunchAttributePreferredSharedMemoryCarveout, .pad = {}, .val = {}};
  carveout.val.sharedMemCarveout = static_cast<unsigned>(std::min<std::size_t>(100, 100 * asked / most));
  return carveout;
}

}  // namespace

std::size_t shared_capacity(const void* entry) {
  const int capacity = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) -
                       static_cast<int>(attributes_of(entry).sharedSizeBytes);
  cuda::check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, capacity),
              "loading a kernel");
  return static_cast<std::size_t>(capacity);
}

Launcher::Launcher(const Kernel& kernel, int max_members, cudaStream_t stream)
    : kernel_(kernel), stream_(stream) {
  if (kernel.team_threads == 0) {
    cached_stacks_ = stacks_in_cache(kernel);
    return;
  }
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
    threads = warp;
    blocks = (batch.count - 1) / threads + 1;
    const int staged = std::min(batch.parameters, staged_parameters<Real>);
    placement.shared_bytes = static_cast<std::size_t>(threads * staged) * sizeof(Real);
  } else {
    cuda::check(cudaMemsetAsync(next_member_.data(), 0, sizeof(unsigned), stream_), "launching a kernel");
  }
  Batch<Real> argument = batch;
  void* arguments[] = {&argument, &placement};
  cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(blocks)),
                            .blockDim = dim3(static_cast<unsigned>(threads)),
                            .dynamicSmemBytes = placement.shared_bytes,
                            .stream = stream_,
                            .attrs = nullptr,
                            .numAttrs = 0};
  cudaLaunchAttribute carveout{};
  // A member that outgrows the registers lives on the stack, and a cruise touches half of that. Two warps
  // whose stacks stay in the first-level cache do more than the eight that the registers admit.
  const double warps = cached_stacks_ * (kernel_.cruises && runs_uninterrupted(batch) ? 2 : 1);
  if (warps > 0 && warps < 7.5) {
    carveout = crowd_out(std::max(2, static_cast<int>(std::lround(warps))), config.dynamicSmemBytes);
    config.attrs = &carveout;
    config.numAttrs = 1;
  }
  cuda::check(cudaLaunchKernelExC(&config, kernel_.entry, arguments), "launching a kernel");
}

template void Launcher::launch(const Batch<float>&);
template void Launcher::launch(const Batch<double>&);

}  // namespace taut::detail
