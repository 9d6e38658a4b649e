// An event that changes the state: a ball loses a fifth of its speed at each bounce, until it is too slow.
#include <cstdio>
#include <taut/taut.hpp>

struct Ball {
  static constexpr int size = 2;  // height and velocity
  static constexpr int events = 1;

  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    dy[0] = y[1];
    dy[1] = -10;
  }
  TAUT_FN void event(auto /*t*/, auto y, auto /*p*/, auto g) const { g[0] = y[0]; }
  TAUT_FN int direction(int /*k*/) const { return -1; }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto y, auto /*p*/) const {
    y[1] *= -0.8;
    return y[1] > 5 ? taut::resume : taut::stop;
  }
};

int main() {
  const taut::Problem problem(Ball{}, {5.0, 0.0}, {0.0, 100.0});
  const auto s = taut::solve(problem, taut::tsit5);  // Nothing here is stiff.
  for (const taut::Event& bounce : s.events)
    std::printf("lands at %.4f s, at %.3f m/s\n", bounce.t, -bounce.y[1]);
}

// Output:
// lands at 1.0000 s, at 10.000 m/s
// lands at 2.6000 s, at 8.000 m/s
// lands at 3.8800 s, at 6.400 m/s
// lands at 4.9040 s, at 5.120 m/s
