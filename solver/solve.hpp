#pragma once

#include <taut/solver/run/make_engine.hpp>
#include <taut/solver/run/recorder.hpp>

namespace taut {

/// Throws an InputError for bad input, and a SolveError if the solve cannot go on.
template <class M, MethodChoice Choice, Device D = Cpu>
Solution solve(const Problem<M>& problem, Choice method, const Options& options = {}, D device = {}) {
  return detail::run(
      *detail::make_engine(problem.model, {detail::start_of(problem), options}, method, device), options);
}

template <class M, Device D = Cpu>
Solution solve(const Problem<M>& problem, const Options& options = {}, D device = {}) {
  return solve(problem, AutomaticMethod{}, options, device);
}

}  // namespace taut
