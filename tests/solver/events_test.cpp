#include <solver/ways.hpp>

#include <numbers>

using ways::last;
using ways::mentions;

namespace {

/// y' = 1, with g = (y - p0) (y - p1).
struct Window {
  static constexpr int size = 1;
  static constexpr int events = 1;
  int way;
  TAUT_FN void rhs(auto /*t*/, auto /*y*/, auto /*p*/, auto dy) const { dy[0] = 1; }
  TAUT_FN void event(auto /*t*/, auto y, auto p, auto g) const { g[0] = (y[0] - p[0]) * (y[0] - p[1]); }
  TAUT_FN int direction(int /*k*/) const { return way; }
};

struct ResumedWindow : Window {
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto /*y*/, auto /*p*/) const { return taut::resume; }
};

/// At the floor, v becomes p0 v.
struct Ball {
  static constexpr int size = 2;
  static constexpr int events = 1;
  taut::Action action = taut::resume;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    dy[0] = y[1];
    dy[1] = -10;
  }
  TAUT_FN void event(auto /*t*/, auto y, auto /*p*/, auto g) const { g[0] = y[0]; }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto y, auto p) const {
    y[1] *= p[0];
    return action;
  }
};

/// Each component rises at its rate p[k] to p[k], and falls back to 0.
struct Sawtooth {
  static constexpr int size = 2;
  static constexpr int events = 2;
  TAUT_FN auto row(int i, auto /*t*/, auto /*y*/, auto p) const { return p[i]; }
  TAUT_FN auto event_row(int k, auto /*t*/, auto y, auto p) const { return y[k] - p[k]; }
  TAUT_FN taut::Action on_event(int k, auto /*t*/, auto y, auto /*p*/) const {
    y[k] = 0;
    return taut::resume;
  }
};

/// y' = 1, with as many levels to cross as there are parameters. It takes only doubles.
struct Levels {
  int size = 1;
  int events;
  static void rhs(double /*t*/, std::span<const double> /*y*/, std::span<const double> /*p*/,
                  std::span<double> dy) {
    dy[0] = 1;
  }
  static void event(double /*t*/, std::span<const double> y, std::span<const double> p, std::span<double> g) {
    for (std::size_t k = 0; k < g.size(); ++k) g[k] = y[0] - p[k];
  }
  static taut::Action on_event(int /*k*/, double /*t*/, std::span<double> /*y*/, std::span<double> /*p*/) {
    return taut::resume;
  }
};

/// The state stands still, so only g can limit the search.
struct Timer {
  int size = 1;
  int events = 1;
  TAUT_FN void rhs(auto /*t*/, auto /*y*/, auto /*p*/, auto dy) const { dy[0] = 0; }
  TAUT_FN void event(auto t, auto /*y*/, auto p, auto g) const {
    g[0] = sin(p[0] * t) - p[1] + sqrt(p[2] - t) * 0;
  }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto /*y*/, auto /*p*/) const { return taut::resume; }
};

/// Heats to 1, cools to p1, and so on. With p1 = 1 it chatters.
struct Thermostat {
  int size = 1;
  int events = 2;
  TAUT_FN void rhs(auto /*t*/, auto /*y*/, auto p, auto dy) const { dy[0] = p[0]; }
  TAUT_FN auto event_row(int k, auto /*t*/, auto y, auto p) const { return k == 0 ? y[0] - 1 : y[0] - p[1]; }
  TAUT_FN int direction(int k) const { return k == 0 ? 1 : -1; }
  TAUT_FN taut::Action on_event(int k, auto /*t*/, auto /*y*/, auto p) const {
    p[0] = k == 0 ? -1 : 1;
    return taut::resume;
  }
};

/// Event 0 lifts y past event 1, which stops the solve.
struct Cascade {
  int size = 1;
  int events = 2;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const { dy[0] = p[0] * y[0]; }
  TAUT_FN auto event_row(int k, auto /*t*/, auto y, auto /*p*/) const { return y[0] - (k == 0 ? 0.5 : 5); }
  TAUT_FN taut::Action on_event(int k, auto /*t*/, auto y, auto /*p*/) const {
    if (k == 0) y[0] = 7;
    return k == 0 ? taut::resume : taut::stop;
  }
};

struct Dosing {
  static constexpr int size = 1;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const { dy[0] = p[0] - p[1] * y[0]; }
  TAUT_FN void initial(auto p, auto y) const { y[0] = p[0] / p[1]; }
  TAUT_FN void on_jump(int k, auto /*t*/, auto y, auto /*p*/) const { y[0] += k < 3 ? 1 : 100; }
};

