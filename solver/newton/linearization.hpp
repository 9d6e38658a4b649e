// A model frozen at a point: products with its M and J, exact where it takes dual numbers.
#pragma once

#include <taut/linalg/cloned.hpp>
#include <taut/linalg/sparse_matrix.hpp>
#include <taut/solver/newton/erased_passes.hpp>
#include <taut/solver/newton/newton_system.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

namespace taut::newton {

using detail::Cloned;
using detail::download;
using detail::upload;

template <Space S>
ArrayOf<S, double> doubles(const S& space, bool wanted = true) {
  return wanted ? space.template allocate<double>() : ArrayOf<S, double>();
}

struct KeepPoint {
  int size;
  Point<double> from;
  View<const double> from_p;
  double* y;
  double* yp;
  double* weight;
  double* p;
  TAUT_FN void operator()(int i) const {
    if (i < from_p.size()) p[i] = from_p[i];
    if (i >= size) return;
    y[i] = from.y[i];
    weight[i] = from.weight[i];
    if (yp != nullptr) yp[i] = from.yp[i];
  }
};

/// The step of a difference quotient is the root of the rounding error times a large component, and the
/// tolerance itself for one near zero (as in IDA), where it must show beside the other terms of a sum.
struct ChooseStep {
  const double* y;
  const double* weight;
  double* step;
  TAUT_HD void operator()(int i) const {
    const double size = std::fabs(y[i]);
    step[i] = 1.5e-8 * size + 1 / (weight[i] * std::sqrt(1 + size * weight[i]));
  }
};

/// F is nearly always linear in y', so a long step does no harm, and it must show beside F's other terms.
struct ChooseRateStep {
  Point<double> at;
  double largest_term;
  double* step;
  TAUT_HD void operator()(int i) const {
    step[i] = 1e-6 * (std::fabs(at.yp[i]) + std::fabs(at.y[i]) + 1 / at.weight[i] + largest_term);
  }
};

struct TermSize {
  const double* residual;
  const double* yp;
  TAUT_HD double operator()(int i) const { return std::fabs(residual[i]) + 1e-3 * std::fabs(yp[i]); }
};

struct SquaredRatio {
  const double* v;
  const double* step;
  TAUT_FN double operator()(int i) const { return (v[i] / step[i]) * (v[i] / step[i]); }
};

struct AddQuotient {
  double mass;
  const double* mass_v;
  double scale;
  const double* shifted;
  const double* value;
  TAUT_HD double operator()(int i) const {
    return mass * mass_v[i] + ad::finite_or_zero(scale * (shifted[i] - value[i]));
  }
};

template <Space S>
class Linearization {
 public:
  Linearization(const S& space, std::unique_ptr<ModelPasses<S>> passes, int parameters)
      : space_(space),
        passes_(std::move(passes)),
        form_(passes_->form()),
        y_(doubles(space)),
        yp_(doubles(space, form_.residual)),
        weight_(doubles(space)),
        p_(doubles(space.resized(parameters))),
        mass_v_(doubles(space, form_.mass)),
        value_(doubles(space, !form_.differentiable)),
        step_(doubles(space, !form_.differentiable)),
        rate_step_(doubles(space, !form_.differentiable && form_.residual)),
        shifted_y_(doubles(space, !form_.differentiable)),
        shifted_yp_(doubles(space, !form_.differentiable && form_.residual)),
        shifted_value_(doubles(space, !form_.differentiable)) {}

  const S& space() const { return space_; }
  const ModelForm& form() const { return form_; }
  ModelPasses<S>& passes() { return *passes_; }
  const double* weight() const { return followed_ ? followed_->at.weight : weight_.data(); }
  Site site() const {
    const int parameters = static_cast<int>(p_.size());
    if (followed_) return {followed_->at.t, followed_->at.y, nullptr, {followed_->p, parameters}};
    return {t_, y_.data(), yp_.data(), {p_.data(), parameters}};
  }

  /// A copy of the site in host memory, valid until the next call.
  Site host_site() {
    on_host_.resize(y_.size() + yp_.size() + p_.size());
    double* const y = on_host_.data();
    double* const yp = y + y_.size();
    double* const p = yp + yp_.size();
    const Site at = site();
    space_.to_host(at.y, y, y_.size());
    space_.to_host(at.yp, yp, yp_.size());
    space_.to_host(at.p.data(), p, p_.size());
    return {at.t, y, yp, {p, at.p.size()}};
  }

  /// Moves without a copy, to arrays that last. The model is differentiable, and has no residual.
  void follow(const double* p, const Point<double>& at) { followed_ = Followed{p, at}; }

  /// Copies a point that was only followed.
  void keep(Stats& stats) {
    if (const std::optional<Followed> last = followed_) move_to(last->p, last->at, stats);
  }

