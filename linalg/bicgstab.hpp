// BiCGStab (van der Vorst, SIAM J. Sci. Stat. Comput. 13 (1992) 631-644), in four passes for two products.
#pragma once

#include <taut/linalg/krylov.hpp>

#include <limits>

namespace taut {
namespace krylov {

/// s = r - alpha v. It measures s, and r in the place of the solution.
struct HalfStep {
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
};

}  // namespace krylov

template <Space S>
class Bicgstab {
 public:
  explicit Bicgstab(const S& space) : space_(space) {
    for (auto* vector : {&x_, &r_, &p_, &v_, &t_}) *vector = space.template allocate<double>();
  }

  /// Overwrites b with the solution if it converges, and otherwise leaves it.
  template <LinearOperator A>
  KrylovResult solve(A&& a, double* b, const KrylovGoal& goal) {
    const long long n = space_.global_size();
    // b is the shadow residual, and stands in for r and p until they change.
    const double* r = b;
    const double* p = b;
    const double* x = nullptr;
    double rho = 0;
    double b_norm = 0;
    double x_norm = 0;
    double peak = 0;
    int products = 0;
    const auto reached = [&](double residual) { return residual <= goal.residual(b_norm, x_norm); };
    // The recurrence drifts from the true residual by the rounding of its largest value.
    const auto drifted = [&] {
      return std::numeric_limits<double>::epsilon() * peak >
             std::max(goal.residual(b_norm, x_norm), 1e-12 * b_norm);
    };

    while (products < goal.max_products) {
      const bool first = products == 0;
      const Projections along =
          a(p, first ? Projector{v_.data(), b, b, goal.weight} : Projector{v_.data(), b});
      ++products;
      if (first) rho = along.shadow_residual;
      if (first && rho == 0) return {KrylovResult::converged, products};
      if (first && !std::isfinite(rho)) return {KrylovResult::not_finite, products};
      const double alpha = rho / along.shadow_out;
      const Progress half =
          space_.reduce(Progress{}, Merge{}, krylov::HalfStep{alpha, r, v_.data(), goal.weight, r_.data()});
      r = r_.data();
      if (first) {
        b_norm = half.solution.norm(n);
        x_norm = std::fabs(alpha) * b_norm;
      }
      peak = Larger{}(peak, half.residual.norm(n));
      if (!std::isfinite(peak) || drifted()) break;
      if (reached(half.residual.norm(n))) {
        space_.for_each(pass::Combine<double>{first ? 0.0 : 1.0, first ? p : x, alpha, p, b});
        return {KrylovResult::converged, products, x_norm / b_norm};
      }

      const Projections across = a(r, Projector{t_.data(), b, r, goal.weight});
      ++products;
      const double omega = across.out_residual / across.out_out;
      const double next_rho = across.shadow_residual - omega * across.shadow_out;
      const double beta = (next_rho / rho) * (alpha / omega);
      const Progress full = space_.reduce(Progress{}, Merge{},
                                          krylov::FullStep{alpha, omega, beta, x, p, v_.data(), t_.data(),
                                                           goal.weight, x_.data(), r_.data(), p_.data()});
      rho = next_rho;
      x = x_.data();
      p = p_.data();
      x_norm = full.solution.norm(n);
      if (reached(full.residual.norm(n))) {
        space_.for_each(pass::Copy<double>{x, b});
        return {KrylovResult::converged, products, x_norm / b_norm};
      }
    }
    return {KrylovResult::stalled, products};
  }

 private:
  S space_;
  ArrayOf<S, double> x_;
  ArrayOf<S, double> r_;
  ArrayOf<S, double> p_;
  ArrayOf<S, double> v_;
  ArrayOf<S, double> t_;
};

}  // namespace taut
