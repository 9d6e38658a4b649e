#include "../solver/ways.hpp"
#include "models.hpp"

#include <taut/problems/gradients.hpp>

#include <random>

namespace gradients {
namespace {

using taut::Method;
using taut::Problem;

const std::vector<Method> implicit = {Method::automatic, Method::bdf, Method::esdirk4, Method::rodas5p,
                                      Method::radau5};
const std::vector<Method> every = {Method::automatic, Method::bdf,    Method::esdirk4,
                                   Method::rodas5p,   Method::radau5, Method::tsit5};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH(method, methods)     \
  for (const Method method : methods) \
    if (CAPTURE(std::string(name(method))); true)
// NOLINTEND(bugprone-macro-parentheses)

TEST_CASE("H22: an event's time moves with the parameters") {
  const Problem problem(Reset{}, {1.0}, {0.0, 1.0}, {1.0, 0.5, 1.0});
  const double y = 2 / std::numbers::e;
  FOR_EACH(method, every) {
    const auto s = sensitivities(problem, method, {.save_at = {0.5, 1.0}, .by = {.initial = {0}}});
    REQUIRE(s.events.size() == 1);
    CHECK(close(s.y(1, 0), y));
    CHECK(close(s.dy_dp(0, 0, 1), 0));
    CHECK(close(s.dy_dp(1, 0, 0), -y));
    CHECK(close(s.dy_dp(1, 0, 1), -2 * y));
    CHECK(close(s.dy_dp(1, 0, 2), y));
    CHECK(close(s.dy_dy0(1, 0, 0), y));
    CHECK(close(s.dout_dp(1, 0, 1), -2 * y));
    CHECK(close(s.dt_dp(0, 0), -std::numbers::ln2));
    CHECK(close(s.dt_dp(0, 1), -2));
    CHECK(close(s.dt_dy0(0, 0), 1));
  }
}

TEST_CASE("the row at which an event stops the solve moves with the event") {
  const auto s = sensitivities(Problem(Reset{true}, {1.0}, {0.0, 1.0}, {1.0, 0.5, 1.0}), {.save_at = {1.0}});
  REQUIRE(s.t.size() == 1);
  CHECK(close(s.dy_dp(0, 0, 0), 0));
  CHECK(close(s.dy_dp(0, 0, 1), 1));
  CHECK(close(s.dout_dp(0, 0, 1), -2 + 1));
}

TEST_CASE("backwards across an event") {
  const auto s = sensitivities(Problem(Reset{}, {1.0}, {0.0, -1.0}, {-1.0, 0.5, 1.0}), {.save_at = {-1.0}});
  CHECK(close(s.dy_dp(0, 0, 1), -4 / std::numbers::e));
  CHECK(close(s.dt_dp(0, 1), 2));
}

/// Several kinds of event, chosen by `kind`. y[3] is algebraic, and y[2] follows y[0] closely.
struct Eventful {
  enum Kind { switches_f, switches_p, simultaneous, chained, on_stiff, on_algebraic, on_time };
  static constexpr int size = 4;
  static constexpr int events = 2;
  Kind kind;

  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = kind == switches_f && y[0] > p[0] ? 3 * p[2] : p[2];
    dy[1] = 1;
    dy[2] = 1e9 * (y[0] * y[0] - y[2]);
    dy[3] = y[3] - exp(y[0]);
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto /*p*/, auto out) const {
    for (int i = 0; i < size; ++i) out[i] = i < 3 ? v[i] : 0;
  }
  TAUT_FN void event(auto t, auto y, auto p, auto g) const {
    g[0] = (kind == on_stiff       ? sqrt(fabs(y[2]))
            : kind == on_algebraic ? log(y[3])
            : kind == on_time      ? t
                                   : y[0]) -
           p[0];
    g[1] = kind == simultaneous ? y[1] - p[1] : kind == chained ? y[1] - 5 : 1;
  }
  TAUT_FN int direction(int /*k*/) const { return 1; }
  TAUT_FN taut::Action on_event(int k, auto t, auto y, auto p) const {
    if (kind == switches_p) {
      p[2] *= 3;
    } else if (kind == chained) {
      y[1 - k] = k == 0 ? 6 : t * t - 1;
    } else if (kind != switches_f) {
      y[k] = 0;
    }
    return taut::resume;
  }
};

TEST_CASE("each kind of event") {
  struct Case {
    Eventful::Kind kind;
    double slopes[2][3];  // of y[0] and y[1] at t = 1.5. Each event is at t = p0 / p2, or else at p0 or p1.
  };
  const Case cases[] = {{Eventful::switches_f, {{-2, 0, 4.5}, {}}},
                        {Eventful::switches_p, {{-2, 0, 4.5}, {}}},
                        {Eventful::simultaneous, {{-1, 0, 1.5}, {0, -1, 0}}},
                        {Eventful::chained, {{1, 0, -0.5}, {-1, 0, 1}}},
                        {Eventful::on_stiff, {{-1, 0, 1.5}, {}}},
                        {Eventful::on_algebraic, {{-1, 0, 1.5}, {}}},
                        {Eventful::on_time, {{-1, 0, 0.5}, {}}}};
  for (const auto& [kind, slopes] : cases) {
    const int number = kind;
    CAPTURE(number);
    const Problem problem(Eventful{kind}, {0.0, 0.0, 0.0, 1.0}, {0.0, 1.5}, {1.0, 1.0, 1.0});
    FOR_EACH(method, implicit) {
      const auto s = sensitivities(problem, method, {.rtol = 1e-7, .save_at = {1.5}});
      for (int j = 0; j < 3; ++j) {
        CAPTURE(j);
        CHECK(close(s.dy_dp(0, 0, j), slopes[0][j]));
        CHECK(close(s.dy_dp(0, 1, j), slopes[1][j]));
        CHECK(close(s.dy_dp(0, 2, j), 2 * s.y(0, 0) * slopes[0][j]));
        CHECK(close(s.dy_dp(0, 3, j), s.y(0, 3) * slopes[0][j]));
      }
    }
  }
}

TEST_CASE("H23: a derivative that the state does not show, whatever the parameter's size") {
  for (const double p : {0.0, 1e-12, 1e-4, 1e7}) {
    CAPTURE(p);
    FOR_EACH(method, every) {
      const auto s = sensitivities(Problem(Forced{}, {0.0}, {0.0, 3.0}, {p}), method, {.save_at = {3.0}});
      CHECK(close(s.dy_dp(0, 0, 0), forced_slope));
    }
  }
}

TEST_CASE("H23: through a constraint and a mass matrix") {
  FOR_EACH(method, implicit) {
    const auto s = sensitivities(Problem(Constrained{}, {1.0, 0.0}, {0.0, 1.0}, {2.0, 0.0}), method,
                                 {.save_at = {0.0, 0.4, 1.0}, .by = {.initial = taut::Selection::all()}});
    for (std::size_t k = 0; k < 3; ++k) {
      const double t = s.t[k];
      const double x = std::exp(-2 * t);
      CHECK(close(s.dy_dp(k, 1, 0), (1 - 2 * t) * x));
      CHECK(close(s.dy_dp(k, 0, 1), 2 * t * x));
      CHECK(close(s.dy_dy0(k, 1, 0), 2 * x));
      CHECK(close(s.dy_dy0(k, 1, 1), 0));
    }
  }
}

TEST_CASE("a residual, from a poor guess") {
  FOR_EACH(method, ways::newton_methods) {
    const auto s = sensitivities(Problem(Residual{}, {1.0, 5.0}, {0.0, 1.0}, {2.0, 1.0}), method,
                                 {.rtol = 1e-7, .save_at = {0.0, 1.0}});
    // x = (1 + q t)^(-p / q)
    CHECK(close(s.dy_dp(0, 1, 0), 1));
    CHECK(close(s.dy_dp(1, 0, 0), -std::numbers::ln2 / 4));
    CHECK(close(s.dy_dp(1, 0, 1), (2 * std::numbers::ln2 - 1) / 4));
  }
}

TEST_CASE("H25: doses, a start that depends on p, and an integral") {
  const Problem problem(Dosed{}, {0.0}, {0.0, 2.0}, {2.0, 1.0, 1.0});
  const double left = std::exp(-2) + 2 / std::numbers::e;
  FOR_EACH(method, every) {
    const auto s = sensitivities(problem, method, {.save_at = {0.0, 1.0, 2.0}, .jumps = {0, 1, 1}});
    for (std::size_t k = 0; k < 3; ++k) CHECK(close(s.dy_dp(k, 0, 0), 1));
    CHECK(close(s.y(2, 0), 2 + left));
    CHECK(close(s.dy_dp(2, 0, 2), left));
    // What has been cleared is what went in, less what is left.
    CHECK(close(s.integral(2, 0), 4 + 3 - left));
    CHECK(close(s.dintegral_dp(2, 0, 0), 2));
    CHECK(close(s.dintegral_dp(2, 0, 1), 2 * left - 2 / std::numbers::e));
    CHECK(close(s.dintegral_dp(2, 0, 2), 3 - left));
    CHECK(close(integrals(problem, method, {.save_at = {2.0}, .jumps = {0, 1, 1}}).integral(0, 0), 7 - left));
  }
}

struct Root {
  static constexpr int size = 2;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = 1;
    dy[1] = pow(y[0], p[0]);
  }
};

