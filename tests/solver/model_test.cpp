// The forms that a model may take.
#include <solver/ways.hpp>

#include <random>

using ways::last;
using ways::refuses;

namespace {

struct Chain {
  int size;
  int scratch = size;
  int outputs = 2;
  taut::Table<double> rates;

  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy, auto flux) const {
    for (int i = 0; i < size; ++i) flux[i] = rates[i] * y[i];
    for (int i = 0; i < size; ++i) dy[i] = (i > 0 ? flux[i - 1] : 0) - flux[i];
  }
  TAUT_FN void output(auto t, auto y, auto /*p*/, auto out) const {
    out[0] = 2 * t;
    out[1] = y[1];
  }
};

struct OwnJacobian {
  static constexpr int size = 2;
  int* calls;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    dy[0] = -y[0];
    dy[1] = 1e6 * (y[0] - y[1]);
  }
  TAUT_FN void jacobian(auto /*t*/, auto /*y*/, auto /*p*/, auto matrix) const {
    ++*calls;
    matrix(0, 0) = -1;
    matrix(1, 0) = 1e6;
    matrix(1, 1) -= 1e6;
  }
};

enum class Switch { on_time, on_state, by_fmax, by_member };

/// Pairs that couple stiffly after t = 1. The last component is the time.
template <Switch kind>
struct Hidden {
  static constexpr int size = 11;
  int partner = 0;  // traced as 0, and run as 9
  TAUT_FN auto row(int i, auto t, auto y, auto /*p*/) const -> taut::Scalar<decltype(y)> {
    if (i == 10) return 1;
    const auto pull = 1e6 * (y[kind == Switch::by_member ? (partner > 0 ? partner - i : i) : 9 - i] - y[i]);
    if (kind == Switch::on_time) return -y[i] + (t > 1 ? (t - 1) * pull : 0);
    if (kind == Switch::on_state) return -y[i] + (y[10] > 1 ? (t - 1) * pull : 0);
    return -y[i] + fmax(t - 1, 0) * pull;
  }
};

template <Switch kind>
void check_hidden(taut::LinearSolver expected) {
  std::vector<double> y0(11);
  for (int i = 0; i < 10; ++i) y0[i] = i / 9.0;
  const taut::Problem problem(Hidden<kind>{9}, y0, {0, 2});
  const auto s = taut::solve(problem, taut::bdf);
  CHECK(last(s, 3) == doctest::Approx(std::exp(-2.0) / 2).epsilon(1e-5));
  CHECK(s.stats.steps <
        1.2 * taut::solve(problem, taut::bdf, {.linear = {taut::LinearSolver::dense}}).stats.steps);
  CHECK(s.stats.linear_solver == expected);
}

}  // namespace

TEST_CASE("tables, scratch space and outputs serve a model of run-time size") {
  const taut::Problem problem(Chain{.size = 3, .rates = {1, 1, 0}}, {1, 0, 0}, {0, 2});
  FOR_EACH_WAY(way, problem) {
    const auto s = way.solve({.save_at = {1, 2}});
    CHECK(s.out(1, 0) == 4);
    CHECK(s.out(1, 1) == s.y(1, 1));
    CHECK(way.right(s.y(1, 1), 2 * std::exp(-2.0)));
  }
  const auto lean = taut::solve(problem, {.save_at = {2}, .keep = taut::Keep::outputs});
  CHECK(lean.out(0, 1) == doctest::Approx(2 * std::exp(-2.0)).epsilon(1e-5));
  CHECK(refuses([&] { lean.y(0, 0); }, "Options::keep"));
  CHECK(refuses([&] { lean.out(1, 0); }, "out of range"));
}

TEST_CASE("a model's own Jacobian is used") {
  int calls = 0;
  FOR_EACH_WAY(way, taut::Problem(OwnJacobian{&calls}, {1, 0}, {0, 1})) {
    calls = 0;
    const auto s = way.solve({});
    CHECK(calls >= s.stats.jacobians);
    CHECK(s.stats.jacobians > 0);
    CHECK(way.right(last(s, 1), std::exp(-1.0)));
  }
}

