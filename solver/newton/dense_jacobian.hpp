#pragma once

#include <taut/linalg/host_space.hpp>
#include <taut/linalg/unit.hpp>
#include <taut/solver/model/lanes.hpp>
#include <taut/solver/newton/linearization.hpp>

#include <numeric>
#include <optional>

namespace taut::newton {

struct SeedColumn {
  int column;
  const double* step;
  double* seed;
  TAUT_FN void operator()(int i) const { seed[i] = i != column ? 0 : step != nullptr ? step[i] : 1; }
};

struct DivideByStep {
  const double* step;
  double* column;
  TAUT_FN void operator()(int i) const { column[i] /= *step; }
};

struct DropNonFinite {
  double* values;
  TAUT_HD void operator()(int k) const { values[k] = ad::finite_or_zero(values[k]); }
};

struct ChooseUnit {
  const double* weight;
  double* units;
  TAUT_HD void operator()(int i) const { units[i] = detail::unit_of(weight[i]); }
};

/// The sizes of a row of J and of M, with each component in its unit.
struct MeasureRows {
  std::ptrdiff_t size;
  const double* jacobian;
  const double* mass;  ///< null for the identity
  const double* units;
  double* sizes;  ///< those of J, and then those of M

  TAUT_HD double of(const double* row) const {
    double sum = 0;
    for (std::ptrdiff_t j = 0; j < size; ++j) sum += std::fabs(row[j * size]) * units[j];
    return sum;
  }
  TAUT_HD void operator()(int i) const {
    sizes[i] = of(jacobian + i);
    sizes[size + i] = mass != nullptr ? of(mass + i) : units[i];
  }
};

struct ChooseRowScale {
  double gamma;
  const double* of_jacobian;
  const double* of_mass;
  double* scales;
  TAUT_HD void operator()(int i) const {
    const double size = of_mass[i] + std::fabs(gamma) * of_jacobian[i];
    scales[i] = size > 1e-300 && size < 1e300 ? 1 / size : 1;
  }
};

template <bool has_mass>
struct ScaledEntry {
  int size;
  double gamma;
  const double* jacobian;
  const double* mass;
  const double* row_scales;
  const double* units;
  double* out;

  TAUT_FN void operator()(int i, int j) const {
    const int k = i + j * size;
    const double inertia = has_mass ? mass[k] : (i == j ? 1 : 0);
    out[k] = (inertia - gamma * jacobian[k]) * units[j] * row_scales[i];
  }
  TAUT_FN void operator()(int k) const { (*this)(k % size, k / size); }
};

/// J and M in full, by columns.
///
/// A factorization compares rows, and the SVD columns too, but a model's come in any units. So each component
/// is measured in its tolerance, and each row then brought to size one (Skeel, J. ACM 26 (1979) 494-526).
template <Space S>
class DenseJacobian {
 public:
  explicit DenseJacobian(const Linearization<S>& model)
      : space_(model.space()),
        entries_(space_.resized(space_.size() * space_.size())),
        jacobian_(doubles(entries_)),
        mass_(doubles(entries_, model.form().implicit())),
        seed_(doubles(space_)),
        units_(doubles(space_)),
        row_sizes_(doubles(space_.resized(2 * space_.size()))),
        row_scales_(doubles(space_)) {}

  void assemble(Linearization<S>& model, Stats& stats) {
    ++stats.jacobians;
    if (model.form().own_jacobian) {
      written_.assign(entries_.size(), 0);
      model.passes().write_jacobian(model.host_site(), {space_.size(), written_.data()});
      space_.from_host(written_.data(), jacobian_.data(), written_.size());
      sweep(DropNonFinite{jacobian_.data()});
    } else if (model.form().by_rows) {
      model.passes().differentiate(model.site(), {entries_.size(), jacobian_.data()});
    } else if (!assemble_from_tape(model)) {
      assemble_columns(model, Part::jacobian, jacobian_.data(), stats);
    }
    if (model.form().implicit()) assemble_columns(model, Part::mass, mass_.data(), stats);
    space_.for_each(ChooseUnit{model.weight(), units_.data()});
    space_.for_each(MeasureRows{space_.size(), jacobian_.data(), mass_.size() > 0 ? mass_.data() : nullptr,
                                units_.data(), row_sizes_.data()});
  }

