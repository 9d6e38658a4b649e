// Ensembles on the GPU, from and to host memory.
#pragma once

#include <taut/gpu/ensemble/kernels.cuh>
#include <taut/gpu/solve.cuh>
#include <taut/solver/ensemble/solve.hpp>

#include <vector>

namespace taut::detail {

template <>
struct BatchSolver<Gpu> {
  template <class M, MethodChoice Choice>
  static bool runs_small() {
    return runs_in_thread<M>();
  }

  template <class M, MethodChoice Choice, class Real>
  static void solve(Gatherer<Real>& gathered, const Facts& facts, const Options& options,
                    [[maybe_unused]] Gpu device) {
    const Batch<Real>& batch = gathered.batch;
    const Method method = gathered.solution.method;
    if constexpr (RunsInKernel<M>) {
      if (facts.size <= max_team_size) {
        const M* given = &batch.template model<M>(0);
        std::vector<M> models;
        models.reserve(batch.own_models ? static_cast<std::size_t>(batch.count) : 1);
        models.push_back(to_device(*given));
        for (int m = 1; batch.own_models && m < batch.count; ++m) models.push_back(to_device(given[m]));
        gathered.solution.kernel_seconds =
            solve_in_chunks(kernel_for<Real, Choice>(*given, method), gathered, {models.data(), sizeof(M)},
                            {facts.size, facts.outputs, gathered.last_row_is_t1()});
        return;
      }
    }
    if constexpr (!RunsInKernel<M> || static_size<M>() < 0 || static_size<M>() > max_team_size) {
      for (int m = 0; m < batch.count; ++m) {
        if (!gathered.wanted(m, 1)) continue;
        solve_alone<M>(batch, m, facts, options, method, device);
        gathered.done(1);
      }
    }
  }
};

}  // namespace taut::detail
