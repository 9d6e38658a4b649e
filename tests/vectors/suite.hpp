// One suite for every space. Each operation is compared with a plain loop on the host.
#pragma once

#include <taut/linalg/fixed_space.hpp>
#include <taut/linalg/index_vector.hpp>
#include <taut/linalg/vector_operations.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

namespace suite {

using taut::Vector;

/// FixedSpace<N>, or a space of S's kind with N components.
template <int N, class S>
auto sized() -> std::conditional_t<taut::StaticSpace<S>, taut::FixedSpace<N>, S> {
  if constexpr (taut::StaticSpace<S>) {
    return {};
  } else {
    return S(N);
  }
}

/// Each part lies between 0.5 and 1.5 in size, with either sign.
template <class T>
std::vector<T> random_values(int size, unsigned seed) {
  using Real = taut::element::Real<T>;
  std::mt19937 random(seed);
  const auto draw = [&random] {
    const Real x = std::uniform_real_distribution<Real>(-1, 1)(random);
    return x + std::copysign(Real{0.5}, x);
  };
  std::vector<T> values(size);
  for (T& value : values) {
    value = draw();
    if constexpr (taut::element::is_complex<T>) value.imag(draw());
  }
  return values;
}

template <class T>
constexpr double epsilon = std::numeric_limits<taut::element::Real<T>>::epsilon();

template <class T, class Expected>
bool matches(const std::vector<T>& values, Expected expected) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!(std::abs(values[i] - expected(i)) <= 16 * epsilon<T>)) return false;
  }
  return true;
}

template <class T, class S>
void arithmetic(const S& space) {
  const std::vector<T> a = random_values<T>(space.size(), 1);
  const std::vector<T> b = random_values<T>(space.size(), 2);
  const std::vector<T> factors = random_values<T>(2, 3);
  const Vector<T, S> x(space, a);
  const Vector<T, S> y(space, b);
  Vector<T, S> out(space);
  CHECK(to_host(x) == a);
  CHECK(to_host(out) == std::vector<T>(a.size()));

  add(x, y.view(), out.view());
  CHECK(matches(to_host(out), [&](auto i) { return a[i] + b[i]; }));
  subtract(x, y, out);
  CHECK(matches(to_host(out), [&](auto i) { return a[i] - b[i]; }));
  multiply(x, y, out);
  CHECK(matches(to_host(out), [&](auto i) { return a[i] * b[i]; }));
  copy(x, out);
  divide(out, y, out);
  CHECK(matches(to_host(out), [&](auto i) { return a[i] / b[i]; }));

  out = y;
  axpy(factors[0], x, factors[1], out);
  CHECK(matches(to_host(out), [&](auto i) { return factors[0] * a[i] + factors[1] * b[i]; }));
  CHECK(to_host(y) == b);
  fill(out, std::numeric_limits<taut::element::Real<T>>::quiet_NaN());
  axpy(factors[0], x, 0, out);
  CHECK(matches(to_host(out), [&](auto i) { return factors[0] * a[i]; }));
  from_host(b, out);
  scale(factors[1], out);
  CHECK(matches(to_host(out), [&](auto i) { return factors[1] * b[i]; }));

  fill(out, factors[0]);
  std::vector<T> expected(a.size(), factors[0]);
  if (space.size() > 0) {
    set(out, space.size() - 1, expected.back() = factors[1]);
    CHECK(get(x, space.size() - 1) == a.back());
  }
  CHECK(to_host(out) == expected);
}

