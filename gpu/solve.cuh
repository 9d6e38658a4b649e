// One solve on device vectors, driven from the host.
#pragma once

#include <taut/gpu/cuda_space.cuh>
#include <taut/gpu/device_model.hpp>
#include <taut/gpu/probe.cuh>
#include <taut/solver/run/make_engine.hpp>

namespace taut::detail {

/// The most equations that one GPU thread is asked to evaluate.
inline constexpr int max_size_without_rows = 2048;

template <>
struct EngineMaker<Gpu> {
  template <class M>
  static std::unique_ptr<Engine> make(const M& model, const Request& request, Method method, Gpu device) {
    require_device_code<M>();
    constexpr bool spreads = LaunchesKernels<M> || member::ByRows<M, MainMember<M>>;
    if (!spreads && size_of(model) > max_size_without_rows) {
      throw InputError(
          "`rhs` runs in a single GPU thread, which is too slow above 2048 equations; write the model as "
          "`TAUT_FN auto row(int i, auto t, auto y, auto p) const`, or solve with taut::cpu");
    }
    const cudaStream_t stream = stream_of(device);
    Job job = make_job(model, request, method, false, device_memory(stream));
    const CudaSpace space(job.facts.size, stream);
    if constexpr (LaunchesKernels<M>) {
      // Such a model may own what it likes, since it need not travel.
      const M placed = with_tables_uploaded(model);
      return erased_engine(space, placed, request, std::move(job));
    } else {
      return erased_engine(space, to_device(model), request, std::move(job));
    }
  }
};

}  // namespace taut::detail
