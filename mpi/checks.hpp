#pragma once

#include <taut/mpi/team.hpp>
#include <taut/solver/run/job.hpp>

namespace taut::mpi {

/// Throws an InputError for a slice that cannot be solved, or for ranks that would take different decisions.
void check_slice(Team& team, const detail::Facts& facts, const detail::Start& start, const Options& options,
                 Method method);

}  // namespace taut::mpi
