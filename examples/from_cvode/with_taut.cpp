// The program of with_cvode.cpp, with taut.
#include <cstdio>
#include <taut/taut.hpp>

struct VanDerPol {
  static constexpr int size = 2;
  static constexpr int events = 1;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = y[1];
    dy[1] = p[0] * (1 - y[0] * y[0]) * y[1] - y[0];
  }
  TAUT_FN void event(auto /*t*/, auto y, auto /*p*/, auto g) const { g[0] = y[0]; }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto /*y*/, auto /*p*/) const { return taut::resume; }
};

int main() {
  const taut::Problem problem(VanDerPol{}, {2.0, 0.0}, {0.0, 2000.0}, {1000.0});
  const auto s = taut::solve(problem, taut::bdf, {.rtol = 1e-8, .atol = 1e-10, .save_at = {2000}});
  for (const taut::Event& root : s.events) std::printf("root at t = %.1f\n", root.t);
  std::printf("y0 = %.4f at the end\n", s.y(0, 0));
}

// Output:
// root at t = 807.1
// root at t = 1614.3
// y0 = 1.7062 at the end
