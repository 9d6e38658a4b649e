// Measured data, an output and a cut-off: a cell of 2 Ah is drained until its voltage falls to 3.2 V.
#include <cstdio>
#include <taut/taut.hpp>

struct Cell {
  static constexpr int size = 2;  // the state of charge, and the voltage over an RC pair
  static constexpr int events = 1;
  static constexpr int outputs = 1;
  taut::Curve open_circuit;

  TAUT_FN auto voltage(auto y, auto current) const { return open_circuit(y[0]) - y[1] - 0.05 * current; }

  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = -p[0] / (2 * 3600);
    dy[1] = (p[0] - y[1] / 0.02) / 1500;
  }
  TAUT_FN void output(auto /*t*/, auto y, auto p, auto out) const { out[0] = voltage(y, p[0]); }
  // With no on_event, the solve stops here.
  TAUT_FN void event(auto /*t*/, auto y, auto p, auto g) const { g[0] = voltage(y, p[0]) - 3.2; }
};

int main() {
  const Cell cell{taut::Curve({0, 0.1, 0.5, 0.9, 1}, {3.0, 3.5, 3.7, 4.0, 4.2}, taut::Curve::linear)};
  const double amperes = 2;
  const taut::Problem problem(cell, {1.0, 0.0}, {0.0, 7200.0}, {amperes});
  const auto s = taut::solve(problem, taut::rodas5p, {.save_at = {30, 1800, 7200}});
  for (std::size_t k = 0; k < s.t.size(); ++k) std::printf("%.1f s: %.3f V\n", s.t[k], s.out(k, 0));
}

// Output:
// 30.0 s: 4.058 V
// 1800.0 s: 3.560 V
// 3355.2 s: 3.200 V