  /// out = diag(row_scales) (M - gamma J) diag(units)
  void combine(double gamma, double* out) {
    const double* sizes = row_sizes_.data();
    space_.for_each(ChooseRowScale{gamma, sizes, sizes + space_.size(), row_scales_.data()});
    if (mass_.size() > 0) return store_scaled<true>(gamma, out);
    store_scaled<false>(gamma, out);
  }

  const double* row_scales() const { return row_scales_.data(); }
  const double* units() const { return units_.data(); }

 private:
  template <bool has_mass>
  void store_scaled(double gamma, double* out) const {
    const int n = space_.size();
    const ScaledEntry<has_mass> entry{n, gamma, jacobian_.data(), mass_.data(), row_scales(), units(), out};
    if constexpr (std::is_same_v<S, HostSpace>) {
      for (int j = 0; j < n; ++j) {
        for (int i = 0; i < n; ++i) entry(i, j);
      }
    } else {
      entries_.for_each(entry);
    }
  }

  /// A pass of a few operations for each entry, which on a medium matrix ends before other threads wake.
  template <class F>
  void sweep(const F f) const {
    if constexpr (std::is_same_v<S, HostSpace>) {
      if (space_.size() <= 256) return OneLane::for_each(entries_.size(), f);
    }
    entries_.for_each(f);
  }

  /// Columns take a run of the model each. Where rows share little of their work, as in a sum over all pairs,
  /// one recorded run gives them all sooner. False if this model is not of that kind.
  bool assemble_from_tape(Linearization<S>& model) {
    constexpr double runs_per_sweep = 25;
    const int n = space_.size();
    taping_ = taping_ && model.form().differentiable && n >= 2 * runs_per_sweep && n <= 2000;
    if (!taping_) return false;
    std::vector<int> rows(n);
    std::iota(rows.begin(), rows.end(), 0);
    if (!tape_) tape_.emplace(n, 2 * static_cast<std::size_t>(entries_.size()), n / runs_per_sweep);
    ad::Tape& tape = *tape_;
    tape.clear();
    model.passes().trace(model.host_site(), Part::jacobian, {rows.data(), n}, tape);
    taping_ = !tape.exhausted();
    if (!taping_) {
      tape_.reset();
      return false;
    }

    const double sign = model.form().residual ? -1 : 1;
    written_.assign(entries_.size(), 0);
    for (int i = 0, k = 0; i < n; ++i) {
      for (; k < tape.row_ends()[i]; ++k) {
        const auto [j, slope] = tape.entries()[k];
        written_[i + j * n] = sign * ad::finite_or_zero(slope);
      }
    }
    space_.from_host(written_.data(), jacobian_.data(), written_.size());
    return true;
  }

  void assemble_columns(Linearization<S>& model, Part part, double* column, Stats& stats) {
    const double* step = model.steps(part);
    for (int j = 0; j < space_.size(); ++j, column += space_.size()) {
      space_.for_each(SeedColumn{j, step, seed_.data()});
      model.multiply_seed(part, seed_.data(), column, stats);
      if (step != nullptr) space_.for_each(DivideByStep{step + j, column});
    }
  }

  S space_;
  S entries_;
  ArrayOf<S, double> jacobian_;
  ArrayOf<S, double> mass_;
  ArrayOf<S, double> seed_;
  ArrayOf<S, double> units_;
  ArrayOf<S, double> row_sizes_;
  ArrayOf<S, double> row_scales_;
  std::vector<double> written_;  ///< on the host
  std::optional<ad::Tape> tape_;
  bool taping_ = std::is_same_v<S, HostSpace>;
};

}  // namespace taut::newton