template <class T, class S>
void reductions(const S& space) {
  using Real = taut::element::Real<T>;
  using Wide = std::complex<long double>;
  const std::vector<T> a = random_values<T>(space.size(), 4);
  const std::vector<T> b = random_values<T>(space.size(), 5);
  std::vector<Real> atol = random_values<Real>(space.size(), 6);
  for (Real& value : atol) value = std::abs(value);

  Wide inner = 0;
  long double sum = 0;
  long double squares = 0;
  long double largest = 0;
  long double weighted = 0;
  long double uniformly_weighted = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const long double size = std::abs(a[i]);
    inner += std::conj(Wide(a[i])) * Wide(b[i]);
    sum += size;
    squares += size * size;
    largest = std::max(largest, size);
    const long double relative = std::abs(b[i]) * 0.25L;
    weighted += size * size / ((relative + atol[i]) * (relative + atol[i]));
    uniformly_weighted += size * size / ((relative + 2) * (relative + 2));
  }

  const Vector<T, S> x(space, a);
  const Vector<T, S> y(space, b);
  const long double rounding = (8 + std::sqrt(space.size())) * epsilon<T>;
  const auto near = [rounding](long double value, long double exact) {
    return std::abs(value - exact) <= rounding * exact;
  };
  CHECK(std::abs(Wide(dot(x, y)) - inner) <= rounding * squares);
  CHECK(near(norm_1(x), sum));
  CHECK(near(norm_2(x), std::sqrt(squares)));
  CHECK(std::abs(norm_max(x) - largest) <= 4 * epsilon<T>);
  CHECK(near(weighted_squared_norm(x, y, 0.25, Vector<Real, S>(space, atol)), weighted));
  CHECK(near(weighted_squared_norm(x, y, 0.25, 2), uniformly_weighted));

  const T first = dot(x, y);
  for (int repeat = 0; repeat < 5; ++repeat) CHECK(dot(x, y) == first);

  Vector<T, S> extreme(space);
  CHECK(norm_2(extreme) == 0);
  for (const Real factor : {std::numeric_limits<Real>::min() * 4, std::numeric_limits<Real>::max() / 8192}) {
    axpy(factor, x, 0, extreme);
    CHECK(near(norm_2(extreme), std::sqrt(squares) * factor));
  }
  if (space.size() == 0) return;
  set(extreme, space.size() / 2, std::numeric_limits<Real>::quiet_NaN());
  CHECK(std::isnan(norm_1(extreme)));
  CHECK(std::isnan(norm_2(extreme)));
  CHECK(std::isnan(norm_max(extreme)));
}

template <class Real, class S>
void random_events(const S& space) {
  std::vector<Real> g0 = random_values<Real>(space.size(), 7);
  std::vector<Real> g1 = random_values<Real>(space.size(), 8);
  taut::EventScan<Real> expected{false, 0, -1};
  for (int i = 0; i < space.size(); ++i) {
    const Real fraction = std::abs(g1[i] / (g1[i] - g0[i]));
    if (g0[i] * g1[i] < 0 && fraction > expected.fraction) expected = {false, fraction, i};
  }
  const auto scan = [&] { return scan_events(Vector<Real, S>(space, g0), Vector<Real, S>(space, g1)); };
  CHECK(scan() == expected);
  if (space.size() < 3) return;

  std::fill(g0.begin(), g0.end(), -1);
  std::fill(g1.begin(), g1.end(), 3);
  g1.front() = -1;
  g1.back() = 0;
  CHECK(scan() == taut::EventScan<Real>{true, 0.75, 1});
}

template <class Real, class S>
void event_cases() {
  using Three = Vector<Real, decltype(sized<3, S>())>;
  using Scan = taut::EventScan<Real>;
  const Three g0{1, -2, 3};
  CHECK(scan_events(g0, Three{1, 2, 3}) == Scan{false, 0.5, 1});
  CHECK(scan_events(g0, Three{1, 2, 0}) == Scan{true, 0.5, 1});
  CHECK(scan_events(g0, g0) == Scan{false, 0, -1});
  CHECK(scan_events(Three{0, 0, 1}, Three{1, -1, 1}) == Scan{false, 0, -1});

  const Real tiny = std::numeric_limits<Real>::min();
  const Real huge = std::numeric_limits<Real>::max();
  const Real infinity = std::numeric_limits<Real>::infinity();
  CHECK(scan_events(Three{1, 1, tiny}, Three{1, 1, -tiny}) == Scan{false, 0.5, 2});
  CHECK(scan_events(Three{1, huge, 1}, Three{1, -huge, 1}) == Scan{false, 0.5, 1});
  CHECK(scan_events(Three{1, huge, 1}, Three{1, -tiny, 1}) == Scan{false, 0, 1});
  CHECK(scan_events(g0, Three{-1, infinity, 3}) == Scan{false, 1, 1});
}

