// Hard cases of time and of bad numbers.
#include <solver/ways.hpp>

#include <algorithm>
#include <limits>
#include <random>

using ways::last;
using ways::mentions;
using ways::refuses;

namespace {

constexpr double nan_value = std::numeric_limits<double>::quiet_NaN();

/// y' = p0 + p1 y + p2 y^2
struct Riccati {
  static constexpr int size = 1;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const { dy[0] = p[0] + (p[1] + p[2] * y[0]) * y[0]; }
};

struct Dose {
  static constexpr int size = 1;
  bool closed_left;
  TAUT_FN void rhs(auto t, auto y, auto /*p*/, auto dy) const {
    const bool on = closed_left ? 50 <= t && t < 50.001 : 50 < t && t <= 50.001;
    dy[0] = -y[0] + (on ? 1000 : 0);
  }
};

struct Roots {
  static constexpr int size = 2;
  double edge;
  double side;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    dy[0] = edge - y[0];
    dy[1] = sqrt(side * (y[0] - edge));
  }
};

struct Fall {
  static constexpr int size = 5;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    const auto speed = sqrt(y[0] * y[0] + y[1] * y[1]);
    dy[0] = -y[0] * speed;
    dy[1] = 1 - y[1] * speed;
    dy[2] = 1;
    dy[3] = pow(y[2], p[0]);
    dy[4] = 1 - sqrt(y[4]);
  }
};

struct Filter {
  static constexpr int size = 1;
  taut::Curve input;
  TAUT_FN void rhs(auto t, auto y, auto /*p*/, auto dy) const { dy[0] = input(t) - y[0]; }
};

}  // namespace

TEST_CASE("a short dose between jumps is seen from its own side") {
  for (const bool closed_left : {true, false}) {
    FOR_EACH_WAY(way, taut::Problem(Dose{closed_left}, {0.0}, {0, 51}), ways::all_methods) {
      const auto s = way.solve(
          {.save_at = {50, 51}, .jumps = {50.001, 50, 50, std::nextafter(50.0, 51.0), 0, 51, -3, 70}});
      CHECK(s.y(0, 0) == 0);
      CHECK(way.right(s.y(1, 0), 0.368063442));
    }
  }
}

TEST_CASE("no tolerance on time is absolute") {
  const auto fast = [](auto /*t*/, auto y, auto /*p*/, auto dy) {
    dy[0] = -1e8 * (y[0] - 1);
    dy[1] = -1000 * y[1];
  };
  FOR_EACH_WAY(way, taut::Problem(fast, {0.0, 1.0}, {1e9, 1e9 + 0x1p-10})) {
    const auto s = way.solve({});
    CHECK(s.t.back() == 1e9 + 0x1p-10);
    CHECK(std::ranges::adjacent_find(s.t, std::greater_equal<>()) == s.t.end());
    CHECK(way.right(last(s, 0), 1));
    CHECK(way.right(last(s, 1), 0.376603451));
  }
  FOR_EACH_WAY(way, taut::Problem(Riccati{}, {1.0}, {0, 1e-18}, {0, -1e18, 0}), ways::all_methods) {
    CHECK(way.right(last(way.solve({})), std::exp(-1.0)));
  }
}

TEST_CASE("an empty interval gives y0") {
  FOR_EACH_WAY(way, taut::Problem(Riccati{}, {3.0}, {2, 2}, {0, -1, 0})) {
    const auto s = way.solve({});
    REQUIRE(s.t == std::vector{2.0});
    CHECK(s.y(0, 0) == 3);
  }
}

TEST_CASE("f is called only inside the interval, forwards and backwards") {
  for (const taut::Interval interval : {taut::Interval{0.1, 0.7}, taut::Interval{0.7, 0.1}}) {
    bool outside = false;
    const auto f = [&](double t, std::span<const double> y, std::span<const double> /*p*/,
                       std::span<double> dy) {
      outside = outside || t < 0.1 || t > 0.7;
      dy[0] = t * y[0];
    };
    FOR_EACH_WAY(way, taut::Problem(f, {1.0}, interval), ways::all_methods) {
      const auto s = way.solve({});
      CHECK(s.t.back() == interval.t1);
      CHECK(way.right(last(s), std::exp((interval.t1 * interval.t1 - interval.t0 * interval.t0) / 2)));
      CHECK_FALSE(outside);
    }
  }
}

