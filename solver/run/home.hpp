#pragma once

#include <taut/linalg/host_space.hpp>
#include <taut/solver/device.hpp>
#include <taut/solver/run/job.hpp>

namespace taut::detail {

/// Where the vectors of a single solve live. The Gpu one is in gpu/solve.cuh.
template <Device D>
struct Home;

template <>
struct Home<Cpu> {
  static HostSpace space(int size, Cpu /*device*/) { return HostSpace(size); }
  static std::shared_ptr<const Memory> memory(Cpu /*device*/) { return host_memory(); }

  /// The model as passes there can take it.
  template <class M>
  static const M& place(const M& model) {
    return model;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }
};

template <Device D>
using HomeSpace = decltype(Home<D>::space(0, D{}));

}  // namespace taut::detail
