#pragma once

#include <taut/linalg/sparse_pattern.hpp>

#include <cstddef>
#include <optional>
#include <unordered_map>

namespace taut::newton {

/// Takes the entries of a model's own Jacobian, and notes those that lie outside the pattern known so far.
class SparseEntries {
 public:
  /// `values` holds a zero for each known entry.
  SparseEntries(const SparsePattern& known, double* values, std::size_t max_entries);

  double& at(int i, int j);

  bool fits() const { return outside_.empty(); }
  /// The entries outside the known pattern, unless there were too many.
  std::optional<SparsePattern> outside() const;

 private:
  const SparsePattern* known_;
  double* values_;
  std::size_t max_entries_;
  std::unordered_map<long long, double> outside_;
  double discarded_ = 0;
};

}  // namespace taut::newton
