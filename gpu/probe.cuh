// Makes nvcc refuse a model whose members cannot run on the device.
//
// Shared code must tolerate host-only calls, so a member without TAUT_FN would silently become an empty
// kernel. This kernel, which is never launched, calls each member directly, where that is an error.
#pragma once

#include <taut/solver/model/model_passes.hpp>

namespace taut::detail {

#define TAUT_PROBE(...) \
  if constexpr (requires { model.__VA_ARGS__; }) model.__VA_ARGS__

#define TAUT_PROBE_WHOLE(name, ...)   \
  TAUT_PROBE(name(__VA_ARGS__));      \
  TAUT_PROBE(name(__VA_ARGS__, out)); \
  TAUT_PROBE(name(__VA_ARGS__, out, OneLane{}))

template <class M>
__global__ void each_member_of_a_gpu_model_needs_TAUT_FN(const M* given, View<const double> in,
                                                         View<double> out) {
  const M& model = *given;
  if constexpr (!LaunchesKernels<M>) {
    TAUT_PROBE_WHOLE(rhs, 0.0, in, in, out);
  }
  TAUT_PROBE(row(0, 0.0, in, in));
  TAUT_PROBE_WHOLE(stiff, 0.0, in, in, out);
  TAUT_PROBE(stiff_row(0, 0.0, in, in));
  TAUT_PROBE_WHOLE(mass, 0.0, in, in, out);
  TAUT_PROBE(mass_row(0, 0.0, in, in));
  TAUT_PROBE_WHOLE(residual, 0.0, in, in, in, out);
  TAUT_PROBE(residual_row(0, 0.0, in, in, in));
  TAUT_PROBE_WHOLE(event, 0.0, in, in, out);
  TAUT_PROBE(event_row(0, 0.0, in, in));
  TAUT_PROBE_WHOLE(output, 0.0, in, in, out);
  TAUT_PROBE(output_row(0, 0.0, in, in));
  TAUT_PROBE_WHOLE(integrand, 0.0, in, in, out);
  TAUT_PROBE(integrand_row(0, 0.0, in, in));
  TAUT_PROBE_WHOLE(vjp, 0.0, in, in, in, out);
  TAUT_PROBE(vjp_row(0, 0.0, in, in, in));
  TAUT_PROBE(initial(in, out));
  TAUT_PROBE(initial_row(0, in));
  TAUT_PROBE(on_event(0, 0.0, out, out));
  TAUT_PROBE(on_jump(0, 0.0, out, out));
  TAUT_PROBE(direction(0));
  TAUT_PROBE(dae_index(0));
  TAUT_PROBE(precondition_row(0, 0.0, in, in, 0.0, in));
}
#undef TAUT_PROBE_WHOLE
#undef TAUT_PROBE

template <class M>
void require_device_code() {
  [[maybe_unused]] const auto kernel = &each_member_of_a_gpu_model_needs_TAUT_FN<M>;
}

}  // namespace taut::detail
