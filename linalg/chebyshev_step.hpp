// One step of Chebyshev's iteration, taken in the pass that computes its product.
#pragma once

#include <taut/linalg/krylov.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// next = of_x x + of_previous previous + gain (b - A x). `next` may be `previous`.
struct ChebyshevStep {
  double of_x;
  double of_previous;
  double gain;
  const double* x;
  const double* previous;
  const double* b;
  double* next;

  /// With `weight` set, the step is measured. In case x is good enough it goes to `solution`, and since that
  /// may be b, b goes to `kept_b`.
  const double* weight = nullptr;
  double* solution = nullptr;
  double* kept_b = nullptr;
};

/// The magnitudes of b - A x and x, and of b.
struct ChebyshevProgress {
  Progress iterate;
  Magnitude b;

  TAUT_FN static ChebyshevProgress merge(const ChebyshevProgress& x, const ChebyshevProgress& y) {
    return {Progress::merge(x.iterate, y.iterate), Magnitude::merge(x.b, y.b)};
  }
};

/// The pass of a step whose product has `component(i)`.
template <class F, bool measured>
struct Stepped {
  static constexpr bool elementwise = Elementwise<F>;
  F component;
  ChebyshevStep step;

  TAUT_INLINE auto operator()(int i) const {
    // These are asked for first, so that on a GPU they arrive while the component is computed.
    const double b = step.b[i];
    const double x = step.x[i];
    const double previous = step.previous[i];
    [[maybe_unused]] const double weight = measured ? step.weight[i] : 0;
    const double residual = b - component(i);
    step.next[i] = step.of_x * x + step.of_previous * previous + step.gain * residual;
    if constexpr (measured) {
      step.kept_b[i] = b;
      step.solution[i] = x;
      return ChebyshevProgress{{Magnitude::of(residual * weight), Magnitude::of(x * weight)},
                               Magnitude::of(b * weight)};
    }
  }
};

template <Space S, class F>
ChebyshevProgress take_step(const S& space, const F& component, const ChebyshevStep& step) {
  if (step.weight != nullptr)
    return space.reduce(ChebyshevProgress{}, Merge{}, Stepped<F, true>{component, step});
  space.for_each(Stepped<F, false>{component, step});
  return {};
}

}  // namespace taut
TAUT_SHARED_END
