#include <chemistry/references.hpp>

using namespace references;

TEST_CASE("blocks find Cantera's ignition delays") {
  for (const std::string& name : mechanisms) {
    const Gas gas = read_gas(name + ".tables");
    const std::vector<Case> cases = cases_of(name + ".ignitions", gas);
    taut::Ensemble ensemble(ignition(gas, cases[0]), cases.size());
    for (std::size_t m = 0; m < cases.size(); ++m) {
      const auto problem = ignition(gas, cases[m]);
      ensemble.set_model(m, problem.model);
      for (std::size_t i = 0; i < problem.y0.size(); ++i) ensemble.y0(m, i) = problem.y0[i];
      for (std::size_t j = 0; j < problem.p.size(); ++j) ensemble.p(m, j) = problem.p[j];
    }
    const auto r = taut::solve(ensemble, {.rtol = 1e-6, .atol = 1e-15}, taut::gpu);
    for (std::size_t m = 0; m < cases.size(); ++m) {
      INFO(name, ", case ", m);
      CHECK(r.status(m) == taut::Status::stopped_by_event);
      CHECK(std::abs(r.last_t(m) / cases[m].answer[0] - 1) < 1e-3);
    }
  }
}

TEST_CASE("cells advanced in legs warm as Cantera's reactor does, and a cold one takes one step") {
  constexpr int legs = 5;
  for (const std::string& name : mechanisms) {
    INFO(name);
    const Gas gas = read_gas(name + ".tables");
    const std::vector<Case> cases = cases_of(name + ".ignitions", gas);
    const Case& hot = cases[cases.size() - 2];
    const int n = static_cast<int>(hot.y.size());
    Numbers y = hot.y;
    y.insert(y.end(), hot.y.begin(), hot.y.end());
    y.back() = 300;
    taut::DeviceArray<double> states(y.size());
    taut::cuda::copy(states.data(), y.data(), y.size() * sizeof(double), cudaStreamPerThread, true);

    const taut::Problem problem(Reactor(gas.mechanism), hot.y, {0.0, 1.0}, {hot.held});
    auto cells = taut::prepare(problem, {}, 2);
    const double leg = hot.answer[0] / legs;
    for (int k = 0; k < legs; ++k)
      cells.advance({.count = 2, .y = {states.data(), n, 1}}, {k * leg, (k + 1) * leg});
    taut::Report reports[2];
    taut::cuda::copy(reports, cells.reports(), sizeof reports, cudaStreamPerThread, true);
    taut::cuda::copy(y.data(), states.data(), y.size() * sizeof(double), cudaStreamPerThread, true);
    CHECK(reports[0].status == taut::Status::finished);
    CHECK(reports[1].steps == 1);
    CHECK(std::abs(y[n - 1] - (hot.y.back() + 400)) < 0.1);
    CHECK(std::abs(y.back() - 300) < 1e-6);
  }
}

namespace {

/// y' = t sum(y) / size, whose Jacobian, df/dt and event all need its lanes to take dual numbers.
struct Pooled {
  static constexpr int events = 1;
  int size;
  int scratch = size;

  TAUT_FN void rhs(auto t, auto y, auto /*p*/, auto dy, auto work, auto lanes) const {
    lanes.for_each(size, [&](int i) { work[i] = t * y[i]; });
    const auto total = lanes.sum(size, [&](int i) { return work[size - 1 - i]; });
    lanes.for_each(size, [&](int i) { dy[i] = total / size; });
  }
  TAUT_FN void event(auto /*t*/, auto y, auto /*p*/, auto g, auto /*work*/, auto lanes) const {
    const auto total = lanes.sum(size, [&](int i) { return y[i]; });
    lanes.for_each(1, [&](int) { g[0] = total - 2 * size; });
  }
};

}  // namespace

TEST_CASE("any model can share its loops among the lanes of a block") {
  for (const int size : {3, 45}) {
    const taut::Problem problem(Pooled{size}, Numbers(static_cast<std::size_t>(size), 1.0), {0.0, 2.0});
    const auto r = taut::solve(taut::Ensemble(problem, 2), taut::rodas5p, {.rtol = 1e-8}, taut::gpu);
    CHECK(r.last_t(1) == doctest::Approx(std::sqrt(2 * std::log(2.0))).epsilon(1e-7));
  }
}
