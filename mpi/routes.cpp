#include <taut/linalg/error.hpp>
#include <taut/mpi/routes.hpp>

#include <fmt/format.h>

#include <limits>
#include <numeric>

namespace taut::mpi {
namespace {

void check_room(long long entries, int size) {
  if (entries * Team::max_width + size <= std::numeric_limits<int>::max()) return;
  throw InputError(
      fmt::format("{} ghost values are too many for one rank; use more ranks, or list fewer", entries));
}

std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

}  // namespace

Routes find_routes(Team& team, const Shares& components, const std::vector<long long>& ghosts) {
  const int size = components.mine().count;
  check_room(std::ssize(ghosts), size);
  std::vector<int> from(team.size());
  for (std::size_t k = 0; k < ghosts.size(); ++k) {
    if (ghosts[k] < 0 || ghosts[k] >= components.total()) {
      throw InputError(fmt::format(
          "ghosts()[{}] is {}; give an index into the whole state, which runs through the ranks from 0 to {}",
          k, ghosts[k], components.total() - 1));
    }
    ++from[components.owner(ghosts[k])];
  }

  const std::vector<int> from_starts = starts_of(from);
  std::vector<int> next = from_starts;
  std::vector<int> wanted(ghosts.size());
  Routes routes{.sent = {}, .received = std::vector<int>(ghosts.size())};
  for (std::size_t k = 0; k < ghosts.size(); ++k) {
    const int owner = components.owner(ghosts[k]);
    const int entry = next[owner]++;
    wanted[entry] = static_cast<int>(ghosts[k] - components.first_of(owner));
    routes.received[entry] = size + static_cast<int>(k);
  }

  std::vector<int> to(team.size());
  check(MPI_Alltoall(from.data(), 1, MPI_INT, to.data(), 1, MPI_INT, team.meet()));
  check_room(std::accumulate(to.begin(), to.end(), 0LL), 0);
  const std::vector<int> to_starts = starts_of(to);
  routes.sent.resize(to_starts.back());
  check(MPI_Alltoallv(wanted.data(), from.data(), from_starts.data(), MPI_INT, routes.sent.data(), to.data(),
                      to_starts.data(), MPI_INT, team.meet()));

  std::vector<Team::Neighbour> neighbours;
  for (int r = 0; r < team.size(); ++r) {
    if (to[r] > 0 || from[r] > 0) neighbours.push_back({r, to[r], from[r]});
  }
  team.link(std::move(neighbours));
  return routes;
}

}  // namespace taut::mpi
