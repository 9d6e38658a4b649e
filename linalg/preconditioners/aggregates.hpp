// Groups the cells of a grid by the strong ties in their Laplacian.
#pragma once

#include <taut/linalg/preconditioners/grids.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace taut::detail {

inline constexpr int none = -1;

/// Calls f(place, column) for each entry of a row.
template <class F>
void for_row(const SparsePattern& pattern, int i, const F& f) {
  const int* indices = pattern.indices().data();
  for (int k = pattern.starts()[i], end = pattern.starts()[i + 1]; k < end; ++k) f(k, indices[k]);
}

// A cell that reaches far more cells than most, as a global mean does, would fill every coarser grid. It is
// left to the sweeps, and the Krylov method pays an iteration or so for it.
inline bool is_hub(const SparsePattern& pattern, int i) {
  const long long length = std::ssize(pattern.row(i));
  return length > 64 && length * pattern.rows() > 10LL * pattern.nonzeros();
}

/// How much an entry matters: not at all, to the cell of its column, to that of its row, or to both.
enum class Tie : std::uint8_t { weak, theirs, ours, mutual };

inline std::vector<Tie> classify(const Weighted& laplacian) {
  constexpr double strong_share = 0.1;  // of a cell's largest coupling
  const SparsePattern& pattern = laplacian.pattern;
  const auto counts = [&](int i, int j) { return j != i && !is_hub(pattern, i) && !is_hub(pattern, j); };
  std::vector<double> largest(pattern.rows());
  for (int i = 0; i < pattern.rows(); ++i) {
    for_row(pattern, i, [&](int k, int j) {
      if (counts(i, j)) largest[i] = std::max(largest[i], -laplacian.weights[k]);
    });
  }
  const auto strong = [&](int i, int k) {
    return k != none && laplacian.weights[k] < 0 && -laplacian.weights[k] >= strong_share * largest[i];
  };
  std::vector<Tie> ties(pattern.nonzeros(), Tie::weak);
  for (int i = 0; i < pattern.rows(); ++i) {
    for_row(pattern, i, [&](int k, int j) {
      if (!counts(i, j) || laplacian.weights[k] >= 0) return;
      const bool theirs = strong(j, pattern.find(j, i));
      if (strong(i, k)) {
        ties[k] = theirs ? Tie::mutual : Tie::ours;
      } else if (theirs) {
        ties[k] = Tie::theirs;
      }
    });
  }
  return ties;
}

/// Each aggregate has two cells or more. A cell that leans on no other, as a boundary value, is in none.
class Aggregates {
 public:
  Aggregates(const Weighted& laplacian, const std::vector<Tie>& ties)
      : owner_(laplacian.pattern.rows(), none), shares_(owner_.size(), 1.0) {
    seed(laplacian, ties, Tie::mutual);
    adopt(laplacian, ties, Tie::mutual);
    diffusive_ = count_;
    seed(laplacian, ties, Tie::ours);
    adopt(laplacian, ties, Tie::ours);
  }

  int count() const { return count_; }
  int owner(int cell) const { return owner_[cell]; }

  /// The weight of a cell's equation in its aggregate's.
  double share(int cell) const { return shares_[cell]; }

  SparsePattern members() const {
    std::vector<SparsePattern::Position> positions;
    const int cells = static_cast<int>(owner_.size());
    for (int i = 0; i < cells; ++i) {
      if (owner_[i] != none) positions.push_back({owner_[i], i});
    }
    return {count_, cells, positions};
  }

  /// Whether a cell is tied one way only, as by transport, whose upwinding smoothed transfers would undo.
  bool one_way(int cell) const { return owner_[cell] >= diffusive_; }

 private:
  // Weighs the equations so that the tie between them becomes symmetric, as fluxes are before rows are
  // scaled. Without this, the equation of an island of high conductivity is drowned by its neighbours'.
  void join(const Weighted& laplacian, int cell, int member, Tie least) {
    owner_[cell] = owner_[member];
    if (least != Tie::mutual) return;
    const auto coupling = [&](int from, int to) {
      const int k = laplacian.pattern.find(from, to);
      return k == none ? 0 : std::abs(laplacian.weights[k]);
    };
    shares_[cell] = shares_[member] * coupling(member, cell) / coupling(cell, member);
  }

  // A cell whose neighbours are all free founds an aggregate with them.
  void seed(const Weighted& laplacian, const std::vector<Tie>& ties, Tie least) {
    const SparsePattern& pattern = laplacian.pattern;
    for (int i = 0; i < pattern.rows(); ++i) {
      if (owner_[i] != none) continue;
      const auto neighbours = [&](const auto& f) {
        for_row(pattern, i, [&](int k, int j) {
          if (ties[k] >= least && pattern.row(j).size() > 1) f(j);
        });
      };
      bool any = false;
      bool all_free = true;
      neighbours([&](int j) {
        any = true;
        all_free = all_free && owner_[j] == none;
      });
      if (!any || !all_free) continue;
      owner_[i] = count_++;
      neighbours([&](int j) { join(laplacian, j, i, least); });
    }
  }

  // A free cell joins the aggregate on which it leans most.
  void adopt(const Weighted& laplacian, const std::vector<Tie>& ties, Tie least) {
    const std::vector<int> before = owner_;
    for (int i = 0; i < laplacian.pattern.rows(); ++i) {
      if (before[i] != none) continue;
      double best = 0;
      for_row(laplacian.pattern, i, [&](int k, int j) {
        if (ties[k] < Tie::ours || before[j] == none || laplacian.weights[k] >= best) return;
        best = laplacian.weights[k];
        join(laplacian, i, j, least);
      });
    }
  }

  int count_ = 0;
  int diffusive_ = 0;
  std::vector<int> owner_;
  std::vector<double> shares_;
};

}  // namespace taut::detail
