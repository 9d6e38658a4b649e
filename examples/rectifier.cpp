// A circuit as a DAE. Mains at 10 V feeds a capacitor and its load through a resistor and a diode. The node
// between those two has no capacitance, so its equation is algebraic.
#include <cstdio>
#include <numbers>
#include <taut/taut.hpp>

struct Rectifier {
  static constexpr int size = 2;  // the voltages before and after the diode

  // The current into each node ...
  TAUT_FN void rhs(auto t, auto u, auto /*p*/, auto current) const {
    const auto source = 10 * cos(100 * std::numbers::pi * t);
    const auto diode = 1e-12 * expm1((u[0] - u[1]) / 0.026);
    current[0] = (source - u[0]) / 10 - diode;
    current[1] = diode - u[1] / 1000;
  }
  // ... equals its capacitance times the slope of its voltage.
  TAUT_FN void mass(auto /*t*/, auto slope, auto /*p*/, auto current) const {
    current[0] = 0;
    current[1] = 100e-6 * slope[1];
  }
};

int main() {
  const taut::Problem problem(Rectifier{}, {0.0, 0.0}, {0.0, 0.1});  // u[0] is only a guess
  const auto s = taut::solve(problem, taut::bdf, {.atol = 1e-6, .save_at = {0, 0.1}});
  for (std::size_t k = 0; k < s.t.size(); ++k)
    std::printf("%g s: %.3f V, %.3f V\n", s.t[k], s.y(k, 0), s.y(k, 1));
}

// Output:
// 0 s: 0.716 V, 0.000 V
// 0.1 s: 9.369 V, 8.723 V
