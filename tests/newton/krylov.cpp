#include <taut/linalg/bicgstab.hpp>
#include <taut/linalg/gmres.hpp>
#include <taut/linalg/host_space.hpp>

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
