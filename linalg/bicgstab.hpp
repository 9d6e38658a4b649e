// BiCGStab (van der Vorst, SIAM J. Sci. Stat. Comput. 13 (1992) 631-644), in four passes for two products.
// While the goal is known to be far off, the two updates measure nothing, so that a GPU need not be waited
// for.
#pragma once

#include <taut/linalg/krylov.hpp>

#include <limits>

namespace taut {
namespace krylov {

/// s = r - alpha v. It measures s, and r in the place of the solution.
struct HalfStep {
  static constexpr bool elementwise = true;
  double alpha;
  const double* r;
  const double* v;
  const double* weight;
  double* s;
  TAUT_FN Progress operator()(int i) const {
    const double before = r[i];
    const double after = before - alpha * v[i];
    const double w = weight[i];
    s[i] = after;
    return {Magnitude::of(after * w), Magnitude::of(before * w)};
  }
};

/// Updates the solution, the residual (from s, in place) and the direction.
struct FullStep {
  static constexpr bool elementwise = true;
  double alpha;
  double omega;
  double beta;
  const double* old_x;  ///< null for zero
  const double* old_p;
  const double* v;
  const double* t;
  const double* weight;
  double* x;
  double* r;
  double* p;
  TAUT_FN Progress operator()(int i) const {
    const double s = r[i];
    const double direction = old_p[i];
    const double solution = (old_x != nullptr ? old_x[i] : 0) + alpha * direction + omega * s;
    const double residual = s - omega * t[i];
    const double next = residual + beta * (direction - omega * v[i]);
    const double w = weight[i];
    x[i] = solution;
    r[i] = residual;
    p[i] = next;
    return {Magnitude::of(residual * w), Magnitude::of(solution * w)};
  }

  template <class Run>
  auto cases(const Run& run) const {
    if (old_x != nullptr) return run(*this);
    FullStep first = *this;
    first.old_x = nullptr;
    return run(first);
  }
};

}  // namespace krylov

template <Space S>
class Bicgstab {
 public:
  explicit Bicgstab(const S& space) : space_(space) {
    for (auto* vector : {&x_, &r_, &p_, &v_, &t_, &shadow_}) *vector = space.template allocate<double>();
  }

  /// Overwrites b with the solution if it converges, and otherwise leaves it.
  template <LinearOperator A>
  KrylovResult solve(A&& a, double* b, const KrylovGoal& goal) {
    // b is the shadow residual, and stands in for r and p until they change.
    const Projections opening = a(b, Projector{v_.data(), b, b, goal.weight});
    if (opening.shadow_residual == 0) return {KrylovResult::converged, 1};
    if (!std::isfinite(opening.shadow_residual)) return {KrylovResult::not_finite, 1};
    const double alpha = opening.shadow_residual / opening.shadow_out;
    const Progress half = measure(krylov::HalfStep{alpha, b, v_.data(), goal.weight, r_.data()});
    const double b_norm = norm(half.solution);
    if (std::isfinite(alpha) && norm(half.residual) <= goal.residual(b_norm, std::fabs(alpha) * b_norm)) {
      space_.for_each(pass::Combine<double>{0, b, alpha, b, b});
      return {KrylovResult::converged, 1, std::fabs(alpha), b_norm, std::fabs(alpha) * b_norm};
    }
    return go_on(a, b, goal, b_norm, opening.shadow_residual, alpha);
  }

 private:
  template <class Pass>
  Progress measure(const Pass& update) const {
    return space_.reduce(Progress{}, Merge{}, update);
  }

  double norm(const Magnitude& magnitude) const { return magnitude.norm(space_.global_size()); }

  /// From the end of the first half step.
  template <class A>
  KrylovResult go_on(A& a, double* b, const KrylovGoal& goal, double b_norm, double rho, double alpha) {
    double* const r = r_.data();
    double* const x = x_.data();
    double* const p = p_.data();
    const double* shadow = b;
    double x_norm = std::fabs(alpha) * b_norm;
    int products = 1;
    while (products < goal.max_products) {
      const bool first = products == 1;
      const Projections across = a(r, Projector{t_.data(), shadow, r, goal.weight});
      ++products;
      // The recurrence drifts from the true residual by the rounding of its largest value.
      const double drift = std::numeric_limits<double>::epsilon() * norm({across.residual_residual});
      if (!(drift <= std::max(goal.residual(b_norm, x_norm), 1e-12 * b_norm))) break;

      const double omega = across.out_residual / across.out_out;
      const double next_rho = across.shadow_residual - omega * across.shadow_out;
      // The shadow is orthogonal to s but for rounding. Once rho is no larger than that, start afresh.
      const bool breakdown = omega == 0 || std::fabs(next_rho) <= 30 * std::fabs(across.shadow_residual);
      const double beta = breakdown ? 0 : (next_rho / rho) * (alpha / omega);
      const krylov::FullStep full{
          alpha, omega, beta, first ? nullptr : x, first ? b : p, v_.data(), t_.data(), goal.weight, x, r, p};
      const double rms = norm({std::max(0.0, across.residual_residual - omega * across.out_residual)});
      // The goal depends on the size of x, which is therefore measured now and then.
      const bool far = rms > 3 * goal.residual(b_norm, x_norm);
      if (far && products % 16 != 0) {
        space_.for_each(full);
      } else {
        const Progress progress = measure(full);
        x_norm = norm(progress.solution);
        if (norm(progress.residual) <= goal.residual(b_norm, x_norm)) {
          space_.for_each(pass::Copy<double>{x, b});
          return {KrylovResult::converged, products, x_norm / b_norm, b_norm, x_norm};
        }
      }

      if (breakdown) {
        space_.for_each(pass::Copy<double>{r, shadow_.data()});
        shadow = shadow_.data();
      }
      const Projections along = a(p, Projector{v_.data(), shadow, breakdown ? r : nullptr, goal.weight});
      rho = breakdown ? along.shadow_residual : next_rho;
      alpha = rho / along.shadow_out;
      ++products;
      const krylov::HalfStep half{alpha, r, v_.data(), goal.weight, r};
      if (far) {
        space_.for_each(half);
      } else if (norm(measure(half).residual) <= goal.residual(b_norm, x_norm)) {
        space_.for_each(pass::Combine<double>{1, x, alpha, p, b});
        return {KrylovResult::converged, products, x_norm / b_norm, b_norm};
      }
    }
    return {KrylovResult::stalled, products};
  }

  S space_;
  ArrayOf<S, double> x_;
  ArrayOf<S, double> r_;
  ArrayOf<S, double> p_;
  ArrayOf<S, double> v_;
  ArrayOf<S, double> t_;
  ArrayOf<S, double> shadow_;
};

}  // namespace taut
