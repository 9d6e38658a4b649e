// Chebyshev's iteration (Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., section 12.3), for a
// matrix with real eigenvalues between 1 and a known bound. Where they fill that interval, as with diffusion,
// it takes about as many products as BiCGStab. But it moves half the memory for each, and needs no inner
// products, so a GPU is waited for only when the goal should have been reached.
//
// It stops on the true residual, so a wrong bound costs time and never accuracy.
#pragma once

#include <taut/linalg/chebyshev_step.hpp>

#include <utility>

namespace taut {

/// `a(step)` takes the step with its own product, as `take_step` does.
template <class A>
concept ChebyshevOperator = requires(A& a, const ChebyshevStep& step) {
  { a(step) } -> std::same_as<ChebyshevProgress>;
};

/// The interval from 1 to 1 + `width`, and how fast the iteration converges on it.
class Spectrum {
 public:
  explicit Spectrum(double width) : width_(std::max(width, 1e-6)), rate_(std::acosh(1 + 2 / width_)) {}

  double centre() const { return 1 + radius(); }
  double radius() const { return width_ / 2; }

  /// By how much a residual is sure to have shrunk after this many products.
  double reduction(int products) const { return std::cosh(products * rate_); }
  /// The inverse of that. The first product only starts the iteration, so there are at least two.
  double products(double reduction) const {
    return std::max(2.0, std::ceil(std::acosh(std::max(1.0, reduction)) / rate_));
  }

 private:
  double width_;
  double rate_;
};

template <Space S>
class Chebyshev {
 public:
  /// It aims at this part of a goal, since it leaves the smoothest errors, which last, as large as any.
  static constexpr double margin = 0.5;

  explicit Chebyshev(const S& space) : space_(space) {
    for (auto* vector : {&x_, &next_, &kept_b_}) *vector = space.template allocate<double>();
  }

  /// Two vectors that are free between solves.
  std::pair<double*, double*> work() { return {x_.data(), next_.data()}; }

  /// Overwrites b with the solution if it converges about as fast as `spectrum` promises, and otherwise
  /// leaves it.
  template <ChebyshevOperator A>
  KrylovResult solve(A&& a, double* b, const Spectrum& spectrum, const KrylovGoal& goal) {
    Recurrence recurrence(spectrum, b, x_.data(), next_.data());
    double due = std::min<double>(first_look(spectrum), goal.max_products);
    for (int products = 1;; ++products) {
      ChebyshevStep step = recurrence.next();
      if (products == 1 || products < due) {
        a(step);
        continue;
      }
      step.weight = goal.weight;
      step.solution = b;
      step.kept_b = kept_b_.data();
      const ChebyshevProgress progress = a(step);
      recurrence.b = kept_b_.data();

      const double b_norm = norm(progress.b);
      const double x_norm = norm(progress.iterate.solution);
      const double residual = norm(progress.iterate.residual);
      if (b_norm == 0) return {KrylovResult::converged, products};
      if (!(residual < 10 * b_norm)) return give_up(b, products);
      const double allowed = margin * goal.residual(b_norm, x_norm);
      const double needed = spectrum.reduction(products) * residual / allowed;
      if (residual <= allowed) {
        needed_before_ = std::exchange(needed_, std::min(b_norm / allowed, needed));
        return {KrylovResult::converged, products, x_norm / b_norm, b_norm, x_norm};
      }

      due = std::max(products + 1.0, spectrum.products(needed));
      if (due > std::min<double>(2 * spectrum.products(b_norm / allowed) + 2, goal.max_products))
        return give_up(b, products);
    }
  }

 private:
  /// The steps in turn. The first iterate is b over the centre, and is never stored.
  class Recurrence {
   public:
    const double* b;

    Recurrence(const Spectrum& spectrum, const double* given, double* first, double* second)
        : b(given),
          spectrum_(spectrum),
          ratio_(spectrum.radius() / spectrum.centre()),
          x_(second),
          next_(first) {}

    ChebyshevStep next() {
      const double centre = spectrum_.centre();
      const double last = std::exchange(ratio_, 1 / (2 * centre / spectrum_.radius() - ratio_));
      const double momentum = last * ratio_;
      const double gain = 2 * ratio_ / spectrum_.radius();
      ChebyshevStep step{1 + momentum, -momentum, gain, x_, next_, b, next_};
      if (taken_ == 0) step = {(1 + momentum - gain) / centre + gain, 0, gain / centre, b, b, b, next_};
      if (taken_ == 1) step = {1 + momentum, -momentum / centre, gain, x_, b, b, next_};
      ++taken_;
      std::swap(x_, next_);
      return step;
    }

   private:
    Spectrum spectrum_;
    double ratio_;  // of one Chebyshev polynomial to the next, at zero
    double* x_;
    double* next_;
    int taken_ = 0;
  };

  /// A look at the residual costs a few products, so the first is where the last solve would have ended. If
  /// solves differ, as those of one step may, it is where the easier one would.
  double first_look(const Spectrum& spectrum) const {
    const double last = spectrum.products(needed_);
    const double before = spectrum.products(needed_before_);
    return last > 1.5 * before + 1 ? before : last;
  }

  double norm(const Magnitude& magnitude) const { return magnitude.norm(space_.global_size()); }

  KrylovResult give_up(double* b, int products) {
    space_.for_each(pass::Copy<double>{kept_b_.data(), b});
    return {KrylovResult::stalled, products};
  }

  S space_;
  ArrayOf<S, double> x_;
  ArrayOf<S, double> next_;
  ArrayOf<S, double> kept_b_;
  double needed_ = 1;  // the reduction that would just have sufficed for the last solve
  double needed_before_ = 1;
};

}  // namespace taut
