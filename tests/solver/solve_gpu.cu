// Single solves on device vectors.
#include <taut/problems/grids.hpp>
#include <taut/problems/kinetics.hpp>

#include <solver/ways.hpp>

#include <numbers>
#include <stdexcept>

namespace {

/// Cell i decays at its own rate, and is refilled when it falls to p0. A jump doubles cell 0.
struct Cells {
  int size;
  int events;
  static constexpr int outputs = 1;
  taut::Table<double> rates;
  taut::Curve gain;

  TAUT_FN auto row(int i, auto t, auto y, auto /*p*/) const { return -gain(t) * rates[i] * y[i]; }
  TAUT_FN auto stiff_row(int i, auto /*t*/, auto y, auto /*p*/) const { return -0.5 * rates[i] * y[i]; }
  TAUT_FN auto initial_row(int /*i*/, auto p) const { return 2 * p[0]; }
  TAUT_FN auto event_row(int k, auto /*t*/, auto y, auto p) const { return y[k] - p[0]; }
  TAUT_FN void output(auto /*t*/, auto y, auto /*p*/, auto out) const { out[0] = y[0] + y[size - 1]; }
  TAUT_FN void on_jump(int /*k*/, auto /*t*/, auto y, auto /*p*/) const { y[0] *= 2; }
  TAUT_FN taut::Action on_event(int k, auto /*t*/, auto y, auto p) const {
    y[k] = 2 * p[0];
    return taut::resume;
  }
};

taut::Problem<Cells> cells(int n) {
  std::vector<double> rates(static_cast<std::size_t>(n), 0.1);
  rates.back() = rates[3] = 1;
  return {Cells{n, n, rates, {{0, 9}, {1, 1}}}, std::vector<double>(rates.size()), {0, 1}, {0.5}};
}

struct Whole {
  int size;
  std::vector<double> owned{};
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    for (int i = 0; i < size; ++i) dy[i] = y[i] * y[i];
  }
};

double largest_difference(const taut::Solution& a, const taut::Solution& b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.t.size(); ++k) {
    for (std::size_t i = 0; i < a.components(); ++i)
      largest = taut::Larger{}(largest, std::abs(a.y(k, i) - b.y(k, i)));
  }
  return largest;
}

std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
  return free;
}

}  // namespace

TEST_CASE("each implicit method solves a grid, a small system and a DAE on the device") {
  const auto grid = taut::problems::brusselator2d(64);
  const auto small = taut::problems::hires();
  const auto dae = taut::problems::heat2d();
  for (const taut::Method method : ways::implicit_methods) {
    CAPTURE(std::string(name(method)));
    const double allowed = 1e-3;
    CHECK(grid.error(taut::solve(grid.problem, method, grid.options(1e-5), taut::gpu)) < allowed);
    CHECK(small.error(taut::solve(small.problem, method, small.options(1e-5), taut::gpu)) < allowed);
    const auto heat = taut::solve(dae.problem, method, dae.options(1e-5), taut::gpu);
    CHECK(dae.error(heat) < allowed);
    CHECK(largest_difference(heat, taut::solve(dae.problem, method, dae.options(1e-5))) < 1e-4);
  }
}

TEST_CASE("large DAEs agree with the CPU") {
  const auto heat = taut::problems::heat2d(100);
  const taut::Options options{.rtol = 1e-6, .atol = 1e-9, .save_at = {0, 0.01, 0.3}};
  CHECK(largest_difference(taut::solve(heat.problem, options, taut::gpu),
                           taut::solve(heat.problem, options)) < 2e-5);
  const auto web = taut::problems::foodweb();
  CHECK(web.error(taut::solve(web.problem, web.options(1e-6), taut::gpu)) < 1e-4);
}

TEST_CASE("events, doses, tables and outputs on the device agree with the CPU") {
  const auto problem = cells(3001);
  const taut::Options options{.save_at = {0.6, 1}, .jumps = {0.5}};
  for (const taut::Method method : {taut::Method::bdf, taut::Method::esdirk4, taut::Method::rodas5p,
                                    taut::Method::radau5, taut::Method::tsit5, taut::Method::imex4}) {
    CAPTURE(std::string(name(method)));
    const auto s = taut::solve(problem, method, options, taut::gpu);
    REQUIRE(s.events.size() == 2);
    CHECK(s.events[0].index == 3);
    CHECK(s.events[1].index == 3000);
    CHECK(s.events[1].t == doctest::Approx(std::numbers::ln2).epsilon(1e-5));
    CHECK(s.out(1, 0) == doctest::Approx(2 * std::exp(-0.1) + 2 / std::numbers::e).epsilon(1e-5));
    CHECK(largest_difference(s, taut::solve(problem, method, options)) < 1e-5);
  }
}

TEST_CASE("a copy of an integrator on the device goes its own way, and repeats give the same bits") {
  taut::Integrator first(cells(300), {}, taut::gpu);
  first.advance_to(0.3);
  taut::Integrator same = first;
  taut::Integrator changed = first;
  changed.set_p({0.01});
  for (taut::Integrator* each : {&first, &same, &changed}) each->advance_to(1);
  CHECK(first.y() == same.y());
  CHECK(first.y()[3] == doctest::Approx(2 / std::numbers::e).epsilon(1e-5));
  CHECK(changed.y()[3] == doctest::Approx(1 / std::numbers::e).epsilon(1e-5));
}

TEST_CASE("failures on the device are named") {
  CHECK(ways::refuses(
      [] { taut::solve(taut::Problem(Whole{3000}, std::vector<double>(3000), {0, 1}), {}, taut::gpu); },
      "row("));
  CHECK(ways::refuses([] { taut::solve(taut::Problem(Whole{1, {1.0}}, {1.0}, {0, 1}), {}, taut::gpu); },
                      "taut::Table"));
  CHECK_THROWS_WITH_AS(taut::solve(taut::Problem(Whole{2}, {0.1, 1.0}, {0, 2}), {.rtol = 1e-3}, taut::gpu),
                       doctest::Contains("y[1]"), taut::SolveError);
}

TEST_CASE("memory: running out is named, and neither that nor an exception leaks") {
  const auto problem = cells(2'000'000);
  const taut::Options throwing{
      .observer = [](const taut::Row&) -> taut::Action { throw std::domain_error("mine"); }};
  CHECK_THROWS_AS(taut::solve(problem, throwing, taut::gpu), std::domain_error);
  const std::size_t before = free_memory();
  for (int k = 0; k < 3; ++k) CHECK_THROWS_AS(taut::solve(problem, throwing, taut::gpu), std::domain_error);
  CHECK(free_memory() >= before);

  void* hog = nullptr;
  REQUIRE(cudaMalloc(&hog, before - (64U << 20U)) == cudaSuccess);
  CHECK_THROWS_WITH_AS(taut::solve(cells(40'000'000), {.save_at = {1}}, taut::gpu),
                       doctest::Contains("out of memory"), taut::DeviceError);
  REQUIRE(cudaFree(hog) == cudaSuccess);
  CHECK(taut::solve(cells(300), {}, taut::gpu).events.size() == 2);
}
