// Jumps at known times: a drug is taken every 12 hours, with a double dose at first.
#include <cstdio>
#include <taut/taut.hpp>

struct Patient {
  static constexpr int size = 2;  // mg in the gut and in the blood
  taut::Table<double> doses;

  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = -p[0] * y[0];
    dy[1] = p[0] * y[0] - p[1] * y[1];
  }
  TAUT_FN void on_jump(int k, auto /*t*/, auto y, auto /*p*/) const { y[0] += doses[k]; }
};

int main() {
  const double absorption = 1.5;  // per hour
  const double elimination = 0.1;
  const taut::Problem problem(Patient{{200, 100, 100, 100}}, {0.0, 0.0}, {0.0, 48.0},
                              {absorption, elimination});
  const auto s = taut::solve(problem, taut::rodas5p, {.save_at = {2, 12, 38, 48}, .jumps = {0, 12, 24, 36}});
  for (std::size_t k = 0; k < s.t.size(); ++k) std::printf("%g h: %.2f mg in the blood\n", s.t[k], s.y(k, 1));
}

// Output:
// 2 h: 164.77 mg in the blood
// 12 h: 64.54 mg in the blood
// 38 h: 121.56 mg in the blood
// 48 h: 46.68 mg in the blood
