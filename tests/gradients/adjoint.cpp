#include "../solver/ways.hpp"
#include "losses.hpp"

#include <taut/problems/gradients.hpp>

#include <random>

namespace gradients {
namespace {

using taut::Method;
using taut::Problem;
constexpr Method any = Method::automatic;

TEST_CASE("roberts_adjoint meets its reference values") {
  auto problem = taut::problems::robertson().problem;
  for (const auto& exact : taut::problems::roberts_adjoint) {
    problem.t1 = exact.t1;
    const auto g = gradient(problem, taut::problems::RobertsProduct{}, {.rtol = 1e-8, .atol = 1e-14});
    CHECK(g.loss == doctest::Approx(exact.loss).epsilon(1e-6));
    for (int j = 0; j < 3; ++j) {
      CHECK(g.dp[j] / exact.dp[j] == doctest::Approx(1).epsilon(1e-6));
      CHECK(g.dy0[j] / exact.dy0[j] == doctest::Approx(1).epsilon(1e-6));
    }
  }
}

TEST_CASE("H23, adjoint: a derivative that the state does not show, whatever the size of p and of the loss") {
  for (const double p : {0.0, 1e-12, 1e-4, 1e7}) {
    for (const double unit : {1e-30, 1.0, 1e30}) {
      CAPTURE(p);
      CAPTURE(unit);
      const auto loss = [unit](int /*k*/, auto /*t*/, auto y, auto /*p*/) { return unit * y[0]; };
      const auto g = gradient(Problem(Forced{}, {0.0}, {0.0, 3.0}, {p}), loss, any, {.save_at = {3.0}});
      CHECK(close(g.dp[0] / unit, forced_slope));
      CHECK(close(g.dy0[0] / unit, std::exp(-3)));
    }
  }
}

TEST_CASE("H23, adjoint: an algebraic component is observed") {
  const Problem problem(Constrained{}, {1.0, 0.0}, {0.0, 1.0}, {2.0, 0.0});
  for (const double rtol : {1e-4, 1e-7, 1e-10}) {
    for (const double t : {0.0, 0.4, 1.0}) {
      CAPTURE(rtol);
      CAPTURE(t);
      const auto g = gradient(problem, component(1), any, {.rtol = rtol, .atol = rtol / 1e4, .save_at = {t}});
      const double z = 2 * std::exp(-2 * t);
      check_same(g, {z, {(1 - 2 * t) * z / 2, 2 * t * z}, {z, 0}}, rtol);
    }
  }
}

/// The mass matrix is singular, and its null space turns with t and with p.
struct Turning {
  static constexpr int size = 2;
  TAUT_FN void rhs(auto t, auto y, auto p, auto dy) const {
    dy[0] = -p[0] * y[0] + sin(t);
    dy[1] = (0.5 + 0.2 * t) * dy[0] + y[1] - p[2] * y[0] - 1;
  }
  TAUT_FN void mass(auto t, auto v, auto p, auto out) const {
    out[0] = v[0] + p[1] * (1 + t) * v[1];
    out[1] = (0.5 + 0.2 * t) * out[0];
  }
  TAUT_FN void on_jump(int /*k*/, auto /*t*/, auto y, auto p) const {
    y[0] += p[2] * y[1];
    p[1] *= p[0];
  }
};

/// Nonlinear in y'.
struct Dragged {
  static constexpr int size = 2;
  TAUT_FN void residual(auto /*t*/, auto y, auto yp, auto p, auto out) const {
    out[0] = (1 + y[0] * y[0]) * yp[0] + p[0] * yp[0] * yp[0] * yp[0] + y[1];
    out[1] = y[1] - p[1] * y[0];
  }
};

TEST_CASE("forward and adjoint agree on each form of DAE") {
  const taut::Options observed{.save_at = {0.0, 0.3, 0.5, 1.0}};
  const taut::Options dosed{.save_at = {0.0, 0.3, 0.5, 1.0}, .jumps = {0.0, 0.5, 0.7, 0.7, 1.0}};
  SUBCASE("mass") { check_modes_agree(Problem(Constrained{}, {1.0, 0.0}, {0.0, 1.0}, {2.0, 0.5}), dosed); }
  SUBCASE("turning") {
    check_modes_agree(Problem(Turning{}, {1.0, 0.0}, {0.0, 1.0}, {1.1, 0.2, 0.5}), dosed);
  }
  SUBCASE("residual") {
    check_modes_agree(Problem(Residual{}, {1.0, 5.0}, {0.0, 1.0}, {2.0, 1.0}), observed);
  }
  SUBCASE("nonlinear") {
    check_modes_agree(Problem(Dragged{}, {1.0, 0.0}, {0.0, 1.0}, {0.3, 2.0}), observed);
  }
}

TEST_CASE("H25, adjoint: doses, and a start that depends on p") {
  const Problem problem(Dosed{}, {0.0}, {0.0, 2.0}, {2.0, 1.0, 1.0});
  const double left = std::exp(-2) + 2 / std::numbers::e;
  for (const Method method : {Method::bdf, Method::esdirk4, Method::rodas5p, Method::radau5, Method::tsit5}) {
    CAPTURE(std::string(name(method)));
    check_same(gradient(problem, problem.model, method, {.jumps = {0, 1, 1}}),
               {7 - left, {2, 2 * left - 2 / std::numbers::e, 3 - left}, {0}}, 1e-6);
  }
}

TEST_CASE("random schedules of doses and observations, in either direction, agree with forward mode") {
  std::mt19937 random(11);
  for (int trial = 0; trial < 12; ++trial) {
    CAPTURE(trial);
    const double sign = trial % 2 == 0 ? 1 : -1;
    const auto time = [&] { return sign * 0.25 * static_cast<double>(random() % 9); };
    taut::Options options{.rtol = 1e-8, .save_at = {time(), time(), time()}};
    std::ranges::sort(options.save_at, {}, [](double t) { return std::abs(t); });
    options.jumps = {time(), time(), time(), time(), time()};
    options.knots = {time()};
    options.checkpoint_bytes = trial % 4 < 2 ? 0 : 4000;
    const Problem problem(Dosed{}, {0.0}, {0.0, 2 * sign}, {2.0, 0.7, 1.0});
    const auto g = gradient(problem, component(0), any, options);
    options.rtol = 1e-12;
    options.atol = 1e-14;
    const auto s = sensitivities(problem, options);
    taut::Gradient wanted{.dp = {0, 0, 0}, .dy0 = {0}};
    for (std::size_t k = 0; k < 3; ++k) {
      wanted.loss += s.y(k, 0);
      for (std::size_t j = 0; j < 3; ++j) wanted.dp[j] += s.dy_dp(k, 0, j);
    }
    check_same(g, wanted, 1e-8);
  }
}

/// A dose splits between two channels, far faster than doubles can tell at t = 1e6.
struct Channels {
  static constexpr int size = 2;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = -1e12 * (p[0] + p[1]) * y[0];
    dy[1] = 1e12 * p[0] * y[0];
  }
  TAUT_FN void on_jump(int /*k*/, auto /*t*/, auto y, auto /*p*/) const { y[0] += 1; }
};

TEST_CASE("a transient below the spacing of doubles still counts") {
  const auto g = gradient(Problem(Channels{}, {0.0, 0.0}, {0.0, 2e6}, {1.0, 3.0}), component(1), any,
                          {.save_at = {2e6}, .jumps = {1e6}});
  check_same(g, {0.25, {3.0 / 16, -1.0 / 16}, {0.25, 1}}, 1e-6);
}

TEST_CASE("a large model's gradient is the same under each linear solver, and in little memory") {
  using enum taut::LinearSolver;
  const auto problem = rod(40);
  taut::Options options{.rtol = 1e-8, .save_at = {0.2, 1.0}};
  const taut::Gradient wanted = forward_gradient(problem, options, taut::cpu);
  options.rtol = 1e-6;
  for (const auto solver : {dense, band, sparse, gmres, bicgstab, chebyshev}) {
    CAPTURE(static_cast<int>(solver));
    options.linear.solver = solver;
    check_same(gradient(problem, Misfit{40}, any, options), wanted, 1e-6);
  }
  options.linear = {};
  const long long once = gradient(problem, Misfit{40}, any, options).forward.steps;
  options.checkpoint_bytes = 40'000;  // 14 steps at a time
  const taut::Gradient recomputed = gradient(problem, Misfit{40}, any, options);
  check_same(recomputed, wanted, 1e-6);
  CHECK(recomputed.forward.steps > once);
  CHECK(recomputed.forward.steps < 10 * once);
}

/// Entries of the Jacobian that move with nothing, the time, a kink, and a parameter that a jump changes.
struct Chain {
  int size = 6;
  TAUT_FN auto row(int i, auto t, auto y, auto p) const {
    return p[1] * y[(i + 1) % size] - 3 * y[i] + cos(3 * t) * y[(i + 2) % size] +
           p[0] * fmax(y[(i + 3) % size], 0.5);
  }
  TAUT_FN void on_jump(int /*k*/, auto /*t*/, auto /*y*/, auto p) const { p[1] = 2 * p[1]; }
};

TEST_CASE("only the entries of the Jacobian that cannot change are kept from step to step") {
  check_modes_agree(Problem(Chain{}, {1.0, 0.9, 0.1, 2.0, 0.3, 1.2}, {0.0, 2.0}, {0.4, 0.7}),
                    {.save_at = {0.7, 2.0}, .jumps = {1.0}});
}

/// Every parameter acts on every component.
struct Layer {
  int size;
  static TAUT_FN double weight(int i, int j) { return 1 / (1.0 + (i * 7 + j * 3) % 5); }
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    for (int i = 0; i < size; ++i) {
      dy[i] = -(1 + 10 * i) * y[i];
      for (int j = 0; j < p.size(); ++j) dy[i] += weight(i, j) * p[j] * sin(y[j % size]);
    }
  }
};

