// The kernels that run whole solves: a thread for each small member, and a block for each medium one.
#pragma once

#include <taut/gpu/ensemble/launcher.hpp>
#include <taut/gpu/probe.cuh>
#include <taut/gpu/team_space.cuh>
#include <taut/solver/ensemble/member.hpp>
#include <taut/solver/run/make_engine.hpp>

namespace taut::detail {

/// The largest system whose dense matrix a block factors.
inline constexpr int max_team_size = 512;

template <class M>
inline constexpr bool changes_parameters = HasOnEvent<M> || HasOnJump<M>;

template <class M>
concept RunsInKernel =
    Differentiable<M> && !LaunchesKernels<M> && (!HasMass<M> || member::Generic<M, member::Mass>);

extern __shared__ __align__(16) std::byte block_memory[];

/// The model reads p at every call, so neighbouring threads keep their first parameters side by side in
/// shared memory. Which memory an index means is then known as the model is compiled.
template <class Real>
struct Staged {
  using value_type = Real;
  Real* near;
  Strided<Real> given;

  TAUT_FN Real& operator[](std::ptrdiff_t j) const {
    return j < staged_parameters<Real> ? near[32 * j] : given[j];
  }
  TAUT_FN int size() const { return given.size(); }
};

template <Method method, class Real, class M>
__global__ void __launch_bounds__(32, 1)
    solve_by_threads(const __grid_constant__ Batch<Real> batch, Placement /*placement*/) {
  const std::ptrdiff_t m = std::ptrdiff_t{blockIdx.x} * 32 + threadIdx.x;
  if (m >= batch.count) return;
  const Staged<Real> p{reinterpret_cast<Real*>(block_memory) + threadIdx.x, batch.p.of(m, batch.parameters)};
  const int staged = min(p.size(), staged_parameters<Real>);
  for (int j = 0; j < staged; ++j) p[j] = p.given[j];
  solve_in_thread<method>(batch, m, batch.template model<M>(m), p);
  for (int j = 0; changes_parameters<M> && j < staged; ++j) p.given[j] = p[j];
}

/// Blocks stay resident and take the next member, so the workspace need only serve as many as run at once.
template <Method method, class Real, class M>
__global__ void __launch_bounds__(TeamSpace::max_threads)
    solve_by_teams(const __grid_constant__ Batch<Real> batch, Placement placement) {
  __shared__ unsigned taken;
  for (;;) {
    TeamSpace::once([&] { taken = atomicAdd(placement.next_member, 1U); });
    const std::ptrdiff_t m = taken;
    if (m >= batch.count) return;
    Arena arena{block_memory, placement.shared_bytes,
                placement.workspace + blockIdx.x * placement.workspace_bytes};
    const M& model = batch.template model<M>(m);
    solve_in_team<method>(TeamSpace(size_of(model), &arena), batch, m, model);
  }
}

/// Whether a member gets a thread. Above 16 equations that takes a pattern sparse enough for straight-line
/// LU.
template <class M>
bool runs_in_thread() {
  if constexpr (Small<M>) return static_size<M>() <= 16 || elimination::PlannedFor<M>::straight;
  return false;
}

template <Method method, class Real, class M>
Kernel team_kernel(const M& model) {
  const auto* entry = reinterpret_cast<const void*>(&solve_by_teams<method, Real, M>);
  Arena measure{.near_capacity = shared_capacity(entry)};
  const int n = size_of(model);
  team_driver<method>(TeamSpace(n, &measure), model, Strided<Real>(), Tolerances<Real>{}, Schedule{});
  // A matrix that fills a multiprocessor's shared memory leaves its other threads to this block.
  const int threads = n > 96 ? TeamSpace::max_threads : (n + 31) / 32 * 32;
  return {entry, changes_parameters<M>, threads, measure.near_used, measure.far_used};
}

template <class Real, MethodChoice Choice, RunsInKernel M>
Kernel kernel_for(const M& model, Method method) {
  static_assert(!std::is_same_v<Choice, Method>,
                "a kernel is compiled for its method: name a constant such as taut::bdf, or none");
  require_device_code<M>();
  Kernel kernel{};
  if constexpr (Small<M>) {
    with_compiled_method<M, Choice>(method, [&]<Method compiled>(MethodConstant<compiled>) {
      kernel = {reinterpret_cast<const void*>(&solve_by_threads<compiled, Real, M>), changes_parameters<M>};
      kernel.idle_stack_bytes = sizeof(typename SmallSystem<Real, M, compiled>::Spill);
      kernel.cruises = can_cruise<compiled, M>;
    });
  }
  if constexpr (!Small<M> || static_size<M>() > 16) {
    constexpr Method named = Choice{};
    constexpr Method compiled =
        named != Method::automatic ? named : (HasIndices<M> ? Method::radau5 : Method::bdf);
    if constexpr (can_take<M>(compiled)) {
      if (!runs_in_thread<M>()) kernel = team_kernel<compiled, Real>(model);
    }
  }
  return kernel;
}

}  // namespace taut::detail
