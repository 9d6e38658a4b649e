// Losses, and the same gradients by forward sensitivities, on any device.
#pragma once

#include "models.hpp"

namespace gradients {

/// Component i at every observed time.
inline auto component(int i) {
  return [i](int /*k*/, auto /*t*/, auto y, auto /*p*/) { return y[i]; };
}

/// Observes every component, and integrates it by rows, with weights that differ from place to place.
struct Misfit {
  int integrals;
  TAUT_FN auto integrand_row(int i, auto t, auto y, auto p) const {
    return sin(i + t) * y[i] * (y[i] + p[0]);
  }
  auto observation(int k, auto /*t*/, auto y, auto p) const {
    auto sum = p[0] * p[0];
    for (int i = 0; i < y.size(); ++i) sum += std::cos(i + k) * y[i] * y[i];
    return sum;
  }
};

template <class M>
struct WithMisfit : M, Misfit {
  using Misfit::integrals;
  using Misfit::integrand_row;
};

template <class M, class D>
taut::Gradient forward_gradient(const taut::Problem<M>& problem, taut::Options options, D device) {
  const std::size_t n = problem.y0.size();
  const taut::Problem joined(WithMisfit<M>{problem.model, {static_cast<int>(n)}}, problem.y0,
                             {problem.t0, problem.t1}, problem.p);
  options.by.initial = taut::Selection::all();
  const auto s = sensitivities(joined, options, device);
  const std::size_t last = s.t.size() - 1;
  const auto slope = [&](const auto& of_y, const auto& of_integral) {
    double sum = 0;
    for (std::size_t i = 0; i < n; ++i) {
      sum += of_integral(i);
      for (std::size_t k = 0; k <= last; ++k) sum += 2 * std::cos(i + k) * s.y(k, i) * of_y(k, i);
    }
    return sum;
  };
  taut::Gradient g;
  g.loss = slope([&](auto k, auto i) { return s.y(k, i) / 2; }, [&](auto i) { return s.integral(last, i); });
  for (std::size_t j = 0; j < problem.p.size(); ++j) {
    g.dp.push_back(slope([&](auto k, auto i) { return s.dy_dp(k, i, j); },
                         [&](auto i) { return s.dintegral_dp(last, i, j); }));
  }
  for (std::size_t j = 0; j < n; ++j) {
    g.dy0.push_back(slope([&](auto k, auto i) { return s.dy_dy0(k, i, j); },
                          [&](auto i) { return s.dintegral_dy0(last, i, j); }));
  }
  g.loss += static_cast<double>(s.t.size()) * problem.p[0] * problem.p[0];
  g.dp[0] += static_cast<double>(s.t.size()) * 2 * problem.p[0];
  return g;
}

/// An entry is a sum of terms that may be as large as the largest entry.
inline void check_same(const std::vector<double>& got, const std::vector<double>& wanted, double rtol) {
  REQUIRE(got.size() == wanted.size());
  double size = 1;
  for (const double entry : wanted) size = std::max(size, 10 * std::abs(entry));
  for (std::size_t j = 0; j < got.size(); ++j) CHECK_MESSAGE(close(got[j] / size, wanted[j] / size, rtol), j);
}

inline void check_same(const taut::Gradient& got, const taut::Gradient& wanted, double rtol) {
  CHECK(close(got.loss, wanted.loss, rtol));
  check_same(got.dp, wanted.dp, rtol);
  check_same(got.dy0, wanted.dy0, rtol);
}

/// The last saved time must be t1.
template <class M, class D = taut::Cpu>
void check_modes_agree(const taut::Problem<M>& problem, taut::Options options, D device = {}) {
  const Misfit loss{static_cast<int>(problem.y0.size())};
  const taut::Gradient adjoint = gradient(problem, loss, taut::Method::automatic, options, device);
  const double rtol = options.rtol;
  options.rtol /= 100;
  check_same(adjoint, forward_gradient(problem, options, device), rtol);
}

}  // namespace gradients
