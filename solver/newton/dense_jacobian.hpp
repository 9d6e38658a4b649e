#pragma once

#include <taut/linalg/host_space.hpp>
#include <taut/solver/model/lanes.hpp>
#include <taut/solver/newton/linearization.hpp>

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

struct AddOne {
  std::ptrdiff_t stride;
  double* values;
  TAUT_FN void operator()(int i) const { values[i * stride] += 1; }
};

struct Scale {
  double factor;
  const double* in;
  double* out;
  TAUT_FN void operator()(int k) const { out[k] = factor * in[k]; }
};

/// J and M in full, by columns.
template <Space S>
class DenseJacobian {
 public:
  explicit DenseJacobian(const Linearization<S>& model)
      : space_(model.space()),
        entries_(space_.resized(space_.size() * space_.size())),
        jacobian_(doubles(entries_)),
        mass_(doubles(entries_, model.form().implicit())),
        seed_(doubles(space_)) {}

  void assemble(Linearization<S>& model, Stats& stats) {
    ++stats.jacobians;
    if (model.form().own_jacobian) {
      written_.assign(entries_.size(), 0);
      model.passes().write_jacobian(model.host_site(), {space_.size(), written_.data()});
      space_.from_host(written_.data(), jacobian_.data(), written_.size());
      sweep(DropNonFinite{jacobian_.data()});
    } else if (model.form().by_rows) {
      model.passes().differentiate(model.site(), {entries_.size(), jacobian_.data()});
    } else {
      assemble_columns(model, Part::jacobian, jacobian_.data(), stats);
    }
    if (model.form().implicit()) assemble_columns(model, Part::mass, mass_.data(), stats);
  }

  /// out = M - gamma J
  void combine(double gamma, double* out) const {
    if (mass_.size() > 0) {
      sweep(pass::Combine<double>{1, mass_.data(), -gamma, jacobian_.data(), out});
    } else {
      sweep(Scale{-gamma, jacobian_.data(), out});
      space_.for_each(AddOne{space_.size() + 1, out});
    }
  }

 private:
  /// A pass of a few operations for each entry, which on a medium matrix ends before other threads wake.
  template <class F>
  void sweep(const F f) const {
    if constexpr (std::is_same_v<S, HostSpace>) {
      if (space_.size() <= 256) return OneLane::for_each(entries_.size(), f);
    }
    entries_.for_each(f);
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
  std::vector<double> written_;  ///< by the model's own `jacobian`
};

}  // namespace taut::newton