TEST_CASE("a pattern that the start or the type hides is still solved with its whole Jacobian") {
  check_hidden<Switch::on_time>(taut::LinearSolver::unrolled);
  check_hidden<Switch::on_state>(taut::LinearSolver::unrolled);
  check_hidden<Switch::by_fmax>(taut::LinearSolver::unrolled);
  check_hidden<Switch::by_member>(taut::LinearSolver::dense);
  static_assert(taut::elimination::PlannedFor<Hidden<Switch::by_fmax>>::plan.operations == 5);
  static_assert(!taut::elimination::Traceable<Hidden<Switch::on_state>>);
}

TEST_CASE("a model's mistakes are named") {
  const auto solve = [](auto f) { return [=] { taut::solve(taut::Problem(f, {1, 1}, {0, 1})); }; };
  CHECK(refuses(solve([](auto /*t*/, auto y, auto /*p*/, auto dy) { dy[0] = y[1]; }),
                "component 1 of its result unassigned"));
  CHECK(refuses(solve([](auto /*t*/, auto y, auto /*p*/, auto dy) { dy[0] = dy[1] = y[2]; }), "uses y[2]"));
}

TEST_CASE("each function's derivative agrees with a difference") {
  const auto all = [](auto x, auto y) {
    using std::vector;
    return vector{
        sqrt(x),     cbrt(x),    exp(x),     exp2(x),       expm1(x),        log(x),          log2(x),
        log10(x),    log1p(x),   sin(x),     cos(x),        tan(x),          asin(x),         acos(x),
        atan(x),     sinh(x),    cosh(x),    tanh(x),       asinh(x),        acosh(1 + x),    atanh(x),
        erf(x),      erfc(x),    lgamma(x),  tgamma(x - 1), fabs(-x),        abs(x),          floor(x),
        pow(x, y),   pow(x, 3),  pow(2, y),  hypot(x, y),   hypot(x, 1, y),  atan2(x, y),     fmax(x, y),
        fmin(x, y),  fmax(x, 0), fdim(y, x), fmod(y, x),    remainder(y, x), copysign(x, -y), fma(x, y, 2),
        ldexp(x, 3), x / y,      2 / x,      1 - x * y,     std::exp(x),     x < y ? x : 2.0};
  };
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::uniform_real_distribution<double> uniform(0.1, 0.9);
  using Dual = taut::ad::Dual<double>;
  for (int trial = 0; trial < 20; ++trial) {
    const double x = uniform(random);
    const double y = 1 + uniform(random);
    constexpr double step = 1e-6;
    const auto exact = all(Dual(x, 1), Dual(y, -0.5));
    const auto ahead = all(x + step, y - 0.5 * step);
    const auto behind = all(x - step, y + 0.5 * step);
    const auto second = all(taut::ad::Dual<Dual>({x, 1}, 1.0), taut::ad::Dual<Dual>({y, -0.5}, -0.5));
    const auto slope_ahead = all(Dual(x + step, 1), Dual(y - 0.5 * step, -0.5));
    for (std::size_t k = 0; k < exact.size(); ++k) {
      CAPTURE(k);
      CHECK(exact[k].real == doctest::Approx(all(x, y)[k]).epsilon(1e-14));
      CHECK(exact[k].slope == doctest::Approx((ahead[k] - behind[k]) / (2 * step)).epsilon(1e-7));
      CHECK(second[k].slope.slope ==
            doctest::Approx((slope_ahead[k].slope - exact[k].slope) / step).epsilon(1e-3));
    }
  }
}

