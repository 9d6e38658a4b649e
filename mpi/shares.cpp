#include <taut/linalg/error.hpp>
#include <taut/linalg/space.hpp>
#include <taut/mpi/shares.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace taut::mpi {
namespace {

constexpr long long most = std::numeric_limits<int>::max();

/// Shares as MPI takes them.
struct Counts {
  std::vector<int> starts;
  std::vector<int> counts;

  explicit Counts(const std::vector<long long>& edges) : starts(edges.begin(), edges.end()) {
    for (std::size_t r = 1; r < starts.size(); ++r) counts.push_back(starts[r] - starts[r - 1]);
  }
};

}  // namespace

Share split(MPI_Comm comm, long long total) {
  check_communicator(comm);
  int rank = 0;
  int ranks = 0;
  check(MPI_Comm_rank(comm, &rank));
  check(MPI_Comm_size(comm, &ranks));
  if (total < 0 || total > most * ranks) {
    throw InputError(fmt::format("{} things cannot be split over {} ranks; give each between 0 and {}", total,
                                 ranks, most));
  }
  const auto edge = [&](long long r) { return total / ranks * r + std::min(r, total % ranks); };
  return {edge(rank), static_cast<int>(edge(rank + 1) - edge(rank)), total};
}

std::vector<double> gather(MPI_Comm comm, std::span<const double> mine, int root) {
  std::vector<double> whole;
  Team team(comm);
  team.run([&] { whole = Shares(team, std::ssize(mine)).gather(mine.data(), root); });
  return whole;
}

Shares::Shares(Team& team, long long mine) : team_(team), starts_(static_cast<std::size_t>(team.size()) + 1) {
  check(MPI_Allgather(&mine, 1, MPI_LONG_LONG, &starts_[1], 1, MPI_LONG_LONG, team.meet()));
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

Share Shares::mine() const {
  const long long first = first_of(team_.rank());
  return {first, static_cast<int>(first_of(team_.rank() + 1) - first), total()};
}

int Shares::owner(long long index) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, index) - starts_.begin()) - 1;
}

std::size_t Shares::gathered(int root) const {
  if (root < everyone || root >= team_.size()) {
    throw InputError(fmt::format("the root is {}; give a rank from 0 to {}, or taut::mpi::everyone", root,
                                 team_.size() - 1));
  }
  if (team_.any(team_.reduce(root, Larger{}) != root))
    throw InputError("the ranks name different roots; give all the same");
  if (total() > most)
    throw InputError(
        fmt::format("{} things are more than MPI can gather; leave them on their ranks", total()));
  return root == everyone || root == team_.rank() ? static_cast<std::size_t>(total()) : 0;
}

void Shares::gather(const void* part, void* whole, std::size_t bytes, int root) const {
  if (bytes > most) throw InputError("a member's results exceed 2 GB; leave them on their ranks");
  const Counts each(starts_);
  MPI_Comm comm = team_.meet();
  MPI_Datatype thing = MPI_DATATYPE_NULL;
  check(MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &thing));
  check(MPI_Type_commit(&thing));
  const int* counts = each.counts.data();
  const int* starts = each.starts.data();
  check(root == everyone ? MPI_Allgatherv(part, mine().count, thing, whole, counts, starts, thing, comm)
                         : MPI_Gatherv(part, mine().count, thing, whole, counts, starts, thing, root, comm));
  check(MPI_Type_free(&thing));
}

std::vector<double> Shares::gather(const double* part, int root) const {
  std::vector<double> whole(gathered(root));
  gather(part, whole.data(), sizeof(double), root);
  return whole;
}

void Shares::scatter(const double* whole, double* part) const {
  const Counts each(starts_);
  check(MPI_Scatterv(whole, each.counts.data(), each.starts.data(), MPI_DOUBLE, part, mine().count,
                     MPI_DOUBLE, 0, team_.meet()));
}

}  // namespace taut::mpi
