#pragma once

#include <taut/mpi/team.hpp>
#include <taut/solver/run/engine.hpp>

#include <string>

namespace taut::mpi {

/// Why the ranks' engines have failed, in the same words on all, with components numbered through the ranks.
/// A vector that the model reads has `input_size` numbers.
std::string explain(Team& team, detail::Engine& engine, int input_size);

}  // namespace taut::mpi