TEST_CASE("std::max, min and clamp take a literal beside a model's scalar") {
  const taut::ad::Dual<double> x(2, 3);
  CHECK((std::max(x, 1.0).slope == 3 && std::max(5.0, x).real == 5 && std::max(5.0, x).slope == 0));
  CHECK((std::min(x, 1.0).real == 1 && std::min(5.0, x).slope == 3));
  CHECK((std::clamp(x, 0.0, 1.0).real == 1 && std::clamp(x, 0.0, 4.0).slope == 3));
}

TEST_CASE("curves pass through their points, hold beyond them, and keep monotone data monotone") {
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::lognormal_distribution<double> gap(0, 2);
  std::vector<double> xs{0};
  std::vector<double> ys{0};
  for (int k = 0; k < 50; ++k) {
    xs.push_back(xs.back() + gap(random));
    ys.push_back(ys.back() + (k % 7 == 3 ? 0 : gap(random)));
  }
  for (const auto kind : {taut::Curve::held, taut::Curve::linear, taut::Curve::cubic}) {
    const taut::Curve curve(xs, ys, kind);
    CHECK(curve(-5) == 0);
    CHECK(curve(1e30) == ys.back());
    for (std::size_t k = 0; k + 1 < xs.size(); ++k) {
      CHECK(curve(xs[k]) == ys[k]);
      double before = ys[k];
      for (const double part : {0.1, 0.5, 0.9}) {
        const double y = curve(xs[k] + part * (xs[k + 1] - xs[k]));
        CHECK((before - 1e-9 <= y && y <= ys[k + 1] + 1e-9));
        before = y;
      }
    }
  }
  CHECK(taut::Curve({0, 2}, {1, 5}, taut::Curve::held)(1.9) == 1);
  CHECK(taut::Curve({0, 2}, {1, 5})(taut::ad::Dual<double>(0.5, 1)).slope == 2);
  CHECK(refuses([] { taut::Curve({0, 1, 1}, {0, 1, 2}); }, "x[2]"));
  CHECK(refuses([] { taut::Curve({0, 1}, {0}); }, "one y for each x"));
  CHECK(refuses([] { taut::Curve({0, 1}, {0, HUGE_VAL}); }, "point 1"));
}

TEST_CASE("random stiff systems with known solutions end within a hundred tolerances") {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::uniform_real_distribution<double> uniform(0, 1);
  for (int trial = 0; trial < 25; ++trial) {
    // u = y / scale - (2 + sin(w t + i)) obeys a stable triangular system, from zero.
    const int n = 1 + trial % 6;
    std::vector<double> rate(n);
    std::vector<double> scale(n);
    std::vector<double> y0(n);
    for (int i = 0; i < n; ++i) {
      rate[i] = std::pow(10.0, 12 * uniform(random) - 2);
      scale[i] = std::pow(10.0, 8 * uniform(random) - 3);
      y0[i] = scale[i] * (2 + std::sin(i));
    }
    const double w = 0.3 + 3 * uniform(random);
    const auto f = [=](auto t, auto y, auto /*p*/, auto dy) {
      taut::Scalar<decltype(y)> upstream = 0;
      for (int i = 0; i < n; ++i) {
        const auto u = y[i] / scale[i] - 2 - sin(w * t + i);
        dy[i] = scale[i] * (w * cos(w * t + i) + rate[i] * (0.5 * upstream - u - u * u * u));
        upstream = u;
      }
    };
    const double rtol = std::pow(10.0, -3 - 4 * uniform(random));
    CAPTURE(trial);
    FOR_EACH_WAY(way, taut::Problem(f, y0, {0, 3})) {
      const auto s = way.solve({.rtol = rtol, .atol = 1e-4 * rtol, .save_at = {0.7, 1.9, 3}});
      for (std::size_t k = 0; k < 3; ++k) {
        for (int i = 0; i < n; ++i)
          CHECK(way.right(s.y(k, i) / scale[i], 2 + std::sin(w * s.t[k] + i), rtol));
      }
    }
  }
}