TEST_CASE("H10: an infinite derivative at the start") {
  FOR_EACH(method, every) {
    const auto s = sensitivities(Problem(Root{}, {0.0, 0.0}, {0.0, 1.0}, {0.5}), method, {.save_at = {1.0}});
    CHECK(close(s.dy_dp(0, 1, 0), -4.0 / 9));
  }
}

TEST_CASE("roberts_sens meets its reference values") {
  auto problem = taut::problems::robertson().problem;
  taut::Options options{.rtol = 1e-7, .atol = {1e-15, 1e-20, 1e-15}};
  for (const auto& row : taut::problems::roberts_sens) options.save_at.push_back(row.t);
  problem.t1 = options.save_at.back();
  FOR_EACH(method, implicit) {
    const auto s = sensitivities(problem, method, options);
    for (std::size_t k = 0; k < s.t.size(); ++k) {
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
          const double exact = taut::problems::roberts_sens[k].dy_dp[i][j];
          CHECK(std::abs(s.dy_dp(k, i, j) - exact) <=
                1e-5 * std::abs(exact) + 100 * options.atol[i] / problem.p[j]);
        }
      }
    }
  }
}

TEST_CASE("a large model agrees with differences, under each linear solver") {
  using enum taut::LinearSolver;
  const auto problem = rod(60);
  std::mt19937 random(7);
  const int cell = static_cast<int>(random() % 60);
  const auto middle = [](const Problem<Rod>& moved) {
    return solve(moved, {.rtol = 1e-11, .atol = 1e-13, .save_at = {1.0}}).y(0, 30);
  };
  const double by_cell = differenced(problem, [&](auto& own) -> double& { return own.p[cell]; }, middle);
  const double by_diffusion = differenced(problem, [](auto& own) -> double& { return own.p[60]; }, middle);
  const double by_start = differenced(problem, [](auto& own) -> double& { return own.y0[20]; }, middle);
  for (const auto solver : {automatic, dense, sparse, gmres, bicgstab, chebyshev}) {
    CAPTURE(static_cast<int>(solver));
    const auto s = sensitivities(
        problem,
        {.save_at = {1.0}, .linear = {.solver = solver}, .by = {.parameters = {60, cell}, .initial = {20}}});
    CHECK(close(s.dy_dp(0, 30, cell), by_cell));
    CHECK(close(s.dy_dp(0, 30, 60), by_diffusion));
    CHECK(close(s.dy_dy0(0, 30, 20), by_start));
  }
}

