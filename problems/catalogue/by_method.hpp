#pragma once

#include <taut/problems/catalogue.hpp>
#include <taut/solver/solve.hpp>

namespace taut::problems {

/// Passes the method as a constant, so that a small model gets the integrator compiled for it.
template <class M>
Solution solve_by(const Problem<M>& problem, Method method, const Options& options) {
  switch (method) {
    case Method::automatic: return taut::solve(problem, options);
    case Method::bdf: return taut::solve(problem, bdf, options);
    case Method::tr_bdf2: return taut::solve(problem, tr_bdf2, options);
    case Method::esdirk4: return taut::solve(problem, esdirk4, options);
    case Method::rodas5p: return taut::solve(problem, rodas5p, options);
    case Method::radau5: return taut::solve(problem, radau5, options);
    default: return taut::solve(problem, method, options);
  }
}

}  // namespace taut::problems
