#pragma once

#include <taut/solver/model/members.hpp>

#include <type_traits>
#include <utility>
#include <vector>

namespace taut {

/// Where a solve starts and ends. `t1 < t0` integrates backwards.
struct Interval {
  double t0;
  double t1;
};

/// A lambda or function `f(t, y, p, dy)` as a model, for the CPU.
template <class F>
struct Function {
  mutable F f;
  int size;

  template <class T, class Y, class P, class Dy>
    requires std::is_invocable_v<F&, T, Y, P, Dy>
  void rhs(T t, Y y, P p, Dy dy) const {
    f(t, y, p, dy);
  }
};

template <class F>
concept Callable = std::is_invocable_v<F&, double, View<const double>, View<const double>, View<double>>;

template <class M>
struct Problem {
  static_assert(
      requires(const M& m) { static_cast<int>(m.size); },
      "a model needs `static constexpr int size = N;`, or a member `int size;`; a lambda takes "
      "`(auto t, auto y, auto p, auto dy)`");
  static_assert(
      member::Has<M, member::Rhs> || FullyImplicit<M> || LaunchesKernels<M>,
      "a model needs `TAUT_FN void rhs(auto t, auto y, auto p, auto dy) const` (mind the const), or "
      "`TAUT_FN auto row(int i, auto t, auto y, auto p) const`");

  M model;
  std::vector<double> y0;
  double t0;
  double t1;
  std::vector<double> p;

  Problem(M equations, std::vector<double> start, Interval interval, std::vector<double> parameters = {})
      : model(std::move(equations)),
        y0(std::move(start)),
        t0(interval.t0),
        t1(interval.t1),
        p(std::move(parameters)) {}

  template <Callable F>
  Problem(F f, std::vector<double> start, Interval interval, std::vector<double> parameters = {})
      : model{std::move(f), static_cast<int>(start.size())},
        y0(std::move(start)),
        t0(interval.t0),
        t1(interval.t1),
        p(std::move(parameters)) {}
};

template <Callable F>
Problem(F, std::vector<double>, Interval) -> Problem<Function<F>>;
template <Callable F>
Problem(F, std::vector<double>, Interval, std::vector<double>) -> Problem<Function<F>>;

}  // namespace taut
