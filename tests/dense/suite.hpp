// One suite for host and device. The including file names the space `TestSpace` first.
#pragma once

#include <taut/linalg/dense/lu.hpp>
#include <taut/linalg/dense/qr.hpp>
#include <taut/linalg/dense/svd.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

#include "oracle.hpp"

namespace suite {

using namespace oracle;  // NOLINT(google-build-using-namespace): the suite reads as mathematics
using taut::InputError;
using taut::element::is_complex;
using Elements = std::tuple<float, double, std::complex<float>, std::complex<double>>;

template <class T>
using Matrix = taut::Matrix<T, TestSpace>;
template <class T>
using Lu = taut::Lu<T, TestSpace>;
template <class T>
using Qr = taut::Qr<T, TestSpace>;
template <class T>
using Svd = taut::Svd<T, TestSpace>;
template <class T>
using Limits = std::numeric_limits<taut::element::Real<T>>;

template <class T>
Matrix<T> narrow(const Batch& a, double factor = 1) {
  std::vector<T> values(a.shape().elements());
  std::transform(a.data(), a.data() + values.size(), values.begin(), [factor](Number x) {
    if constexpr (is_complex<T>) {
      return T(x * factor);
    } else {
      return static_cast<T>(x.real() * factor);
    }
  });
  return {a.shape(), values};
}

template <class T>
Batch wide(const Matrix<T>& a, double factor = 1) {
  const taut::Matrix<T> host = to_host(a);
  Batch result(a.shape());
  std::transform(host.data(), host.data() + a.shape().elements(), result.data(),
                 [factor](T x) { return Number(x) * factor; });
  return result;
}

/// A bound on the backward error, in the Frobenius norm, for matrices of 2-norm 1.
template <class T>
double rounding(MatrixShape shape) {
  return 10.0 * std::max({shape.rows, shape.cols, 1}) * Limits<T>::epsilon();
}

// Between them these reach every kernel and library routine, with sizes on both sides of each boundary.
inline const std::vector<MatrixShape> squares{
    {0, 0, 1},   {0, 0, 3},   {3, 3, 0},   {1, 1, 1},   {2, 2, 5},   {4, 4, 67},  {5, 5, 9},  {8, 8, 17},
    {13, 13, 1}, {16, 16, 9}, {17, 17, 3}, {32, 32, 5}, {33, 33, 1}, {33, 33, 9}, {70, 70, 2}};
inline const std::vector<MatrixShape> oblongs{{4, 0, 2},   {0, 4, 2},   {4, 1, 3},  {1, 4, 3},  {7, 3, 1},
                                              {3, 7, 11},  {32, 9, 4},  {9, 32, 4}, {45, 6, 9}, {6, 45, 9},
                                              {60, 37, 1}, {37, 60, 2}, {300, 5, 2}};

/// Calls check(shape, condition) for well- and ill-conditioned matrices of each shape.
template <class T, class Check>
void for_each_case(const std::vector<MatrixShape>& shapes, Check check) {
  for (const MatrixShape shape : shapes) {
    for (const double condition : {10.0, 1e-3 / Limits<T>::epsilon()}) {
      INFO(shape.rows, " x ", shape.cols, " x ", shape.count, ", condition ", condition);
      check(shape, condition);
    }
  }
}

template <class T>
void check_lu(MatrixShape shape, double condition) {
  const Known known(shape, is_complex<T>, condition, shape.rows);
  const Lu<T> lu(narrow<T>(known.a));
  const Batch p = wide(lu.p());
  const Batch l = wide(lu.l());
  const Batch u = wide(lu.u());
  CHECK(skew(p) == 0);
  CHECK(is_upper(u));
  CHECK(is_upper(adjoint(l)));
  CHECK(std::all_of(l.data(), l.data() + shape.elements(), [](Number x) { return std::norm(x) <= 2; }));
  CHECK(distance(product(p, known.a), product(l, u)) <= rounding<T>(shape));
  CHECK_FALSE(lu.singular());

  for (const int columns : {0, 1, 3}) {
    Matrix<T> b = narrow<T>(random({shape.rows, columns, shape.count}, is_complex<T>, 3));
    const Batch given = wide(b);
    const Batch x = wide(lu.solve(b));
    CHECK(distance(product(known.a, x), given) <= rounding<T>(shape) * norm(x));
    lu.apply_pivots(b);
    CHECK(distance(wide(b), product(p, given)) == 0);
    lu.apply_inverse_pivots(b);
    CHECK(distance(wide(b), given) == 0);
  }
}

template <class T>
void check_qr(MatrixShape shape, double condition) {
  const Known known(shape, is_complex<T>, condition, shape.diagonal());
  const Qr<T> qr(narrow<T>(known.a));
  const Batch q = wide(qr.q());
  const Batch r = wide(qr.r());
  const double bound = rounding<T>(shape);
  CHECK(q.cols() == shape.diagonal());
  CHECK(skew(q) <= bound);
  CHECK(is_upper(r));
  CHECK(distance(product(q, r), known.a) <= bound);

  for (const int columns : {0, 1, 3}) {
    const Batch given = random({shape.rows, columns, shape.count}, is_complex<T>, 4);
    Matrix<T> b = narrow<T>(given);
    if (shape.rows >= shape.cols) {
      const Batch x = wide(qr.solve(b));
      const Batch exact = product(known.pseudo_inverse, given);
      const Batch normal = adjoint(known.a);
      CHECK(distance(product(normal, product(known.a, x)), product(normal, given)) <=
            bound * (norm(x) + norm(given)));
      CHECK(distance(x, exact) <= bound * condition * (norm(exact) + condition * norm(given)));
    }
    qr.apply_qh(b);
    CHECK(distance(top(wide(b), q.cols()), product(adjoint(q), given)) <= bound * norm(given));
    qr.apply_q(b);
    CHECK(distance(wide(b), given) <= bound * norm(given));
  }
}

/// Checks that the factors are an SVD of `a`, once their values are multiplied by `factor`, and gives those.
template <class T>
std::vector<double> check_svd_factors(const Svd<T>& svd, const Batch& a, double factor = 1) {
  const double bound = rounding<T>(a.shape());
  const int values = a.shape().diagonal();
  std::vector<double> s;
  for (const double value : to_host(svd.s())) s.push_back(value * factor);
  const Batch u = wide(svd.u());
  const Batch vh = wide(svd.vh());
  CHECK_FALSE(svd.failed());
  CHECK(skew(u) <= bound);
  CHECK(skew(adjoint(vh)) <= bound);
  CHECK(distance(product(product(u, diagonal(s, values, a.count())), vh), a) <= bound * norm(a));
  for (auto first = s.begin(); first != s.end(); first += values) {
    CHECK(std::is_sorted(first, first + values, std::greater<>{}));
  }
  return s;
}

template <class T>
void check_svd(MatrixShape shape, double condition, int rank) {
  CAPTURE(rank);
  const Known known(shape, is_complex<T>, condition, rank);
  const Svd<T> svd(narrow<T>(known.a));
  const double bound = rounding<T>(shape);
  const std::vector<double> s = check_svd_factors(svd, known.a);
  CHECK(std::ranges::equal(s, known.s, [bound](double x, double y) { return std::abs(x - y) <= bound; }));
  CHECK(to_host(svd.rank()) == std::vector<int>(shape.count, rank));
  CHECK(svd.singular() == (rank < shape.diagonal() && shape.count > 0));
  if (rank == shape.diagonal()) {
    const double expected = rank > 1 ? condition : 1;
    for (const double ratio : to_host(svd.condition_number())) {
      CHECK(std::abs(ratio / expected - 1) <= bound * expected);
    }
  }

  for (const int columns : {0, 1, 3}) {
    const Batch b = random({shape.rows, columns, shape.count}, is_complex<T>, 5);
    const Batch exact = product(known.pseudo_inverse, b);
    const Batch x = wide(svd.solve(narrow<T>(b)));
    const Batch normal = adjoint(known.a);
    CHECK(distance(product(normal, product(known.a, x)), product(normal, b)) <= bound * (norm(x) + norm(b)));
    CHECK(distance(x, exact) <= bound * condition * (norm(exact) + condition * norm(b)));
  }
}

TEST_CASE_TEMPLATE_DEFINE("LU reconstructs, solves and pivots", T, lu_properties) {
  for_each_case<T>(squares, check_lu<T>);
}
TEST_CASE_TEMPLATE_APPLY(lu_properties, Elements);

TEST_CASE_TEMPLATE_DEFINE("QR reconstructs, is orthogonal and fits least squares", T, qr_properties) {
  for_each_case<T>(squares, check_qr<T>);
  for_each_case<T>(oblongs, check_qr<T>);
}
TEST_CASE_TEMPLATE_APPLY(qr_properties, Elements);

TEST_CASE_TEMPLATE_DEFINE("SVD finds known values, ranks and shortest solutions", T, svd_properties) {
  const auto check = [](MatrixShape shape, double condition) {
    check_svd<T>(shape, condition, shape.diagonal());
    if (condition < 100) check_svd<T>(shape, condition, shape.diagonal() / 2);
  };
  for_each_case<T>(squares, check);
  for_each_case<T>(oblongs, check);
}
TEST_CASE_TEMPLATE_APPLY(svd_properties, Elements);

}  // namespace suite
