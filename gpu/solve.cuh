// One solve on device vectors, driven from the host.
#pragma once

#include <taut/gpu/cuda_space.cuh>
#include <taut/gpu/device_model.hpp>
#include <taut/gpu/probe.cuh>
#include <taut/solver/run/home.hpp>
#include <taut/solver/run/make_engine.hpp>

namespace taut::detail {

/// The most equations that one GPU thread is asked to evaluate.
inline constexpr int max_size_without_rows = 2048;

template <>
struct Home<Gpu> {
  static CudaSpace space(int size, Gpu device) { return CudaSpace(size, stream_of(device)); }
  static std::shared_ptr<const Memory> memory(Gpu device) { return device_memory(stream_of(device)); }

  template <class M>
  static M place(const M& model) {
    require_device_code<M>();
    if constexpr (LaunchesKernels<M>) {
      // Such a model may own what it likes, since it need not travel.
      return with_tables_uploaded(model);
    } else {
      if (!member::ByRows<M, MainMember<M>> && size_of(model) > max_size_without_rows) {
        throw InputError(
            "`rhs` runs in a single GPU thread, which is too slow above 2048 equations; write the model as "
            "`TAUT_FN auto row(int i, auto t, auto y, auto p) const`, or solve with taut::cpu");
      }
      return to_device(model);
    }
  }
};

template <>
struct EngineMaker<Gpu> {
  template <class M>
  static std::unique_ptr<Engine> make(const M& model, const Request& request, Method method, Gpu device) {
    Job job = make_job(model, request, method, false, Home<Gpu>::memory(device));
    const CudaSpace space = Home<Gpu>::space(job.facts.size, device);
    return erased_engine(space, Home<Gpu>::place(model), request, std::move(job));
  }
};

}  // namespace taut::detail