TEST_CASE("save_at is followed exactly, or refused by entry") {
  FOR_EACH_WAY(way, taut::Problem(Riccati{}, {1.0}, {0, 1}, {0, -1, 0}), ways::all_methods) {
    const std::vector<double> times{0, 0, 0.5, 0.5, 1, 1};
    const auto s = way.solve({.save_at = times});
    REQUIRE(s.t == times);
    for (std::size_t k = 0; k < times.size(); ++k) CHECK(way.right(s.y(k, 0), std::exp(-times[k])));
    CHECK(way.solve({.save_at = {0.25}}).t == std::vector{0.25});
    CHECK(refuses([&] { way.solve({.save_at = {0.5, 0.2}}); }, "save_at[1]"));
    for (const double bad : {-0.1, 1.5, nan_value})
      CHECK(refuses([&] { way.solve({.save_at = {bad}}); }, "save_at[0]"));
  }
}

TEST_CASE("saved times are met both ways in time, alone or crowded, and however near a knot") {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> uniform;
  for (int trial = 0; trial < 20; ++trial) {
    const double sign = trial % 2 == 0 ? 1 : -1;
    const double knot = 1 + uniform(random);
    std::vector<double> times{1e-300, std::nextafter(knot, 0), std::nextafter(knot, 9), std::nextafter(4, 0)};
    for (int k = 0; k < 4; ++k) {
      times.push_back(3 * uniform(random));
      times.push_back(times.back() + std::pow(10, -17 * uniform(random)));
    }
    std::ranges::sort(times);
    for (double& t : times) t *= sign;
    FOR_EACH_WAY(way, taut::Problem(Riccati{}, {1.0}, {0, 4 * sign}, {0, 0, -sign})) {
      const auto s = way.solve({.save_at = times, .knots = {sign * knot}});
      REQUIRE(s.t == times);
      for (std::size_t k = 0; k < times.size(); ++k) CHECK(way.right(s.y(k, 0), 1 / (1 + sign * times[k])));
    }
  }
}

TEST_CASE("a saved time that stands alone has the accuracy of a step's end") {
  const taut::Problem problem(Riccati{}, {1.0}, {0, 10}, {0, 0, -1});
  // Its interpolant would be some tenths of a tolerance off.
  const auto s = taut::solve(problem, taut::Method::radau5, {.rtol = 1e-7, .save_at = {0.7, 2.3, 6.1}});
  for (std::size_t k = 0; k < s.t.size(); ++k) CHECK(std::abs(s.y(k, 0) * (1 + s.t[k]) - 1) < 1e-8);
}

TEST_CASE("NaN on a trial step shrinks the step") {
  FOR_EACH_WAY(way, taut::Problem(Roots{0, 1}, {1.0, 0.0}, {0, 60}), ways::all_methods) {
    for (const double rtol : {1e-3, 1e-4, 1e-6, 1e-8})
      CHECK(way.right(last(way.solve({.rtol = rtol}), 1), 2, std::max(rtol, 1e-6)));
  }
  FOR_EACH_WAY(way, taut::Problem(Roots{1, -1}, {0.0, 0.0}, {0, 60}), ways::all_methods) {
    // The root magnifies an error of rtol in 1 - y0 to its square root.
    CHECK(std::abs(last(way.solve({}), 1) - 2) < 0.02);
  }
}

TEST_CASE("an f that stays NaN is named with its time and component") {
  FOR_EACH_WAY(way, taut::Problem(Roots{0, 1}, {-1.0, 0.0}, {3, 60})) {
    const auto error = way.failure();
    REQUIRE(error);
    CHECK(error->t() == 3);
    CHECK(mentions(*error, "component 1 of f is"));
  }
  const auto ends = [](auto t, auto y, auto /*p*/, auto dy) {
    dy[0] = -y[0];
    dy[1] = sqrt(0.5 - t);
  };
  FOR_EACH_WAY(way, taut::Problem(ends, {1.0, 0.0}, {0, 1}), ways::all_methods) {
    const auto error = way.failure();
    REQUIRE(error);
    CHECK(error->t() == doctest::Approx(0.5));
    CHECK(mentions(*error, "component 1 of f is"));
    CHECK(error->partial().stats.steps < 2000);
  }
}

