// Stepping, dense output, observers and the limit on memory.
#include <solver/ways.hpp>

#include <numbers>
#include <stdexcept>

using ways::refuses;

namespace {

/// y' = -p0 y, stopping at y = p1. A jump adds 1.
struct Decay {
  static constexpr int size = 1;
  static constexpr int events = 1;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const { dy[0] = -p[0] * y[0]; }
  TAUT_FN void event(auto /*t*/, auto y, auto p, auto g) const { g[0] = y[0] - p[1]; }
  TAUT_FN void on_jump(int /*k*/, auto /*t*/, auto y, auto /*p*/) const { y[0] += 1; }
};

const taut::Problem<Decay> decay(Decay{}, {1.0}, {0, 3}, {1, -1});

std::vector<taut::Integrator> integrators(const taut::Problem<Decay>& problem) {
  std::vector<taut::Integrator> all{taut::Integrator(problem)};
  for (const taut::Method method : ways::all_methods) all.emplace_back(problem, method);
  return all;
}

doctest::Approx near(double x) { return doctest::Approx(x).epsilon(1e-4).scale(0); }

}  // namespace

TEST_CASE("an integrator steps and interpolates") {
  for (taut::Integrator& it : integrators(decay)) {
    CHECK(it.y()[0] == 1);
    for (double before = 0; it.step(); before = it.t()) {
      const double inside = 0.7 * before + 0.3 * it.t();
      CHECK(it.interpolate(inside)[0] == near(std::exp(-inside)));
      CHECK(it.y()[0] == near(std::exp(-it.t())));
    }
    CHECK(it.t() == 3);
    CHECK(it.status() == taut::Status::finished);
    CHECK(refuses([&] { it.interpolate(0); }, "outside the last step"));
    CHECK(refuses([&] { it.advance_to(1); }, "outside what is left"));
  }
}

TEST_CASE("a copy branches, and the state and parameters can change") {
  for (taut::Integrator& first : integrators(decay)) {
    REQUIRE(first.advance_to(1));
    taut::Integrator same = first;
    taut::Integrator faster = first;
    taut::Integrator refilled = first;
    faster.set_p({2, -1});
    refilled.set_y({5});
    CHECK(refuses([&] { refilled.set_y({1, 2}); }, "give all 1"));
    CHECK(refuses([&] { refilled.set_p({1, HUGE_VAL}); }, "finite"));
    for (taut::Integrator* each : {&first, &same, &faster, &refilled}) REQUIRE(each->advance_to(2));
    CHECK(same.y() == first.y());
    CHECK(first.p()[0] == 1);
    CHECK(first.y()[0] == near(std::exp(-2.0)));
    CHECK(faster.y()[0] == near(std::exp(-3.0)));
    CHECK(refilled.y()[0] == near(5 / std::numbers::e));
  }
}

TEST_CASE("an integrator goes on after the event that stopped it") {
  for (taut::Integrator& it : integrators({Decay{}, {1.0}, {0, 3}, {1, 0.5}})) {
    CHECK_FALSE(it.advance_to(2));
    CHECK(it.t() == near(std::numbers::ln2));
    it.set_y({1});
    CHECK_FALSE(it.advance_to(2));
    CHECK(it.t() == near(2 * std::numbers::ln2));
    it.resume();
    CHECK(it.advance_to(3));
    CHECK(it.y()[0] == near(2 * std::exp(-3.0)));
    CHECK(it.solution().events.size() == 2);
  }
}

TEST_CASE("a dense solution can be read anywhere, in either direction") {
  FOR_EACH_WAY(way, decay, ways::all_methods) {
    const auto s = way.solve({.save_at = {3}, .jumps = {1, 3}, .dense = true});
    for (const double t : {0.0, 0.123, 0.999999, 1.0, 2.5}) {
      CHECK(way.right(s.at(t)[0], std::exp(-t) + (t >= 1 ? std::exp(1 - t) : 0)));
    }
    CHECK(s.at(3)[0] == s.y(0, 0));
    CHECK(refuses([&] { s.at(3.1); }, "outside"));
  }
  CHECK(taut::solve(taut::Problem(Decay{}, {1.0}, {0, -2}, {1, -1}), {.dense = true}).at(-1)[0] ==
        near(std::numbers::e));
  CHECK(refuses([] { taut::solve(decay).at(1); }, "Options::dense"));
}

