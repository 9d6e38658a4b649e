// Ensembles with tangents on the GPU. Each direction of each member gets a thread or a block of its own.
#pragma once

#include <taut/gpu/ensemble/kernels.cuh>
#include <taut/gpu/solve.cuh>
#include <taut/solver/tangent/solve.hpp>

#include <vector>

namespace taut::detail {

template <Method method, class M>
Kernel tangent_kernel(const Tangent<M, 1>& tangent) {
  if constexpr (SmallWithIntegrals<M>) {
    constexpr bool handles = changes_parameters<M> || member::Whole<M, member::Initial>;
    if (handles && tangent.parameters > max_handled_parameters) {
      throw InputError(
          "on the GPU, derivatives of an ensemble whose model has `initial`, `on_jump` or `on_event` take at "
          "most "
          "64 parameters; hold the constant ones in a taut::Table, or solve with taut::cpu");
    }
    Kernel kernel{reinterpret_cast<const void*>(&solve_by_threads<method, double, Tangent<M, 1>>), false};
    kernel.idle_stack_bytes = sizeof(unrolled::Spill<double, M, false>);
    return kernel;
  } else {
    return team_kernel<method, double>(tangent);
  }
}

template <>
struct TangentSolver<Gpu> {
  template <class M>
  static bool splits(const M& model) {
    return RunsInKernel<M> && size_of(model) <= max_team_size;
  }

  template <MethodChoice Choice, class M>
  static void solve(View<const M> models, Gatherer<double>& gathered, const Blocks& blocks,
                    const Facts& facts, const Options& options, [[maybe_unused]] Gpu device) {
    if constexpr (RunsInKernel<M>) {
      if (splits(models[0])) return solve_in_kernel<Choice>(models, gathered, blocks, facts);
    }
    if constexpr (!RunsInKernel<M> || static_size<M>() < 0 || static_size<M>() > max_team_size) {
      for (int m = 0; m < gathered.batch.count; ++m) {
        if (!gathered.wanted(m, 1)) continue;
        solve_alone_with_tangents(gathered.batch, m, models[models.size() > 1 ? m : 0], blocks, facts,
                                  options, gathered.solution.method, device);
        gathered.done(1);
      }
    }
  }

 private:
  template <MethodChoice Choice, class M>
  static void solve_in_kernel(View<const M> models, Gatherer<double>& gathered, const Blocks& blocks,
                              const Facts& facts) {
    static_assert(!std::is_same_v<Choice, Method>,
                  "a kernel is compiled for its method: name a constant such as taut::bdf, or none");
    require_device_code<M>();
    gathered.batch.own_models = models.size() > 1;
    const auto copies =
        static_cast<std::size_t>(models.size() > 1 ? gathered.batch.count / models.size() : 1);
    std::vector<Tangent<M, 1>> tangents;
    tangents.reserve(copies * static_cast<std::size_t>(models.size()));
    for (const M& model : models) {
      for (std::size_t k = 0; k < copies; ++k) tangents.emplace_back(to_device(model), blocks);
    }

    Kernel kernel{};
    constexpr Method named = Choice{};
    if constexpr (named == Method::automatic) {
      if constexpr (SmallWithIntegrals<M> && can_take<M>(Method::rodas5p)) {
        if (gathered.solution.method == Method::rodas5p)
          kernel = tangent_kernel<Method::rodas5p>(tangents[0]);
      }
      if (gathered.solution.method == Method::bdf) kernel = tangent_kernel<Method::bdf>(tangents[0]);
    } else if constexpr (named != Method::imex4 && can_take<M>(named)) {
      kernel = tangent_kernel<named>(tangents[0]);
    }
    gathered.solution.kernel_seconds =
        solve_in_chunks(kernel, gathered, {tangents.data(), sizeof(Tangent<M, 1>)},
                        {facts.size, facts.outputs, gathered.last_row_is_t1()});
  }
};

}  // namespace taut::detail