TEST_CASE("an infinite derivative neither ends the solve nor freezes it") {
  for (const double nearly_zero : {0.0, 1e-300}) {
    FOR_EACH_WAY(way, taut::Problem(Fall{}, {0, 0, nearly_zero, 0, nearly_zero}, {0, 2}, {0.5})) {
      // With u = sqrt(y4), t = -2 (u + log(1 - u)).
      const auto s = way.solve({.save_at = {2 * std::log(2.0) - 1, 1, 2}});
      CHECK(way.right(s.y(0, 4), 0.25));
      CHECK(way.right(s.y(1, 3), 2.0 / 3));
      CHECK(s.y(2, 0) == 0);
      CHECK(way.right(s.y(2, 1), std::tanh(2.0)));
    }
  }
}

TEST_CASE("a blow-up ends in an error at its time") {
  FOR_EACH_WAY(way, taut::Problem(Riccati{}, {1.0}, {0, 2}, {0, 0, 1}), ways::all_methods) {
    for (const double rtol : {1e-6, 1e-3, 1e-2}) {
      const auto error = way.failure({.rtol = rtol, .save_at = {0.5, 1.5}});
      REQUIRE(error);
      CHECK(std::abs(error->t() - 1) < (rtol == 1e-6 ? 0.001 : 0.05));
      REQUIRE(error->partial().t == std::vector{0.5});
      CHECK(way.right(error->partial().y(0, 0), 2, rtol));
      CHECK(mentions(*error, "blow-up"));
    }
  }
}

TEST_CASE("bad input is refused by name") {
  const auto solve = [](std::vector<double> y0, taut::Interval interval, const taut::Options& options,
                        std::vector<double> p = {1, -1, 0}) {
    return [=] { taut::solve(taut::Problem(Riccati{}, y0, interval, p), options); };
  };
  CHECK(refuses(solve({0}, {0, 1}, {.atol = 0}), "atol is 0 for component 0"));
  CHECK(refuses(solve({nan_value}, {0, 1}, {}), "y0[0]"));
  CHECK(refuses(solve({HUGE_VAL}, {0, 1}, {}), "y0[0]"));
  CHECK(refuses(solve({1, 2}, {0, 1}, {}), "y0 has 2 values"));
  CHECK(refuses(solve({1}, {0, nan_value}, {}), "finite times"));
  CHECK(refuses(solve({1}, {0, 1}, {}, {1, nan_value, 0}), "p[1]"));
  CHECK(refuses(solve({1}, {0, 1}, {}, {1, 2}), "uses p[2]"));
  CHECK(refuses(solve({1}, {0, 1}, {.rtol = nan_value}), "rtol"));
  CHECK(refuses(solve({1}, {0, 1}, {.rtol = -1}), "rtol"));
  CHECK(refuses(solve({1}, {0, 1}, {.rtol = 1e-20}), "rtol"));
  CHECK(refuses(solve({1}, {0, 1}, {.rtol = 0, .atol = 0}), "both 0"));
  CHECK(refuses(solve({1}, {0, 1}, {.atol = -1}), "atol"));
  CHECK(refuses(solve({1}, {0, 1}, {.atol = {1e-8, 1e-8}}), "atol lists 2"));
  CHECK(refuses(solve({1}, {0, 1}, {.jumps = {nan_value}}), "jumps[0]"));
  CHECK(refuses(solve({1}, {0, 1}, {.max_steps = 0}), "max_steps"));
  CHECK(refuses(solve({1}, {0, 1}, {.nonnegative = {1}}), "nonnegative"));
}

