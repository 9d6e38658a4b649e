// The order of each method and of its interpolant.
#include <solver/ways.hpp>

#include <array>
#include <valarray>

namespace {

/// Nonlinear, coupled and time-dependent, with the solution (cos t, sin t) e^(t / 4).
struct Spiral {
  static constexpr int size = 2;
  TAUT_FN void stiff(auto t, auto y, auto /*p*/, auto dy) const {
    const auto off = 0.3 * (1 - (y[0] * y[0] + y[1] * y[1]) * exp(-t / 2));
    dy[0] = (0.25 + off) * y[0];
    dy[1] = (0.25 + off) * y[1];
  }
  TAUT_FN void rhs(auto t, auto y, auto p, auto dy) const {
    stiff(t, y, p, dy);
    dy[0] -= y[1];
    dy[1] += y[0];
  }
};

std::vector<double> spiral(double t) {
  return {std::cos(t) * std::exp(t / 4), std::sin(t) * std::exp(t / 4)};
}

double miss(const double* y, double t) { return std::hypot(y[0] - spiral(t)[0], y[1] - spiral(t)[1]); }

/// The errors of one step of size h from the exact solution: at its end, and inside it.
template <taut::Method method>
std::array<double, 2> local_errors(double h) {
  using Types = taut::SmallSystem<double, Spiral, method>;
  using Equations = taut::Equations<double, taut::FixedSpace<2>, Spiral, taut::View<double>>;
  using System = taut::System<Equations, typename Types::template Newton<typename Types::Spill>>;
  System system(Equations({}, {}, {}), {}, {0, 1e-10, nullptr});
  taut::StepperOf<method, System> stepper(system);
  const taut::Clock<double> clock{1, 0, 0, 9};
  std::vector<double> y = spiral(1);
  std::array<double, 2> yp{};
  system.rhs(1, y.data(), yp.data());
  system.weigh(y.data());
  stepper.start(system, y.data(), yp.data());
  REQUIRE(stepper.attempt(system, clock, h).outcome == taut::Outcome::done);
  REQUIRE(stepper.close(system, clock, h, false));
  stepper.interpolate(system, 0.3, y.data(), nullptr, 0);
  return {miss(stepper.proposal(system), 1 + h), miss(y.data(), 1 + 0.3 * h)};
}

template <taut::Method method>
void check_orders(taut::MethodConstant<method> /*constant*/, int order, int interpolant_order,
                  double h = 0.16) {
  CAPTURE(std::string(name(method)));
  const auto coarse = local_errors<method>(h);
  const auto fine = local_errors<method>(h / 2);
  CHECK(std::log2(coarse[0] / fine[0]) > order + 0.75);
  CHECK(std::log2(coarse[1] / fine[1]) > interpolant_order + 0.75);
}

/// The largest miss of the Runge-Kutta conditions of one order, up to 4.
template <int S>
double condition_error(const double (&a)[S][S], const double (&weights)[S], int order) {
  using Column = std::valarray<double>;
  const auto times_a = [&](const Column& v) {
    Column product(S);
    for (int i = 0; i < S; ++i) product[i] = (Column(a[i], S) * v).sum();
    return product;
  };
  const auto error = [&](const Column& v, double density) {
    return std::abs((Column(weights, S) * v).sum() - 1 / density);
  };
  const Column one(1.0, S);
  const Column c = times_a(one);
  if (order <= 2) return order == 1 ? error(one, 1) : error(c, 2);
  if (order == 3) return std::max(error(c * c, 3), error(times_a(c), 6));
  return std::max({error(c * c * c, 4), error(c * times_a(c), 8), error(times_a(c * c), 12),
                   error(times_a(times_a(c)), 24)});
}

template <class Tableau, int S>
void check_conditions(const Tableau& table, const double (&a)[S][S], int order, int embedded_order) {
  for (int k = 1; k <= order; ++k) CHECK(condition_error(a, table.a[S - 1], k) < 1e-14);
  for (int k = 1; k <= embedded_order; ++k) CHECK(condition_error(a, table.embedded, k) < 1e-14);
  for (int i = 0; i < S; ++i) CHECK(std::abs(std::valarray<double>(a[i], S).sum() - table.c[i]) < 1e-14);
}

}  // namespace

