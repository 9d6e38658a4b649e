// Each problem against its published values, with each method that suits it.
#include <taut/problems/catalogue.hpp>

#include <doctest/doctest.h>

namespace {

using namespace taut::problems;
using taut::Method;

const std::vector<Method> implicit_methods = {Method::automatic, Method::bdf,     Method::tr_bdf2,
                                              Method::esdirk4,   Method::rodas5p, Method::radau5};

}  // namespace

TEST_CASE("every implicit method reaches the published values") {
  for (const AnyStandard& standard : catalogue()) {
    const Description& about = describe(standard);
    if (about.name == "caraxis" || about.name == "coagulation") continue;
    for (const Method method : implicit_methods) {
      INFO(about.name, " by ", std::string(name(method)));
      CHECK_NOTHROW(CHECK_LT(about.error(solve(standard, method, about.options(1e-6))), 1e-4));
    }
  }
}

TEST_CASE("rodas5p keeps rounding out of the sum that e5 conserves") {
  const AnyStandard standard = taut::problems::find("e5");
  const Description& about = describe(standard);
  for (const double rtol : {1e-5, 1e-6, 1e-7})
    CHECK_LT(about.error(solve(standard, Method::rodas5p, about.options(rtol))), 10 * rtol);
}

TEST_CASE("the default method gets more digits from a tighter tolerance") {
  for (const AnyStandard& standard : catalogue()) {
    const Description& about = describe(standard);
    if (about.name == "caraxis" || about.name == "coagulation") continue;
    INFO(about.name);
    CHECK_NOTHROW(CHECK_LT(about.error(solve(standard, Method::automatic, about.options(1e-9))), 1e-7));
  }
}

TEST_CASE("a circuit gets through its diodes' switching at any loose tolerance, also with restarts") {
  const auto standard = transamp();
  for (int k = 0; k < 100; ++k) {
    taut::Options options = standard.options(1e-2 * std::pow(0.95, k));
    for (int jump = 1; jump <= 30; ++jump) options.jumps.push_back(standard.problem.t1 * jump / 31);
    INFO(options.rtol);
    CHECK_NOTHROW(CHECK_LT(standard.error(solve(standard, Method::bdf, options)), 100 * options.rtol));
  }
}

TEST_CASE("the explicit method solves the mildly stiff Brusselator") {
  const auto standard = brusselator2d();
  CHECK_LT(standard.error(solve(standard, Method::tsit5, standard.options(1e-6))), 1e-4);
}

TEST_CASE("caraxis, of index 3, is solved by radau5") {
  const auto standard = caraxis();
  for (const Method method : {Method::automatic, Method::radau5}) {
    INFO(std::string(name(method)));
    const taut::Solution solution = solve(standard, method, standard.options(1e-8));
    // Velocities and multipliers get fewer digits than positions.
    for (int i = 0; i < 4; ++i) CHECK_LT(std::abs(solution.y(0, i) - standard.reference.value(0, i)), 1e-6);
    CHECK_LT(standard.error(solution), 1e-4);
  }
}

TEST_CASE("roberts_roots has its two events at the published times") {
  const auto standard = roberts_roots();
  for (const Method method : implicit_methods) {
    INFO(std::string(name(method)));
    const taut::Solution solution = solve(standard, method, standard.options(1e-6));
    REQUIRE(solution.events.size() == 2);
    CHECK(solution.events[0].index == 1);
    CHECK(solution.events[1].index == 0);
    for (const auto& event : solution.events) {
      CHECK_LT(std::abs(event.t / standard.event_times[event.index] - 1), 1e-4);
    }
  }
}

TEST_CASE("coagulation keeps its mass") {
  const auto standard = coagulation();
  for (const Method method : implicit_methods) {
    INFO(std::string(name(method)));
    const taut::Solution solution = solve(standard, method, {.save_at = {standard.problem.t1}});
    double mass = 0;
    for (int i = 0; i < 64; ++i) mass += (i + 1) * solution.y(0, i);
    CHECK_LT(std::abs(mass - 1), 1e-7);
    CHECK_LT(solution.y(0, 0), 0.5);
  }
}

TEST_CASE("a mistyped name gets the valid ones, and only a grid takes a size") {
  CHECK_THROWS_WITH_AS(find("robertsen"), doctest::Contains("robertson, robertson_dae"), taut::InputError);
  CHECK_THROWS_WITH_AS(find("hires", 10), doctest::Contains("fixed size"), taut::InputError);
  CHECK_THROWS_AS(find("heat2d", 2), taut::InputError);
  CHECK(std::get<Standard<Foodweb>>(find("foodweb", 5)).problem.y0.size() == 50);
}
