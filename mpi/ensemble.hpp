// Ensembles whose members are spread over MPI ranks.
#pragma once

#include <taut/mpi/shares.hpp>
#include <taut/solver/ensemble/solve.hpp>

namespace taut::mpi {

/// Each rank solves its own members, of which it may have none, and keeps their results. If that throws on
/// any rank, all throw the same error.
template <class M, class Real, MethodChoice Choice, Device D = Cpu>
EnsembleSolution<Real> solve(MPI_Comm comm, const Ensemble<M, Real>& mine, Choice method,
                             const Options& options = {}, D device = {}) {
  EnsembleSolution<Real> results;
  together(comm, [&] { results = taut::solve(mine, method, options, device); });
  return results;
}

template <class M, class Real, Device D = Cpu>
EnsembleSolution<Real> solve(MPI_Comm comm, const Ensemble<M, Real>& mine, const Options& options = {},
                             D device = {}) {
  return solve(comm, mine, AutomaticMethod{}, options, device);
}

/// All members in the order of their ranks on `root`, and none on the others.
template <std::floating_point Real>
EnsembleSolution<Real> gather(MPI_Comm comm, const EnsembleSolution<Real>& mine, int root = 0);

}  // namespace taut::mpi
