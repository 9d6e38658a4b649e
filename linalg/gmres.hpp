// Restarted GMRES (Saad and Schultz, SIAM J. Sci. Stat. Comput. 7 (1986) 856-869) in a weighted inner
// product. The basis is left unnormalized, and each subtraction of modified Gram-Schmidt shares a pass with
// the next inner product.
#pragma once

#include <taut/linalg/krylov.hpp>

#include <array>

namespace taut {
namespace krylov {

inline constexpr int restart = 30;

struct Measure {
  static constexpr bool elementwise = true;
  const double* v;
  const double* weight;
  TAUT_FN Magnitude operator()(int i) const { return Magnitude::of(v[i] * weight[i]); }
};

/// u = scale u - multiple v, and the inner product of that with `next`, which may be u.
struct Orthogonalize {
  static constexpr bool elementwise = true;
  double scale;
  double multiple;
  const double* v;
  const double* next;
  const double* weight;
  double* u;
  TAUT_FN double operator()(int i) const {
    const double w = weight[i];
    const double remainder = scale * u[i] - multiple * v[i];
    u[i] = remainder;
    return (remainder * w) * (next[i] * w);
  }
};

/// Adds one combination of the basis to x, and makes another the residual.
struct EndCycle {
  static constexpr bool elementwise = true;
  int count;
  double to_solution[restart + 1];
  double to_residual[restart + 1];
  const double* basis[restart + 1];
  const double* old_x;  ///< null for zero
  const double* weight;
  double* x;
  double* r;
  TAUT_FN Progress operator()(int i) const {
    double solution = old_x != nullptr ? old_x[i] : 0;
    double residual = 0;
    for (int k = 0; k <= count; ++k) {
      const double component = basis[k][i];
      solution += to_solution[k] * component;
      residual += to_residual[k] * component;
    }
    const double w = weight[i];
    x[i] = solution;
    r[i] = residual;
    return {Magnitude::of(residual * w), Magnitude::of(solution * w)};
  }

  template <class Run>
  Progress cases(const Run& run) const {
    constexpr int short_cycle = 5;
    if (count > short_cycle || old_x != nullptr) return run(*this);
    return with_constant<1, short_cycle>(count, [&, this](int products) {
      EndCycle known = *this;
      known.count = products;
      known.old_x = nullptr;
      return run(known);
    });
  }
};

/// Minimizes |beta e1 - H y| for a Hessenberg H that grows by columns, with Givens rotations.
class HessenbergFit {
 public:
  using Column = std::array<double, restart + 1>;

  explicit HessenbergFit(double beta) { target_[0] = beta; }

  int size() const { return size_; }
  double misfit() const { return std::fabs(target_[size_]); }

  void append(Column h) {
    const int k = size_++;
    for (int j = 0; j < k; ++j) rotate(cosine_[j], sine_[j], h[j], h[j + 1]);
    const double length = std::hypot(h[k], h[k + 1]);
    cosine_[k] = h[k] / length;
    sine_[k] = h[k + 1] / length;
    h[k] = length;
    triangle_[k] = h;
    rotate(cosine_[k], sine_[k], target_[k], target_[k + 1]);
  }

  Column solution() const {
    Column y = target_;
    y[size_] = 0;
    for (int k = size_ - 1; k >= 0; --k) {
      y[k] /= triangle_[k][k];
      for (int j = 0; j < k; ++j) y[j] -= triangle_[k][j] * y[k];
    }
    return y;
  }

  /// beta e1 - H y
  Column residual() const {
    Column r{};
    r[size_] = target_[size_];
    for (int j = size_ - 1; j >= 0; --j) rotate(cosine_[j], -sine_[j], r[j], r[j + 1]);
    return r;
  }

 private:
  static void rotate(double cosine, double sine, double& a, double& b) {
    const double turned = cosine * a + sine * b;
    b = cosine * b - sine * a;
    a = turned;
  }