struct LayerWithProduct : Layer {
  int* calls;
  double vjp_row(int j, double /*t*/, taut::View<const double> y, taut::View<const double> /*p*/,
                 taut::View<const double> v) const {
    ++*calls;
    double sum = 0;
    for (int i = 0; i < size; ++i) sum += v[i] * weight(i, j);
    return sum * std::sin(y[j % size]);
  }
};

TEST_CASE("a model's own vjp stands in for df/dp") {
  const std::vector<double> y0{1, 2, 3, 4};
  const std::vector<double> p{0.3, -0.2, 0.5, 0.1, 0.7, -0.4, 0.2};
  const taut::Options options{.save_at = {0.5, 1.0}};
  int calls = 0;
  check_same(gradient(Problem(LayerWithProduct{{4}, &calls}, y0, {0.0, 1.0}, p), Misfit{4}, any, options),
             forward_gradient(Problem(Layer{4}, y0, {0.0, 1.0}, p), options, taut::cpu), 1e-6);
  CHECK(calls > 0);
}

/// y[1] depends on y[0] and on p only while t < 1.
struct Valve {
  static constexpr int size = 2;
  TAUT_FN void rhs(auto t, auto y, auto p, auto dy) const {
    dy[0] = -y[0];
    dy[1] = 0;
    if (t < 1) dy[1] = p[0] * y[0];
  }
};