TEST_CASE("a constant solution takes a few steps") {
  FOR_EACH_WAY(way, taut::Problem(Riccati{}, {2.0}, {0, 1e6}, {0, 0, 0}), ways::all_methods) {
    const auto s = way.solve({});
    CHECK(last(s) == 2);
    CHECK(s.stats.steps <= 8);
  }
}

TEST_CASE("limits on steps hold") {
  FOR_EACH_WAY(way, taut::Problem(Riccati{}, {1.0}, {0, 1}, {0, -1, 0}), ways::all_methods) {
    const auto s = way.solve({.first_step = 1e-7, .max_step = 0.01});
    CHECK(s.t[1] == 1e-7);
    for (std::size_t k = 1; k < s.t.size(); ++k) CHECK(s.t[k] - s.t[k - 1] <= 0.01 + 1e-15);
    const auto error = way.failure({.max_steps = 5, .max_step = 0.01});
    REQUIRE(error);
    CHECK(error->partial().stats.steps == 5);
    CHECK(error->partial().t.back() == error->t());
    CHECK(mentions(*error, "max_steps"));
  }
}

TEST_CASE("one active component is not hidden by quiet ones") {
  const auto one_active = [](auto t, auto y, auto /*p*/, auto dy) {
    for (int i = 0; i < y.size(); ++i) dy[i] = 0;
    dy[0] = cos(3 * t);
  };
  const auto error = [&](std::size_t n, taut::Method method) {
    std::vector<double> y0(n, 1.0);
    y0[0] = 0;
    return std::abs(last(taut::solve(taut::Problem(one_active, y0, {0, 5}), method, {.save_at = {5}})) -
                    std::sin(15.0) / 3);
  };
  for (const taut::Method method : {taut::Method::bdf, taut::Method::esdirk4})
    CHECK(error(10'000, method) <= 2 * error(100, method));
  CHECK(error(1'000'000, taut::Method::tsit5) <= 2 * error(100, taut::Method::tsit5));
}

TEST_CASE("a measured input is followed from knot to knot") {
  std::vector<double> times;
  std::vector<double> inputs;
  double exact = 0;
  for (int k = 0; k <= 300; ++k) {
    times.push_back(0.1 * k + 0.03 * std::sin(k));
    inputs.push_back(k == 250 ? 50 : 1);  // a spike that long steps would skip
    if (k == 0) continue;
    const double width = times[k] - times[k - 1];
    const double slope = (inputs[k] - inputs[k - 1]) / width;
    exact = inputs[k] - slope + (exact - inputs[k - 1] + slope) * std::exp(-width);
  }
  FOR_EACH_WAY(way, taut::Problem(Filter{{times, inputs}}, {0.0}, {0, times.back()}), ways::all_methods) {
    const double rtol =
        way.method == taut::tr_bdf2 ? 1e-5 : 1e-6;  // so that knots, not errors, set its steps
    const auto s = way.solve({.rtol = rtol, .knots = times});
    CHECK(std::ranges::includes(s.t, times));
    CHECK(way.right(last(s), exact, rtol));
    CHECK(s.stats.steps < 3 * 300);  // a restart at each would take more
  }
}

TEST_CASE("chosen components stay non-negative") {
  // Below zero this runs away.
  FOR_EACH_WAY(way, taut::Problem(Riccati{}, {1.0}, {0, 1e9}, {0, -1e-3, -1e3})) {
    const auto s = way.solve({.rtol = 1e-2, .atol = 1e-3, .nonnegative = {0}});
    for (std::size_t k = 0; k < s.t.size(); ++k) CHECK(s.y(k, 0) >= 0);
    CHECK(last(s) < 1e-3);
  }
}

TEST_CASE("a solve can stop at a steady state") {
  FOR_EACH_WAY(way, taut::Problem(Riccati{}, {0.0}, {0, 1e12}, {1, -1, 0})) {
    const auto s = way.solve({.save_at = {1, 1e11}, .steady_time = 10});
    CHECK(s.status == taut::Status::steady);
    REQUIRE(s.t.size() == 2);
    CHECK(s.t[1] < 1e5);
    CHECK(way.right(last(s), 1));
  }
}