  int size_ = 0;
  Column target_{};
  Column cosine_;
  Column sine_;
  std::array<Column, restart> triangle_;
};

}  // namespace krylov

template <Space S>
class Gmres {
 public:
  explicit Gmres(const S& space)
      : space_(space), x_(space.template allocate<double>()), r_(space.template allocate<double>()) {
    for (auto& vector : basis_) vector = space.template allocate<double>();
  }

  /// Overwrites b with the solution if it converges, and otherwise leaves it.
  template <LinearOperator A>
  KrylovResult solve(A&& a, double* b, const KrylovGoal& goal) {
    const long long n = space_.global_size();
    Magnitude residual = space_.reduce(Magnitude{}, Merge{}, krylov::Measure{b, goal.weight});
    if (residual.squares == 0) return {KrylovResult::converged, 0};
    if (!std::isfinite(residual.squares)) return {KrylovResult::not_finite, 0};
    const double b_norm = residual.norm(n);
    double x_norm = b_norm;  // a guess, for the first cycle
    for (int products = 0; products < goal.max_products;) {
      const double before = residual.squares;
      const double reduction = goal.residual(b_norm, x_norm) / residual.norm(n);
      // After a near miss, aim lower, or the cycles would be too short to gain anything.
      krylov::EndCycle end =
          cycle(a, products == 0 ? b : r_.data(), std::sqrt(before),
                products == 0 ? reduction : reduction / 2, goal, goal.max_products - products);
      end.old_x = products == 0 ? nullptr : x_.data();
      products += end.count;
      const Progress progress = space_.reduce(Progress{}, Merge{}, end);
      residual = progress.residual;
      x_norm = progress.solution.norm(n);
      if (std::isfinite(x_norm) && residual.norm(n) <= goal.residual(b_norm, x_norm)) {
        space_.for_each(pass::Copy<double>{x_.data(), b});
        return {KrylovResult::converged, products, x_norm / b_norm};
      }
      const double allowed = end.count == krylov::restart ? 0.99 : 1;
      if (!(residual.squares <= allowed * before)) return {KrylovResult::stalled, products};
    }
    return {KrylovResult::stalled, goal.max_products};
  }

 private:
  /// Builds a basis from `start` until the residual would have shrunk by `reduction`.
  template <class A>
  krylov::EndCycle cycle(A& a, const double* start, double beta, double reduction, const KrylovGoal& goal,
                         int max_products) {
    krylov::EndCycle end{.count = 0,
                         .to_solution = {},
                         .to_residual = {},
                         .basis = {start},
                         .old_x = nullptr,
                         .weight = goal.weight,
                         .x = x_.data(),
                         .r = r_.data()};
    krylov::HessenbergFit fit(beta);
    krylov::HessenbergFit::Column length{beta};
    do {
      const int k = fit.size();
      double* u = basis_[k].data();
      end.basis[k + 1] = u;
      krylov::HessenbergFit::Column h{};
      double inner = a(end.basis[k], Projector{u, start, start, goal.weight}).out_residual / length[k];
      for (int j = 0; j <= k; ++j) {
        h[j] = inner / length[j];
        inner = space_.reduce(0.0, Sum{},
                              krylov::Orthogonalize{j == 0 ? 1 / length[k] : 1, h[j] / length[j],
                                                    end.basis[j], end.basis[j + 1], goal.weight, u});
      }
      h[k + 1] = length[k + 1] = std::sqrt(inner);
      fit.append(h);
    } while (fit.misfit() > reduction * beta && fit.size() < std::min(krylov::restart, max_products));

    end.count = fit.size();
    const auto solution = fit.solution();
    const auto residual = fit.residual();
    for (int k = 0; k <= end.count && length[k] != 0; ++k) {
      end.to_solution[k] = solution[k] / length[k];
      end.to_residual[k] = residual[k] / length[k];
    }
    return end;
  }

  S space_;
  ArrayOf<S, double> x_;
  ArrayOf<S, double> r_;
  std::array<ArrayOf<S, double>, krylov::restart> basis_;
};

}  // namespace taut
