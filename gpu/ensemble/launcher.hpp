// Launches the kernel of an ensemble, with nothing left that depends on the model's type.
#pragma once

#include <taut/gpu/runtime.hpp>
#include <taut/solver/ensemble/gatherer.hpp>

#include <cstddef>

namespace taut::detail {

/// How many of a thread's parameters lie in shared memory.
template <class Real>
inline constexpr int staged_parameters = 512 / sizeof(Real);

/// The arguments of both kernels, after the batch.
struct Placement {
  std::size_t shared_bytes;
  std::byte* workspace;
  std::size_t workspace_bytes;  ///< of each block
  unsigned* next_member;
};

struct Kernel {
  const void* entry;
  bool changes_parameters;
  /// For a block to each member, its threads and memory. With a thread to each they are zero.
  int team_threads = 0;
  std::size_t shared_bytes = 0;
  std::size_t workspace_bytes = 0;
  std::size_t idle_stack_bytes = 0;  ///< what a thread holds in reserve, and seldom touches
  bool cruises = false;
};

/// The most shared memory that a block of this kernel can have.
std::size_t shared_capacity(const void* entry);

/// Owns what a kernel needs on one stream, so that a launch allocates nothing.
class Launcher {
 public:
  Launcher(const Kernel& kernel, int max_members, cudaStream_t stream);

  /// All that `batch` points to is in device memory.
  template <class Real>
  void launch(const Batch<Real>& batch);

 private:
  Kernel kernel_;
  cudaStream_t stream_;
  int blocks_ = 0;
  double cached_stacks_ = 0;  // how many warps' stacks a multiprocessor can cache; 0 if there are none
  DeviceArray<std::byte> workspace_;
  DeviceArray<unsigned> next_member_;
};

/// The models of a batch as bytes that are valid on the device.
struct ModelBytes {
  const void* first;
  std::size_t size;
};

struct Shape {
  int components;
  int outputs;
  bool last_row_is_t1;
};

/// Solves a batch in host memory, in chunks whose copies overlap the kernels. Returns the kernels' seconds.
template <class Real>
double solve_in_chunks(const Kernel& kernel, Gatherer<Real>& gathered, ModelBytes models, Shape shape);

}  // namespace taut::detail
