// Drives a Newton system directly, on any space, and compares its solutions with ones known beforehand.
#pragma once

#include <taut/linalg/sparse_matrix.hpp>
#include <taut/solver/newton/make_newton.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "models.hpp"

inline std::vector<double> random_vector(int size, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<double> uniform(0.5, 1.5);
  std::vector<double> v(size);
  for (double& x : v) x = uniform(generator);
  return v;
}

inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = taut::Larger{}(largest, std::fabs(a[i] - b[i]));
  return largest;
}

template <class S>
struct Fixture {
  S space;
  std::vector<double> p;
  taut::ArrayOf<S, double> weight;
  std::unique_ptr<taut::ErasedNewton<S>> newton;
  taut::Stats stats;

  template <class M>
  Fixture(const M& model, const taut::LinearOptions& options, double parameter = 30)
      : space(model.size),
        p{parameter},
        weight(taut::detail::upload(space, std::vector<double>(model.size, 1e6))),
        newton(taut::make_newton(space, model, {p, options, false})) {}

  void linearize(double t, const std::vector<double>& y) {
    const auto point = taut::detail::upload(space, y);
    const auto parameters = taut::detail::upload(space, p);
    newton->linearize(parameters.data(), {t, point.data(), point.data(), weight.data()}, stats);
    taut::detail::download(space, point.data(), 1);  // the arrays must outlive the work on them
  }

  /// Empty if the solve failed.
  std::vector<double> solve(const std::vector<double>& b, double absolute = 1e-3, double relative = 0) {
    auto x = taut::detail::upload(space, b);
    if (!newton->solve(x.data(), {weight.data(), absolute, relative}, stats)) return {};
    return taut::detail::download(space, x.data(), space.size());
  }

  double ring_error(bool implicit, double t, double gamma, double absolute = 1e-3, double relative = 0) {
    const int n = space.size();
    const std::vector<double> y = random_vector(n, 2);
    const std::vector<double> expected = random_vector(n, 3);
    linearize(t, y);
    REQUIRE(newton->factor(gamma, stats));
    const auto x = solve(ring::Size{n}.multiply(implicit, t, y, p[0], gamma, expected), absolute, relative);
    REQUIRE(!x.empty());
    return largest_difference(x, expected);
  }
};
