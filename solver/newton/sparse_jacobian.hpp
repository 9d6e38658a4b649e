#pragma once

#include <taut/solver/newton/dense_jacobian.hpp>
#include <taut/solver/newton/discovery.hpp>
#include <taut/solver/newton/sparse_part.hpp>

namespace taut::newton {

struct AddOneAt {
  const int* slots;
  double* values;
  TAUT_FN void operator()(int i) const { values[slots[i]] += 1; }
};

/// When a pattern is checked against one more product.
enum class Checks {
  sparingly,
  always,
  /// Always, unless the model has no branch on a value. For where nothing outside can change the model.
  where_it_branches,
};

/// J and M on one pattern, which holds the diagonal and widens when it is found to lack an entry.
template <Space S>
class SparseJacobian {
 public:
  enum class Outcome { same_pattern, new_pattern, too_dense };

  SparseJacobian(std::size_t max_entries, Checks checks) : max_entries_(max_entries), checks_(checks) {}

  Outcome assemble(Linearization<S>& model, Stats& stats) {
    ++stats.jacobians;
    const bool first = matrix_.rows() == 0;
    if (!first && fill(model, stats) && confirm(model, stats)) return Outcome::same_pattern;
    const Outcome outcome = widen(model, stats);
    if (outcome == Outcome::new_pattern) fill(model, stats);
    if (outcome == Outcome::same_pattern && checks_ == Checks::sparingly) {
      // Rounding or a kink set off the check, and may well again.
      pause_ = std::min(2 * pause_ + 1, max_pause);
      unchecked_ = pause_;
    }
    return outcome;
  }

  /// Makes `matrix` M - gamma J.
  void combine(double gamma) {
    const S entries = matrix_.space().resized(matrix_.nonzeros());
    if (diagonal_.size() == 0) {
      entries.for_each(
          pass::Combine<double>{1, mass_.values(), -gamma, jacobian_.values(), matrix_.values()});
    } else {
      entries.for_each(pass::Scale<double>{-gamma, jacobian_.values(), matrix_.values()});
      matrix_.space().for_each(AddOneAt{diagonal_.data(), matrix_.values()});
    }
  }

  const CsrMatrix<double, S>& matrix() const { return matrix_; }
  /// The values of J or of M, on the pattern of `matrix`.
  const double* values(Part part) const { return (part == Part::mass ? mass_ : jacobian_).values(); }
  /// The values of J, if the pattern can never grow and any of them may be computed alone. Otherwise null.
  double* loose_values() {
    return holds_everywhere_ && jacobian_.entry_by_entry() ? jacobian_.values() : nullptr;
  }

 private:
  static constexpr int max_pause = 7;

  /// False if the model's own Jacobian wrote outside the pattern.
  bool fill(Linearization<S>& model, Stats& stats) {
    if (model.form().implicit()) mass_.assemble(model, matrix_, stats);
    if (!model.form().own_jacobian) {
      jacobian_.assemble(model, matrix_, stats);
      return true;
    }
    written_.assign(matrix_.nonzeros(), 0);
    SparseEntries entries(matrix_.pattern(), written_.data(), max_entries_);
    model.passes().write_jacobian(model.host_site(), {matrix_.rows(), entries});
    model.space().from_host(written_.data(), jacobian_.values(), written_.size());
    model.space().resized(matrix_.nonzeros()).for_each(DropNonFinite{jacobian_.values()});
    return entries.fits();
  }

  bool confirm(Linearization<S>& model, Stats& stats) {
    if (checks_ == Checks::where_it_branches && holds_everywhere_) return true;
    if (unchecked_ > 0) {
      --unchecked_;
      return true;
    }
    return (model.form().own_jacobian || jacobian_.confirm(model, matrix_, stats)) &&
           (!model.form().implicit() || mass_.confirm(model, matrix_, stats));
  }

  Outcome widen(Linearization<S>& model, Stats& stats) {
    const int size = model.space().size();
    const bool first = matrix_.rows() == 0;
    const bool implicit = model.form().implicit();
    const int mass_entries = mass_pattern_.nonzeros();
    const auto [found, everywhere] = discover(model, Part::jacobian, max_entries_, stats);
    holds_everywhere_ = everywhere && !implicit;
    if (!found) return Outcome::too_dense;
    SparsePattern pattern = first ? unite(*found, diagonal_pattern(size)) : unite(*found, matrix_.pattern());
    if (implicit) {
      const auto found_mass = discover(model, Part::mass, max_entries_, stats).pattern;
      if (!found_mass) return Outcome::too_dense;
      mass_pattern_ = first ? *found_mass : unite(*found_mass, mass_pattern_);
      pattern = unite(pattern, mass_pattern_);
    }
    if (pattern.nonzeros() == matrix_.nonzeros() && mass_pattern_.nonzeros() == mass_entries) {
      return Outcome::same_pattern;
    }

    matrix_ = CsrMatrix<double, S>(std::move(pattern), model.space());
    jacobian_ = SparsePart<S>(model, Part::jacobian, matrix_.pattern(), matrix_);
    if (implicit) {
      mass_ = SparsePart<S>(model, Part::mass, mass_pattern_, matrix_);
    } else {
      std::vector<int> slots(size);
      for (int i = 0; i < size; ++i) slots[i] = matrix_.pattern().find(i, i);
      diagonal_ = upload(model.space(), slots);
    }
    return Outcome::new_pattern;
  }

  std::size_t max_entries_;
  Checks checks_;
  bool holds_everywhere_ = false;
  int pause_ = 0;
  int unchecked_ = 0;
  CsrMatrix<double, S> matrix_;
  SparsePattern mass_pattern_;
  SparsePart<S> jacobian_;
  SparsePart<S> mass_;
  ArrayOf<S, int> diagonal_;
  std::vector<double> written_;  ///< by the model's own `jacobian`
};

}  // namespace taut::newton
