#include <chemistry/references.hpp>

using namespace references;

namespace {

using Dual = taut::ad::Dual<double>;

template <class S>
std::vector<S> slopes(const Reactor& reactor, const std::vector<S>& y, double held) {
  std::vector<S> dy(y.size());
  std::vector<S> work(static_cast<std::size_t>(reactor.scratch));
  const S p = held;
  reactor.rhs(S(0), taut::View(y.data(), reactor.size), taut::View(&p, 1),
              taut::View(dy.data(), reactor.size), taut::View(work.data(), reactor.scratch), taut::OneLane{});
  return dy;
}

template <class Check>
void for_each_case(const std::string& kind, const Check& check) {
  for (const std::string& name : mechanisms) {
    const Gas gas = read_gas(name + ".tables");
    for (const Case& given : cases_of(name + kind, gas)) {
      INFO(name, " at ", given.y.back(), " K and ", given.held);
      check(name, gas, given);
    }
  }
}

template <class Action>
bool refuses(const Action& action, const std::string& words) {
  try {
    action();
  } catch (const taut::InputError& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

}  // namespace

TEST_CASE("rates agree with Cantera's at random states") {
  CHECK(read_gas("dodecane.tables").names.size() == 100);
  for_each_case(".rates", [](const std::string& /*name*/, const Gas& gas, const Case& given) {
    const Numbers dy = slopes(Reactor(gas.mechanism, given.constant), given.y, given.held);
    for (std::size_t i = 0; i < dy.size(); ++i)
      CHECK(std::abs(dy[i] - given.answer[i]) <= 1e-10 * given.answer[dy.size() + i]);
  });
}

TEST_CASE("the reactor's Jacobian is that of dual numbers") {
  for_each_case(".rates", [](const std::string& /*name*/, const Gas& gas, const Case& given) {
    const Reactor reactor(gas.mechanism, given.constant);
    const int n = reactor.size;
    Numbers entries(static_cast<std::size_t>(n * n));
    Numbers work(static_cast<std::size_t>(reactor.jacobian_scratch));
    const taut::Jacobian matrix(n, entries.data());
    reactor.jacobian(0.0, taut::View(given.y.data(), n), taut::View(&given.held, 1), matrix,
                     taut::View(work.data(), reactor.jacobian_scratch), taut::OneLane{});
    int wrong = 0;
    for (int j = 0; j < n; ++j) {
      std::vector<Dual> y(given.y.begin(), given.y.end());
      y[j] = Dual(given.y[j], 1);
      const std::vector<Dual> dy = slopes(reactor, y, given.held);
      for (int i = 0; i < n; ++i) {
        const double gross = given.answer[n + i] / (j < n - 1 ? 1 : given.y[j]);
        const double exact = dy[i].slope;
        wrong += std::abs(matrix(i, j) - exact) <= 1e-9 * (std::abs(exact) + gross) ? 0 : 1;
      }
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("ignition delays agree with Cantera's, and mass and elements are conserved") {
  for_each_case(".ignitions", [](const std::string& name, const Gas& gas, const Case& given) {
    const auto s = taut::solve(ignition(gas, given), {.rtol = 1e-6, .atol = 1e-15});
    REQUIRE(s.events.size() == 1);
    CHECK(std::abs(s.events[0].t / given.answer[0] - 1) < 1e-3);

    std::vector<Numbers> invariants = rows_of(name + ".elements");
    invariants.emplace_back(gas.names.size(), 1.0);
    for (const Numbers& share : invariants) {
      double change = 0;
      for (std::size_t k = 0; k < share.size(); ++k)
        change += share[k] * (s.y(s.t.size() - 1, k) - given.y[k]);
      CHECK(std::abs(change) < 1e-12);
    }
  });
}

TEST_CASE("the solver of a block, run on the host, finds the same delay") {
  const Gas gas = read_gas("gri30.tables");
  const Case given = cases_of("gri30.ignitions", gas)[4];
  auto problem = ignition(gas, given);
  double end = 0;
  taut::Report report{};
  const taut::Batch<double> batch{.count = 1,
                                  .parameters = 2,
                                  .schedule = {.t0 = 0, .t1 = 1},
                                  .tolerances = {1e-6, 1e-12, nullptr},
                                  .y0 = {problem.y0.data()},
                                  .p = {problem.p.data()},
                                  .last_t = &end,
                                  .reports = &report};
  taut::detail::solve_in_team<taut::Method::rodas5p>(taut::HostSpace(problem.model.size), batch, 0,
                                                     problem.model);
  CHECK(report.status == taut::Status::stopped_by_event);
  CHECK(std::abs(end / given.answer[0] - 1) < 1e-4);
}

TEST_CASE("a mixture is given in moles") {
  const Gas gas = read_gas("h2o2.tables");
  const Case given = cases_of("h2o2.ignitions", gas)[1];
  const Numbers y = gas.state({{"H2", 2}, {"O2", 1}, {"N2", 3.76}}, 900);
  for (std::size_t i = 0; i < y.size(); ++i) CHECK(y[i] == doctest::Approx(given.y[i]).epsilon(1e-12));
  CHECK(gas.density(y, 101325) == doctest::Approx(given.held).epsilon(1e-12));
  CHECK(refuses([&] { gas.state({{"CH4", 1}}, 900); }, "no species CH4"));
  CHECK(refuses([&] { gas.state({{"H2", -1}}, 900); }, "moles of H2"));
  CHECK(refuses([&] { gas.state({}, 900); }, "some gas"));
  CHECK(refuses([&] { gas.density({1, 900}, 1e5); }, "10 mass fractions"));
}

TEST_CASE("tables that are missing or cut short are refused") {
  CHECK(refuses([] { read_gas("absent.tables"); }, "cannot open absent.tables"));
  std::ostringstream whole;
  whole << std::ifstream("h2o2.tables").rdbuf();
  const std::string text = whole.str();
  for (std::size_t length = 0; length + 1 < text.size(); length += 37) {
    std::istringstream part(text.substr(0, length));
    CHECK(refuses([&] { read_gas(part); }, "export_mechanism.py"));
  }
}