template <class T, class S>
void index_cases() {
  using Five = Vector<T, decltype(sized<5, S>())>;
  using Three = Vector<T, decltype(sized<3, S>())>;
  using Indices = taut::IndexVector<decltype(sized<3, S>())>;
  const Five x{10, 11, 12, 13, 14};
  const Indices some{4, 0, 2};
  const Indices repeated{1, 1, 3};
  Three few(sized<3, S>());
  Five all(sized<5, S>());

  gather(x, repeated, few);
  CHECK(to_host(few) == std::vector<T>{11, 11, 13});
  gather(x, some, few);
  scatter(few, some, all);
  CHECK(to_host(all) == std::vector<T>{10, 0, 12, 0, 14});
  assign_at(7, some, all);
  copy_at(x, repeated, all);
  CHECK(to_host(all) == std::vector<T>{7, 11, 7, 13, 7});

  CHECK_THROWS_WITH_AS(gather(x, Indices{0, 5, 1}, few), doctest::Contains("index 5"), taut::InputError);
  CHECK_THROWS_WITH_AS(assign_at(1, Indices{0, -1, 1}, all), doctest::Contains("index -1"), taut::InputError);
  CHECK_THROWS_WITH_AS(scatter(few, repeated, all), doctest::Contains("repeated"), taut::InputError);
  CHECK_THROWS_WITH_AS(gather(few, Indices{2, 1, 0}, few), doctest::Contains("overlap"), taut::InputError);
  CHECK_THROWS_AS(scatter(few, Indices{0, 1, 5}, all), taut::InputError);
  CHECK_THROWS_AS(copy_at(x, Indices{0, 1, 5}, all), taut::InputError);
  CHECK_THROWS_AS(gather(x, some, all), taut::InputError);
  CHECK_THROWS_AS(scatter(x, some, all), taut::InputError);
  CHECK_THROWS_AS(copy_at(few, some, all), taut::InputError);
}

template <class T, class S>
void permutation(const S& space) {
  std::vector<int> order(space.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(order.size()));
  const taut::IndexVector<S> indices(space, order);
  const std::vector<T> a = random_values<T>(space.size(), 9);
  Vector<T, S> shuffled(space);
  Vector<T, S> restored(space);
  gather(Vector<T, S>(space, a), indices, shuffled);
  scatter(shuffled, indices, restored);
  CHECK(matches(to_host(shuffled), [&](auto i) { return a[order[i]]; }));
  CHECK(to_host(restored) == a);
}

template <class S>
void refusals() {
  Vector<double, decltype(sized<3, S>())> x{1, 2, 3};
  Vector<double, decltype(sized<2, S>())> y{1, 2};
  std::vector<double> host(2);
  CHECK_THROWS_WITH_AS(axpy(1, x, 1, y), doctest::Contains("axpy: the lengths 3 and 2"), taut::InputError);
  CHECK_THROWS_AS(copy(x, y), taut::InputError);
  CHECK_THROWS_AS(add(x, y, x), taut::InputError);
  CHECK_THROWS_AS(divide(x, x, y), taut::InputError);
  CHECK_THROWS_AS(dot(x, y), taut::InputError);
  CHECK_THROWS_AS(weighted_squared_norm(x, y, 1, 1), taut::InputError);
  CHECK_THROWS_AS(weighted_squared_norm(x, x, 1, y), taut::InputError);
  CHECK_THROWS_AS(scan_events(x, y), taut::InputError);
  CHECK_THROWS_AS(from_host(host, x), taut::InputError);
  CHECK_THROWS_AS(to_host(x, host), taut::InputError);
  CHECK_THROWS_AS(decltype(x)(x.space(), host), taut::InputError);
  CHECK_THROWS_AS(get(x, 3), taut::InputError);
  CHECK_THROWS_AS(set(x, -1, 0), taut::InputError);
}

template <class S>
void slices() {
  Vector<double, S> x{1, 2, 3, 4, 5};
  axpy(10, slice(x, 0, 2), 1, slice(x, 3, 2));
  CHECK(to_host(x) == std::vector<double>{1, 2, 3, 14, 25});
  CHECK(norm_1(slice(x, 5, 0)) == 0);
  CHECK_THROWS_AS(slice(x, 4, 2), taut::InputError);
  CHECK_THROWS_AS((Vector<double, S>(S(-1))), taut::InputError);
}

template <class T, class S>
void properties(const S& space) {
  CAPTURE(space.size());
  arithmetic<T>(space);
  reductions<T>(space);
  permutation<T>(space);
  if constexpr (!taut::element::is_complex<T>) random_events<T>(space);
}

template <class S>
void worked_cases() {
  event_cases<float, S>();
  event_cases<double, S>();
  index_cases<double, S>();
  index_cases<std::complex<float>, S>();
  refusals<S>();
  if constexpr (!taut::StaticSpace<S>) slices<S>();
}

}  // namespace suite