  void move_to(const double* p, const Point<double>& at, Stats& stats) {
    const int parameters = static_cast<int>(p_.size());
    followed_.reset();
    t_ = at.t;
    if constexpr (OnHost<S>) {
      std::copy_n(p, parameters, p_.data());
      space_.for_each(pass::Copy<double>{at.y, y_.data()});
      space_.for_each(pass::Copy<double>{at.weight, weight_.data()});
      if (form_.residual) space_.for_each(pass::Copy<double>{at.yp, yp_.data()});
    } else {
      space_.resized(std::max(space_.size(), parameters))
          .for_each(KeepPoint{space_.size(),
                              at,
                              {p, parameters},
                              y_.data(),
                              form_.residual ? yp_.data() : nullptr,
                              weight_.data(),
                              p_.data()});
    }
    if (form_.differentiable) return;
    has_value_ = false;
    space_.for_each(ChooseStep{at.y, at.weight, step_.data()});
    if (form_.residual) {
      const double largest_term = space_.reduce(0.0, Larger{}, TermSize{value(stats), at.yp});
      space_.for_each(ChooseRateStep{at, largest_term, rate_step_.data()});
    }
  }

  /// The product with any vector. Its result must not overlap the vector.
  Projections multiply(const Product& product, const Projector& projector, Stats& stats) {
    if (form_.differentiable) return passes_->multiply(site(), product, mass_times(product), projector);
    const double length =
        std::sqrt(space_.reduce(0.0, Sum{}, SquaredRatio{product.v, step_.data()}) / space_.global_size());
    const double rate = form_.residual ? std::fabs(product.jacobian) : 1;
    return quotient(product, length * rate > 0 ? 1 / (length * rate) : 1, projector, stats);
  }

  /// What the nonzero components of a seed must be, or null if any size will do.
  const double* steps(Part part) const {
    if (form_.differentiable || (part == Part::mass && form_.mass)) return nullptr;
    return part == Part::mass ? rate_step_.data() : step_.data();
  }

  /// The product of one part with a vector made of `steps`.
  void multiply_seed(Part part, const double* seed, double* out, Stats& stats) {
    if (part == Part::mass && form_.mass) return passes_->multiply_mass(site(), seed, out);
    const Product product{part == Part::mass ? 1.0 : 0.0, part == Part::mass ? 0.0 : 1.0, seed};
    if (form_.differentiable) {
      passes_->multiply(site(), product, seed, {out});
    } else {
      quotient(product, 1, {out}, stats);
    }
  }

  void evaluate(const Site& at, double* out, Stats& stats) {
    passes_->evaluate(at, out);
    ++stats.rhs_calls;
  }

  /// f or F at the point, of a model that is not differentiable.
  const double* value(Stats& stats) {
    if (!has_value_) evaluate(site(), value_.data(), stats);
    has_value_ = true;
    return value_.data();
  }

 private:
  struct Followed {
    const double* p;
    Point<double> at;
  };

  const double* mass_times(const Product& product) {
    if (!form_.mass || product.mass == 0) return product.v;
    passes_->multiply_mass(site(), product.v, mass_v_.data());
    return mass_v_.data();
  }

  /// The product by a difference over `length` times the vector.
  Projections quotient(const Product& product, double length, const Projector& projector, Stats& stats) {
    using Shift = pass::Combine<double>;
    const double rate = form_.residual ? -product.jacobian : 1;
    // A shift by a seed is upwards, since f may be undefined below zero.
    if (rate < 0) length = -length;
    space_.for_each(Shift{1, y_.data(), length * rate, product.v, shifted_y_.data()});
    if (form_.residual)
      space_.for_each(Shift{1, yp_.data(), length * product.mass, product.v, shifted_yp_.data()});
    evaluate({t_, shifted_y_.data(), shifted_yp_.data(), site().p}, shifted_value_.data(), stats);
    return project(
        space_,
        AddQuotient{form_.residual ? 0 : product.mass, mass_times(product),
                    (form_.residual ? 1 : product.jacobian) / length, shifted_value_.data(), value(stats)},
        projector);
  }

  S space_;
  Cloned<ModelPasses<S>> passes_;
  ModelForm form_;
  std::optional<Followed> followed_;
  double t_ = 0;
  ArrayOf<S, double> y_;
  ArrayOf<S, double> yp_;
  ArrayOf<S, double> weight_;
  ArrayOf<S, double> p_;
  ArrayOf<S, double> mass_v_;
  std::vector<double> on_host_;
  // For finite differences.
  bool has_value_ = false;
  ArrayOf<S, double> value_;
  ArrayOf<S, double> step_;
  ArrayOf<S, double> rate_step_;
  ArrayOf<S, double> shifted_y_;
  ArrayOf<S, double> shifted_yp_;
  ArrayOf<S, double> shifted_value_;
};

}  // namespace taut::newton