TEST_CASE("an observer sees each row, can cancel, and lets memory stay level") {
  FOR_EACH_WAY(way, decay) {
    std::vector<double> seen;
    const auto watch = [&](const taut::Row& row) {
      CHECK(way.right(row.y[0], std::exp(-row.t)));
      seen.push_back(row.t);
      return row.t > 1 ? taut::stop : taut::resume;
    };
    const auto s = way.solve({.keep = taut::Keep::last_row, .observer = watch, .max_output_bytes = 8});
    CHECK(s.status == taut::Status::cancelled);
    CHECK(seen.size() == static_cast<std::size_t>(s.stats.steps) + 1);
    CHECK(s.t == std::vector{seen.back()});
    CHECK(way.solve({.save_at = {0.5, 1.5, 1.5001}, .observer = watch}).t == std::vector{0.5, 1.5});
  }
}

TEST_CASE("progress rises from 0 to 1, changes nothing, and can cancel between saved times") {
  FOR_EACH_WAY(way, decay) {
    std::vector<double> seen;
    double limit = 2;
    const auto watch = [&](double done) {
      seen.push_back(done);
      return done >= limit ? taut::stop : taut::resume;
    };
    const taut::Options options{.save_at = {0.1, decay.t1}, .progress = watch};
    const auto whole = way.solve(options);
    CHECK(ways::last(whole) == ways::last(way.solve({.save_at = options.save_at})));
    CHECK(seen.size() == static_cast<std::size_t>(whole.stats.steps) + 1);
    CHECK((seen.front() == 0 && std::ranges::is_sorted(seen) && seen.back() == 1));

    limit = 0.3;
    const auto part = way.solve(options);
    CHECK(part.status == taut::Status::cancelled);
    REQUIRE(part.t.size() == 2);
    CHECK(part.t[1] == doctest::Approx(seen[seen.size() - 2] * decay.t1));
    CHECK(way.right(ways::last(part), std::exp(-part.t[1])));
    limit = 0;
    CHECK(way.solve(options).t == std::vector{0.0});
    CHECK(way.solve({.progress = watch}).t == std::vector{0.0});
  }
}

TEST_CASE("output that would not fit is stopped with advice") {
  FOR_EACH_WAY(way, decay) {
    const auto error = way.failure({.max_step = 1e-3, .max_output_bytes = 1600});
    REQUIRE(error);
    CHECK(ways::mentions(*error, "save_at"));
    CHECK(error->partial().t.size() == 100);
    CHECK(refuses([&] { way.solve({.save_at = {1, 2}, .max_output_bytes = 20}); }, "max_output_bytes"));
  }
}

TEST_CASE("an exception from a model or an observer passes through, from any thread") {
  const auto throws = [](auto t, auto y, auto /*p*/, auto dy) {
    if (t > 0.5) throw std::domain_error("mine");
    dy[0] = -y[0];
  };
  FOR_EACH_WAY(way, taut::Problem(throws, {1.0}, {0, 1})) CHECK_THROWS_AS(way.solve({}), std::domain_error);
  const auto observer = [](const taut::Row& /*row*/) -> taut::Action { throw std::domain_error("mine"); };
  CHECK_THROWS_AS(taut::solve(decay, {.observer = observer}), std::domain_error);
  const taut::HostSpace wide(1'000'000);
  CHECK_THROWS_AS(wide.for_each([](int i) {
    if (i == 999'999) throw std::domain_error("mine");
  }),
                  std::domain_error);
}
