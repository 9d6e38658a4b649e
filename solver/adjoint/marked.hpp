// A scalar that knows whether it depends on the time or the state. As the slope of a dual number, it tells
// whether an entry of a Jacobian does.
#pragma once

#include <taut/solver/model/dual.hpp>
#include <taut/solver/newton/tracer.hpp>

namespace taut::ad {

struct Marked {
  using active_scalar = double;

  double real = 0;
  bool moves = false;

  constexpr Marked() = default;
  template <Number U>
  TAUT_FN Marked(U constant) : real(static_cast<double>(constant)) {}
  TAUT_FN Marked(double x, bool moving) : real(x), moves(moving) {}

  /// What follows a branch may depend on anything, so a look is noted as a tracer's is.
  TAUT_FN double primal() const { return Tracer(real).primal(); }

  template <class Value, class Slope>
  TAUT_FN static Marked chain(Marked x, Value value_of, Slope /*unused*/) {
    return {value_of(x.real), x.moves};
  }

  template <class Value, class ByA, class ByB>
  TAUT_FN static Marked chain(Marked a, Marked b, Value value_of, ByA /*unused*/, ByB /*unused*/) {
    return {value_of(a.real, b.real), a.moves || b.moves};
  }
};

/// Shows a point that is differentiated by `column`. It moves, but for `fixed` components from `first_fixed`.
struct MarkedPoint {
  using value_type = Dual<Marked>;
  const double* point;
  int column;
  int first_fixed;
  int fixed;
  int count;
  // NOLINTNEXTLINE(readability-const-return-type): lets a model write `auto& x = y[0]`
  TAUT_FN const value_type operator[](std::ptrdiff_t i) const {
    return {{point[i], i < first_fixed || i >= first_fixed + fixed}, i == column ? 1 : 0, i == column};
  }
  TAUT_FN int size() const { return count; }
};

}  // namespace taut::ad