TEST_CASE("each tableau meets its order conditions") {
  namespace tableau = taut::tableau;
  check_conditions(tableau::TrBdf2::get(), tableau::TrBdf2::get().a, 2, 3);
  check_conditions(tableau::Esdirk4::get(), tableau::Esdirk4::get().a, 4, 3);
  check_conditions(tableau::Ark4::get(), tableau::Ark4::get().a, 4, 3);
  check_conditions(tableau::Ark4::get(), tableau::Ark4::get().explicit_a, 4, 3);
  check_conditions(tableau::Tsit5::get(), tableau::Tsit5::get().a, 4, 4);
}

TEST_CASE("each one-step method and its interpolant have their order") {
  check_orders(taut::tr_bdf2, 2, 2);
  check_orders(taut::esdirk4, 4, 3);
  check_orders(taut::imex4, 4, 3);
  check_orders(taut::rodas5p, 5, 4, 0.06);  // with no Newton error in the way, nearer the limit
  check_orders(taut::radau5, 5, 3);
  check_orders(taut::tsit5, 5, 4);
}

TEST_CASE("bdf and its interpolant reach order 5") {
  const auto run = [](double tolerance) {
    const auto s = taut::solve(taut::Problem(Spiral{}, spiral(0), {0, 20}), taut::bdf,
                               {.rtol = tolerance, .atol = tolerance, .dense = true});
    std::array<double, 3> result{static_cast<double>(s.stats.steps), miss(s.state(s.t.size() - 1).data(), 20),
                                 0};
    // Between steps the error adds to that at the steps only what the order allows.
    for (std::size_t k = s.t.size() / 2; k + 1 < s.t.size(); ++k) {
      const double middle = (s.t[k] + s.t[k + 1]) / 2;
      result[2] = std::max(result[2], miss(s.at(middle).data(), middle));
    }
    return result;
  };
  const auto coarse = run(1e-7);
  const auto fine = run(1e-12);
  for (const int kind : {1, 2})
    CHECK(std::log(coarse[kind] / fine[kind]) / std::log(fine[0] / coarse[0]) > 4.7);
}

TEST_CASE("the constants of the formulas are the published ones") {
  // The BDF coefficients in Nordsieck form, and the NDF error constants of Shampine & Reichelt.
  const taut::ndf::Order third = taut::ndf::order_constants(3);
  CHECK(third.update[1] == doctest::Approx(11.0 / 6));
  CHECK(third.update[2] == doctest::Approx(1));
  CHECK(third.update[3] == doctest::Approx(1.0 / 6));
  CHECK(taut::ndf::order_constants(5).gain == doctest::Approx(60.0 / 137));
  // They allow steps 26%, 26%, 26% and 12% longer than the BDF's.
  for (int k = 1; k <= 4; ++k) {
    const double gain = std::pow(1 / ((k + 1) * taut::ndf::order_constants(k).error), 1.0 / (k + 1));
    CHECK(gain == doctest::Approx(k < 4 ? 1.26 : 1.12).epsilon(0.003));
  }
}

TEST_CASE("tsit5 says when a problem is stiff") {
  const auto stiff = [](auto t, auto y, auto /*p*/, auto dy) { dy[0] = 1e6 * (cos(t) - y[0]); };
  const auto error = ways::of(taut::Problem(stiff, {0.0}, {0, 10}), {taut::tsit5})[1].failure();
  REQUIRE(error);
  CHECK(ways::mentions(*error, "stiff"));
  CHECK(error->partial().stats.steps < 1000);
}

namespace {

struct Relaxation {
  static constexpr int size = 1;
  TAUT_FN auto stiff_row(int /*i*/, auto t, auto y, auto /*p*/) const { return 1e6 * (cos(t) - y[0]); }
  TAUT_FN auto row(int i, auto t, auto y, auto p) const { return stiff_row(i, t, y, p) - sin(t); }
};

}  // namespace

TEST_CASE("imex4 treats only the stiff part implicitly") {
  const taut::Problem problem(Relaxation{}, {1.0}, {0, 3});
  const taut::Options options{.rtol = 1e-5, .atol = 1e-5, .save_at = {3}};
  for (const auto& s :
       {taut::solve(problem, taut::imex4, options), taut::solve(problem, taut::Method::imex4, options)}) {
    CHECK(std::abs(s.y(0, 0) - std::cos(3.0)) < 1e-4);
    CHECK(s.stats.steps < 1000);
  }
  const auto whole = [](auto /*t*/, auto y, auto /*p*/, auto dy) { dy[0] = -y[0]; };
  CHECK(ways::refuses([&] { taut::solve(taut::Problem(whole, {1.0}, {0, 1}), taut::imex4); }, "stiff part"));
}
