// The entries of the joint Jacobian that change along a solution. The others, such as those of diffusion, are
// most of a grid's, and need computing only when the parameters change.
#pragma once

#include <taut/solver/adjoint/reversal.hpp>
#include <taut/solver/newton/linearization.hpp>

namespace taut::adjoint {

struct Place {
  const int* slots;
  const double* values;
  double* joint;
  TAUT_FN void operator()(int k) const { joint[slots[k]] = values[k]; }
};

template <Space S>
class MovingEntries {
 public:
  MovingEntries(newton::Linearization<S>& joint, const SparsePattern& pattern, const Reversal<S>& reversal) {
    const newton::Site at = joint.host_site();
    std::vector<int> rows;
    std::vector<int> columns;
    std::vector<int> slots;
    for (int i = 0, slot = 0; i < pattern.rows(); ++i) {
      for (const int j : pattern.row(i)) {
        if (reversal.entry_moves(at, i, j)) {
          rows.push_back(i);
          columns.push_back(j);
          slots.push_back(slot);
        }
        ++slot;
      }
    }
    space_ = joint.space().resized(static_cast<int>(slots.size()));
    rows_ = detail::upload(space_, rows);
    columns_ = detail::upload(space_, columns);
    slots_ = detail::upload(space_, slots);
    values_ = newton::doubles(space_);
  }

  /// Brings them up to date among `all` the values.
  void assemble(newton::Linearization<S>& joint, double* all) {
    if (space_.size() == 0) return;
    joint.passes().differentiate(joint.site(),
                                 {space_.size(), values_.data(), rows_.data(), columns_.data()});
    space_.for_each(Place{slots_.data(), values_.data(), all});
  }

 private:
  S space_;
  ArrayOf<S, int> rows_;
  ArrayOf<S, int> columns_;
  ArrayOf<S, int> slots_;
  ArrayOf<S, double> values_;
};

}  // namespace taut::adjoint