TEST_CASE("options act on the state as they do in a plain solve") {
  const Problem problem(Reset{}, {1.0}, {0.0, 1.0}, {1.0, 0.5, 1.0});
  int rows = 0;
  const auto count = [&](const taut::Row& row) {
    rows += row.y.size() == 1 && row.out.size() == 1 ? 1 : 1000;
    return taut::resume;
  };
  const auto s = sensitivities(problem, {.dense = true, .observer = count});
  CHECK(std::cmp_equal(rows, s.t.size()));
  CHECK(s.at(0.5).size() == 1);
  CHECK(close(s.at(0.5)[0], std::exp(-0.5)));
  for (const auto keep : {taut::Keep::outputs, taut::Keep::last_row}) {
    const auto kept = sensitivities(problem, {.keep = keep});
    CHECK(close(kept.dout_dp(kept.t.size() - 1, 0, 2), 2 / std::numbers::e));
  }
}

TEST_CASE("what cannot be differentiated, or was not, is named") {
  const Problem problem(Forced{}, {0.0}, {0.0, 3.0}, {1.0});
  CHECK(ways::refuses([&] { sensitivities(problem, {.by = {.parameters = {1}}}); }, "by.parameters lists 1"));
  CHECK(ways::refuses([&] { sensitivities(problem).dy_dy0(0, 0, 0); }, "Options::by.initial"));
  CHECK(ways::refuses([&] { integrals(problem).dy_dp(0, 0, 0); }, "Options::by.parameters"));
  CHECK(ways::refuses([&] { sensitivities(problem).dy_dp(0, 1, 0); }, "out of range"));
  CHECK(ways::refuses([&] { sensitivities(problem).integral(0, 0); }, "out of range"));
  CHECK(ways::refuses([] { sensitivities(rod(100'000)); }, "taut::gradient"));
  try {
    sensitivities(Problem(Reset{}, {1.0}, {0.0, 1.0}, {-1e4, 0.5, 1.0}));
    FAIL("y overflows");
  } catch (const taut::SolveError& error) {
    CHECK(error.partial().components() == 1);
  }
}

}  // namespace
}  // namespace gradients
