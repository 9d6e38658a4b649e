// The part of a distributed solve that does not depend on the model.
#pragma once

#include <taut/mpi/shares.hpp>
#include <taut/solver/run/engine.hpp>
#include <taut/solver/solution.hpp>

#include <functional>
#include <optional>

namespace taut::mpi {

/// One rank's components and outputs. The times, events, status and statistics are the same on all.
struct LocalSolution : Solution {
  Share share;  ///< of the components
  Traffic traffic;
};

/// A rank's input, checked.
struct Slice {
  detail::Facts facts;
  Share share;
  int input_size;  ///< with the ghosts
  detail::Start start;
  const Options& options;
  Method method;
  std::shared_ptr<const detail::Memory> memory;
};

/// A solve that cannot go on is known to all ranks, so it is thrown only once they have parted.
struct Ending {
  LocalSolution solution;
  std::optional<SolveError> failure;
};

Ending run(Team& team, const Slice& slice,
           const std::function<std::unique_ptr<detail::Engine>(detail::Job&&)>& make_engine);

}  // namespace taut::mpi
