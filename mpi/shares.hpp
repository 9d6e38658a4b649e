// Things that are numbered through the ranks in order: dealing them out, and collecting them.
#pragma once

#include <taut/mpi/team.hpp>

#include <span>
#include <vector>

namespace taut::mpi {

/// One rank's part of `total` things.
struct Share {
  long long first = 0;
  int count = 0;
  long long total = 0;
};

/// This rank's part, if all get nearly the same. It does not communicate.
Share split(MPI_Comm comm, long long total);

/// In place of a root: every rank gets the result.
inline constexpr int everyone = -1;

/// The ranks' values end to end on `root`, and nothing on the others.
std::vector<double> gather(MPI_Comm comm, std::span<const double> mine, int root = 0);

/// Where each rank's part starts, and the last one ends.
class Shares {
 public:
  Shares(Team& team, long long mine);

  Share mine() const;
  long long total() const { return starts_.back(); }
  long long first_of(int rank) const { return starts_[static_cast<std::size_t>(rank)]; }
  int owner(long long index) const;

  /// How many things `gather` leaves on this rank. Throws for a root that is none, or not the same on all.
  std::size_t gathered(int root) const;
  /// For things of `bytes` each.
  void gather(const void* part, void* whole, std::size_t bytes, int root) const;
  std::vector<double> gather(const double* part, int root) const;
  /// From rank 0.
  void scatter(const double* whole, double* part) const;

 private:
  Team& team_;
  std::vector<long long> starts_;
};

}  // namespace taut::mpi
