#pragma once

#include <span>
#include <vector>

namespace taut {

/// Where the entries of a sparse matrix lie, by rows, in host memory. Row i has entries in the columns
/// indices[starts[i]] .. indices[starts[i + 1] - 1], which ascend.
class SparsePattern {
 public:
  struct Position {
    int row;
    int column;
  };

  SparsePattern() = default;

  /// Throws an InputError unless the arrays are as described above.
  SparsePattern(int rows, int columns, std::vector<int> starts, std::vector<int> indices);

  /// The positions may repeat, and come in any order.
  SparsePattern(int rows, int columns, std::span<const Position> positions);

  int rows() const { return static_cast<int>(starts_.size()) - 1; }
  int columns() const { return columns_; }
  int nonzeros() const { return static_cast<int>(indices_.size()); }
  const std::vector<int>& starts() const { return starts_; }
  const std::vector<int>& indices() const { return indices_; }

  std::span<const int> row(int i) const {
    return {indices_.data() + starts_[i], indices_.data() + starts_[i + 1]};
  }

  /// The place of an entry among the nonzeros, or -1 if it is none of them.
  int find(int row, int column) const;

  SparsePattern transposed() const;

  bool operator==(const SparsePattern&) const = default;

 private:
  int columns_ = 0;
  std::vector<int> starts_{0};
  std::vector<int> indices_;
};

namespace detail {

// Each throws an InputError.
void require_same(const SparsePattern& given, const SparsePattern& analysed);
void require_square(const SparsePattern& pattern, const char* what);
void require_count(long long given, long long needed, const char* what);

}  // namespace detail
}  // namespace taut
