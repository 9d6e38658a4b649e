#pragma once

#include <taut/mpi/shares.hpp>

#include <vector>

namespace taut::mpi {

/// For each entry of a team's messages, its place in a vector whose ghosts follow its own components.
struct Routes {
  std::vector<int> sent;
  std::vector<int> received;
};

/// Tells the owner of each ghost who reads it, and links the team's neighbours.
Routes find_routes(Team& team, const Shares& components, const std::vector<long long>& ghosts);

}  // namespace taut::mpi
