#pragma once

#include <taut/linalg/sparse_pattern.hpp>

#include <cstddef>
#include <optional>
#include <unordered_map>
#include <vector>

namespace taut::newton {

/// Takes the entries of a model's own Jacobian, and notes those that lie outside the pattern known so far.
class SparseEntries {
 public:
  SparseEntries(const SparsePattern& known, std::size_t max_entries);

  double& at(int i, int j);

  bool fits() const { return outside_.empty(); }
  /// On the known pattern.
  const std::vector<double>& values() const { return values_; }
  /// The entries outside it, unless there were too many.
  std::optional<SparsePattern> outside() const;

 private:
  const SparsePattern* known_;
  std::size_t max_entries_;
  std::vector<double> values_;
  std::unordered_map<long long, double> outside_;
  double discarded_ = 0;
};

}  // namespace taut::newton