TEST_CASE("an entry that the end of the solve does not show is found") {
  const auto g = gradient(Problem(Valve{}, {1.0, 0.0}, {0.0, 2.0}, {3.0}), component(1), any,
                          {.save_at = {2.0}, .jumps = {1.0}});
  const double passed = 1 - 1 / std::numbers::e;
  check_same(g, {3 * passed, {passed}, {3 * passed, 1}}, 1e-6);
}

TEST_CASE("an interval of no length, and a model with no parameters") {
  check_same(gradient(Problem(Constrained{}, {1.0, 0.0}, {1.0, 1.0}, {2.0, 0.0}), component(1), any,
                      {.save_at = {1.0}, .jumps = {1.0}}),
             {6, {5, 0}, {6, 0}}, 1e-6);
  check_same(gradient(Problem(Layer{1}, {2.0}, {0.0, 1.0}), component(0), any, {.save_at = {1.0}}),
             {2 / std::numbers::e, {}, {1 / std::numbers::e}}, 1e-6);
}

TEST_CASE("what an adjoint cannot take is refused, and an event that never fires is no obstacle") {
  const Problem problem(Reset{}, {1.0}, {0.0, 1.0}, {1.0, 0.5, 1.0});
  const auto refuses = [&](int observed, const taut::Options& options, const char* words) {
    return ways::refuses([&] { gradient(problem, component(observed), any, options); }, words);
  };
  CHECK(refuses(0, {.save_at = {1.0}}, "event 0 fires at t = 0.693"));
  CHECK(refuses(0, {}, "Options::save_at"));
  CHECK(refuses(1, {.save_at = {1.0}}, "y[1]"));
  CHECK(refuses(0, {.save_at = {1.0}, .steady_time = 1}, "steady_time"));
  CHECK(refuses(0, {.save_at = {1.0}, .checkpoint_bytes = 100}, "checkpoint_bytes is 100"));
  const auto slow = [&](double rate) {
    return gradient(Problem(Reset{}, {1.0}, {0.0, 1.0}, {rate, 0.5, 1.0}), component(0), any,
                    {.save_at = {1.0}});
  };
  CHECK(close(slow(0.1).dp[0], -std::exp(-0.1)));
  CHECK_THROWS_AS(slow(-1e4), taut::SolveError);
}

}  // namespace
}  // namespace gradients
