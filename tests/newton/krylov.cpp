#include <taut/linalg/bicgstab.hpp>
#include <taut/linalg/chebyshev.hpp>
#include <taut/linalg/gmres.hpp>
#include <taut/linalg/host_space.hpp>

#include <numeric>

#include "fixture.hpp"

namespace {

using taut::HostSpace, taut::KrylovResult;
using Vector = std::vector<double>;

/// Transport and diffusion on a line. Its inverse shrinks every vector.
struct Transport {
  int size;
  double diffusion;
  double wind;

  double row(int i, const double* v) const {
    const double left = i > 0 ? v[i - 1] : 0;
    const double right = i + 1 < size ? v[i + 1] : 0;
    return v[i] + diffusion * (2 * v[i] - left - right) + wind * (v[i] - left);
  }

  taut::Projections operator()(const double* v, const taut::Projector& projector) const {
    return taut::project(HostSpace(size), [&](int i) { return row(i, v); }, projector);
  }

  taut::ChebyshevProgress operator()(const taut::ChebyshevStep& step) const {
    return taut::take_step(HostSpace(size), [&](int i) { return row(i, step.x); }, step);
  }

  Vector times(const Vector& x) const {
    Vector b(size);
    (*this)(x.data(), {b.data()});
    return b;
  }
};

}  // namespace

#define METHODS taut::Gmres<HostSpace>, taut::Bicgstab<HostSpace>

TEST_CASE_TEMPLATE("a converged solve meets its goal in every component", Method, METHODS) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Transport a{1 + static_cast<int>(seed * seed * 13 % 700), 3.0 * seed, 0.5 * (seed % 4)};
    const Vector weight(a.size, 1e3);
    Vector expected = random_vector(a.size, seed);
    if (seed % 2 == 1) std::fill(expected.begin() + 1, expected.end(), 0);  // one active component
    Vector x = a.times(expected);
    const double error = std::pow(10.0, -2.0 - seed % 8);
    const taut::KrylovGoal goal = seed % 3 == 0 ? taut::KrylovGoal{weight.data(), 0, error}
                                                : taut::KrylovGoal{weight.data(), 1e3 * error};
    REQUIRE(Method(HostSpace(a.size)).solve(a, x.data(), goal).outcome == KrylovResult::converged);
    CHECK(largest_difference(x, expected) < (seed % 3 == 0 ? 1.5 : 1) * 4 * error);
  }
}

TEST_CASE_TEMPLATE("a solve that does not converge says so, and leaves b alone", Method, METHODS) {
  const Transport a{300, 1e4, 0};
  const Vector weight(a.size, 1);
  const Vector b = random_vector(a.size, 1);
  Method method{HostSpace(a.size)};

  Vector x = b;
  CHECK(method.solve(a, x.data(), {.weight = weight.data(), .absolute = 1e-9, .max_products = 10}).outcome ==
        KrylovResult::stalled);
  CHECK(x == b);

  const auto zero = [&](const double* /*v*/, const taut::Projector& projector) {
    return Transport{a.size, 0, 0}(Vector(a.size).data(), projector);
  };
  CHECK(method.solve(zero, x.data(), {weight.data(), 1e-9}).outcome == KrylovResult::stalled);
  CHECK(x == b);

  x[7] = NAN;
  CHECK(method.solve(a, x.data(), {weight.data(), 1e-9}).outcome == KrylovResult::not_finite);

  x.assign(a.size, 0);
  CHECK(method.solve(a, x.data(), {weight.data(), 0}).outcome == KrylovResult::converged);
  CHECK(x == Vector(a.size, 0));
}

TEST_CASE("BiCGStab recovers when the residual leaves the support of b") {
  const Transport a{40, 0, 5};
  const Vector weight(a.size, 1);
  Vector b(a.size);
  b[0] = 1;
  Vector x = b;
  REQUIRE(taut::Bicgstab(HostSpace(a.size)).solve(a, x.data(), {weight.data(), 1e-10}).outcome ==
          KrylovResult::converged);
  CHECK(largest_difference(a.times(x), b) < 1e-9);
}

TEST_CASE("Chebyshev's iteration meets its goal as soon as its theory says") {
  taut::Chebyshev method{HostSpace(200)};
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Transport a{200, 3.0 * seed, 0};
    const Vector weight(a.size, 1);
    const Vector expected = random_vector(a.size, seed);
    const double error = std::pow(10.0, -2.0 - seed / 3.0);
    const taut::Spectrum spectrum(4 * a.diffusion);
    Vector x = a.times(expected);
    const KrylovResult result = method.solve(a, x.data(), spectrum, {weight.data(), error});
    REQUIRE(result.outcome == KrylovResult::converged);
    CHECK(largest_difference(x, expected) < 4 * error);
    CHECK(result.products <= spectrum.products(2 * result.b_norm / error) + 1);
    CHECK(result.x_norm ==
          doctest::Approx(std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / a.size)));
  }
}

TEST_CASE("Chebyshev's iteration gives up soon on eigenvalues outside its interval, and leaves b alone") {
  const Vector weight(300, 1);
  const Vector b = random_vector(300, 1);
  const taut::Spectrum spectrum(100);
  taut::Chebyshev method{HostSpace(300)};
  for (const Transport a :
       {Transport{300, 30, 0}, Transport{300, 0, 50}, Transport{300, -1, 0}, Transport{300, 1e200, 0}}) {
    Vector x = b;
    const KrylovResult result = method.solve(a, x.data(), spectrum, {weight.data(), 1e-6});
    CHECK(result.outcome == KrylovResult::stalled);
    CHECK(result.products <= 2 * spectrum.products(4e6) + 2);
    CHECK(x == b);
  }

  Vector zero(300);
  CHECK(method.solve(Transport{300, 25, 0}, zero.data(), spectrum, {weight.data(), 0}).outcome ==
        KrylovResult::converged);
  CHECK(zero == Vector(300));
}