/// y' = 1, with a g that jumps and one that is only rounding error.
struct Rough {
  int size = 1;
  int events = 2;
  TAUT_FN void rhs(auto /*t*/, auto /*y*/, auto /*p*/, auto dy) const { dy[0] = 1; }
  TAUT_FN void event(auto t, auto y, auto /*p*/, auto g) const {
    g[0] = y[0] < 3 ? -1 : 1;
    g[1] = y[0] - t;
  }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto /*y*/, auto /*p*/) const { return taut::resume; }
};

bool at_times(const taut::Solution& s, const std::vector<double>& times, double tolerance = 1e-4) {
  bool same = s.events.size() == times.size();
  for (std::size_t k = 0; same && k < times.size(); ++k)
    same = std::abs(s.events[k].t - times[k]) <= tolerance;
  if (!same) MESSAGE(s.events.size(), " events, the last at ", s.events.empty() ? 0 : s.events.back().t);
  return same;
}

}  // namespace

TEST_CASE("two crossings in one step are both found") {
  for (const double far : {42.0, 40.0001}) {
    FOR_EACH_WAY(way, taut::Problem(ResumedWindow{{0}}, {0.0}, {0, 100}, {40, far}), ways::all_methods) {
      const auto s = way.solve({});
      REQUIRE(at_times(s, {40, far}, 1e-9));
      CHECK(s.events[0].direction == -1);
      CHECK(s.events[1].direction == 1);
      CHECK(s.events[1].y[0] == doctest::Approx(far));
      CHECK(s.t.back() == 100);
    }
  }
  FOR_EACH_WAY(way, taut::Problem(ResumedWindow{{1}}, {0.0}, {0, 100}, {40, 42}))
  CHECK(at_times(way.solve({}), {42}));
  FOR_EACH_WAY(way, taut::Problem(Window{0}, {0.0}, {0, 100}, {40, 42})) {
    const auto s = way.solve({.save_at = {10, 41}});
    CHECK(s.status == taut::Status::stopped_by_event);
    REQUIRE(s.t.size() == 2);
    CHECK(way.right(s.t[1], 40));
    CHECK(way.right(s.y(1, 0), 40));
  }
}

TEST_CASE("a zero at t0 is no crossing, and no event fires twice") {
  FOR_EACH_WAY(way, taut::Problem(Ball{taut::stop}, {0, 5}, {0, 3.5}, {1}), ways::all_methods) {
    CHECK(way.right(way.solve({}).t.back(), 1));
    CHECK(way.right(way.solve({.save_at = {0.5, 2}}).t.back(), 1));
  }
  FOR_EACH_WAY(way, taut::Problem(Ball{}, {0, 5}, {0, 3.5}, {-1}), ways::all_methods)
  CHECK(at_times(way.solve({}), {1, 2, 3}));
  FOR_EACH_WAY(way, taut::Problem(Ball{}, {0, 5}, {0, 3.5}, {1}), ways::all_methods)
  CHECK(at_times(way.solve({}), {1}));
}

TEST_CASE("simultaneous events all fire, in order, and a saved time on a reset shows the state after it") {
  for (const double rate : {1.0, 0.3}) {
    FOR_EACH_WAY(way, taut::Problem(Sawtooth{}, {0, 0}, {0, 2.5}, {1, rate}), ways::all_methods) {
      for (const auto& jumps : {std::vector<double>{}, std::vector<double>{1, 2}}) {
        const auto s = way.solve({.save_at = {1, 2.5}, .jumps = jumps});
        REQUIRE(at_times(s, {1, 1, 2, 2}, 1e-12));
        for (int k = 0; k < 4; ++k) CHECK(s.events[k].index == k % 2);
        CHECK(s.y(0, 0) == doctest::Approx(0));
        CHECK(way.right(s.y(1, 0), 0.5));
        CHECK(way.right(s.y(1, 1), 0.5 * rate));
      }
    }
  }
}

