// Robertson's kinetics, whose rates lie nine decades apart. No Jacobian is given and no method named.
#include <cstdio>
#include <taut/taut.hpp>

struct Robertson {
  static constexpr int size = 3;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = -p[0] * y[0] + p[1] * y[1] * y[2];
    dy[2] = p[2] * y[1] * y[1];
    dy[1] = -dy[0] - dy[2];
  }
};

int main() {
  taut::Problem problem(Robertson{}, {1.0, 0.0, 0.0}, {0.0, 4e5}, {0.04, 1e4, 3e7});
  auto s = taut::solve(problem, {.rtol = 1e-6, .atol = 1e-10, .save_at = {0.4, 40.0, 4e5}});
  for (std::size_t k = 0; k < s.t.size(); ++k) std::printf("t = %g: y0 = %.4g\n", s.t[k], s.y(k, 0));
}

// Output:
// t = 0.4: y0 = 0.9852
// t = 40: y0 = 0.7158
// t = 400000: y0 = 0.004938
