#pragma once

#include <taut/gpu/ensemble/prepared.hpp>
#include <taut/gpu/ensemble/solve.cuh>

#include <memory>

namespace taut {

/// Prepares to advance up to `capacity` cells. Of the problem, it takes the model and the default parameters.
template <std::floating_point Real = double, class M, MethodChoice Choice>
PreparedEnsemble<Real> prepare(const Problem<M>& problem, Choice method, const Options& options, int capacity,
                               Gpu device = gpu) {
  static_assert(detail::RunsInKernel<M>,
                "a model that runs inside a kernel must take dual numbers: declare its arguments `auto`");
  const detail::Facts facts =
      detail::check_ensemble<Real, Gpu>(problem, options, method, detail::runs_in_thread<M>());
  detail::check_capacity(capacity, facts.size, detail::max_team_size);
  return {detail::kernel_for<Real, Choice>(problem.model, detail::resolve(method, facts, options)),
          {facts, detail::start_of(problem), options},
          problem.p,
          std::make_shared<const M>(to_device(problem.model)),
          sizeof(M),
          capacity,
          detail::stream_of(device)};
}

/// Every leg is a restart, which costs a multistep method its order. So rodas5p is the choice wherever it can
/// be.
template <std::floating_point Real = double, class M>
PreparedEnsemble<Real> prepare(const Problem<M>& problem, const Options& options, int capacity,
                               Gpu device = gpu) {
  if constexpr (Implicit<M> || HasIndices<M>) {
    return prepare<Real>(problem, AutomaticMethod{}, options, capacity, device);
  } else {
    return prepare<Real>(problem, rodas5p, options, capacity, device);
  }
}

}  // namespace taut
