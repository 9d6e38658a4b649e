#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace taut::detail {

/// A sparse LU with given pivots, whose operations are listed once and then replayed. With few entries in a
/// row, loops over rows spend their time on mispredicted branches, and a solve from a list has none.
class ReplayedLu {
 public:
  /// Pivot k lies in row `rows[k]` and column `columns[k]` of a pattern by rows. Nothing, if a factorization
  /// would take more than `max_updates` multiplications.
  static std::optional<ReplayedLu> plan(std::span<const int> starts, std::span<const int> indices,
                                        std::span<const int> rows, std::span<const int> columns,
                                        std::size_t max_updates);

  /// A zero pivot makes the solutions non-finite.
  void factor(std::span<const double> values);
  void solve(double* b);

 private:
  /// Clears the entry in `slot` with the row of pivot `pivot`.
  struct Elimination {
    int slot;
    int pivot;
  };

  /// b[row] -= factor b[pivot_row]
  struct Substitution {
    int row;
    int pivot_row;
    double factor;
  };

  void list_substitutions(const std::vector<int>& pivot_of_slot);

  std::vector<int> rows_;
  std::vector<int> columns_;
  std::vector<int> slots_;      // of the matrix's entries
  std::vector<int> starts_{0};  // of each pivot's row, among the slots
  std::vector<int> diagonals_;
  std::vector<Elimination> eliminations_;
  std::vector<int> targets_;  // of each multiplication in turn
  std::vector<Substitution> substitutions_;
  std::vector<Elimination> sources_;  // of each substitution's factor
  std::vector<double> values_;
  std::vector<double> reciprocals_;
  std::vector<double> work_;
};

}  // namespace taut::detail