TEST_CASE("accumulating events end in an error that names them") {
  for (const double rtol : {1e-3, 1e-6, 1e-10}) {
    FOR_EACH_WAY(way, taut::Problem(Ball{}, {5, 0}, {0, 5}, {-0.5}), ways::all_methods) {
      const auto error = way.failure({.rtol = rtol, .atol = rtol * 1e-4});
      REQUIRE(error);
      CHECK(std::abs(error->t() - 3) < 0.01);
      CHECK(mentions(*error, "(Zeno behaviour): event 0"));
      const taut::Solution& s = error->partial();
      CHECK(s.events.size() > 5);
      for (std::size_t k = 0; k < s.t.size(); ++k) CHECK(s.y(k, 0) > -1e-10);
    }
  }
  FOR_EACH_WAY(way, taut::Problem(Thermostat{}, {0.0}, {0, 5}, {1, 1})) {
    const auto error = way.failure();
    REQUIRE(error);
    CHECK(way.right(error->t(), 1));
    CHECK(mentions(*error, "accumulate"));
  }
}

TEST_CASE("ten thousand even events go through, and a handler may switch the mode") {
  FOR_EACH_WAY(way, taut::Problem(Thermostat{}, {0.0}, {0, 10'000.5}, {1, 0})) {
    const auto s = way.solve({.save_at = {10'000.5}});
    CHECK(s.events.size() == 10'000);
    CHECK(way.right(last(s), 0.5));
  }
}

TEST_CASE("backwards, events come in the order met, with a count known at run time") {
  FOR_EACH_WAY(way, taut::Problem(Levels{.events = 3}, {10.0}, {10, 0}, {3, 7, 7.001}), ways::all_methods) {
    const auto s = way.solve({.save_at = {8, 2}});
    REQUIRE(at_times(s, {7.001, 7, 3}, 1e-9));
    for (int k = 0; k < 3; ++k) {
      CHECK(s.events[k].index == 2 - k);
      CHECK(s.events[k].direction == -1);
    }
    CHECK(way.right(s.y(1, 0), 2));
  }
}

TEST_CASE("the search follows a g that varies faster than the state") {
  for (const double level : {0.0, 0.5, 0.9999}) {
    FOR_EACH_WAY(way, taut::Problem(Timer{}, {1.0}, {0, 100.4}, {2 * std::numbers::pi, level, 200})) {
      CHECK(way.solve({}).events.size() == (level == 0 ? 200 : level == 0.5 ? 201 : 202));
    }
  }
}

TEST_CASE("an event function may jump, and one that is mere noise does not hold the solve up") {
  FOR_EACH_WAY(way, taut::Problem(Rough{}, {0.0}, {0, 10}), ways::all_methods) {
    auto s = way.solve({.max_output_bytes = 1'000'000});
    std::erase_if(s.events, [](const taut::Event& event) { return event.index == 1; });
    CHECK(at_times(s, {3}, 1e-9));
  }
}

TEST_CASE("an event function that is not finite is named") {
  FOR_EACH_WAY(way, taut::Problem(Timer{}, {1.0}, {0, 3}, {1, 2, 2})) {
    const auto error = way.failure();
    REQUIRE(error);
    CHECK(way.right(error->t(), 2));
    CHECK(mentions(*error, "g[0]"));
  }
}

TEST_CASE("a reset can carry another event across zero, at any scale of time") {
  for (const double rate : {1.0, 1e18}) {
    FOR_EACH_WAY(way, taut::Problem(Cascade{}, {1.0}, {0, 1 / rate}, {-rate}), ways::all_methods) {
      const auto s = way.solve({});
      REQUIRE(s.events.size() == 2);
      CHECK(s.events[1].index == 1);
      CHECK(s.events[1].t == s.events[0].t);
      CHECK(way.right(s.t.back() * rate, std::numbers::ln2));
      CHECK(last(s) == 7);
    }
  }
}

TEST_CASE("each dose is given once, after a start that depends on p") {
  FOR_EACH_WAY(way, taut::Problem(Dosing{}, {0.0}, {0, 2}, {2, 1}), ways::all_methods) {
    const auto s = way.solve({.save_at = {0, 1, 2}, .jumps = {1, 0, 1, 2.5}, .record_jumps = true});
    CHECK(s.y(0, 0) == 3);
    CHECK(way.right(s.y(1, 0), 4 + std::exp(-1.0)));
    CHECK(way.right(s.y(2, 0), 2.871094166));
    REQUIRE(s.jumps.size() == 3);
    CHECK(s.jumps[1].index == 0);
    CHECK(way.right(s.jumps[1].y[0], 2 + std::exp(-1.0)));
    CHECK(way.right(last(way.solve({.jumps = {2}})), 3));
  }
}
