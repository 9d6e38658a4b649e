// The rest of the suite: worked examples, awkward matrices, reuse and bad input.
#pragma once

#include "suite.hpp"

namespace suite {

template <class T>
void check_determinants() {
  const Lu<T> lu(Matrix<T>::from_rows({{1, 2, 0}, {4, 4, 4}, {0, 0, 3}}));
  CHECK(to_host(lu.parity()) == std::vector{-1});
  CHECK(to_host(lu.determinant()) == std::vector<T>{-12});
  const Lu<T> cycle(Matrix<T>::from_rows({{0, 2, 0}, {0, 0, 3}, {5, 0, 0}}));
  CHECK(to_host(cycle.parity()) == std::vector{1});
  CHECK(to_host(cycle.determinant()) == std::vector<T>{30});
  CHECK(to_host(Lu<T>(Matrix<T>({0, 0, 2})).determinant()) == std::vector<T>{1, 1});
  CHECK(to_host(Lu<T>(Matrix<T>::from_rows({{1, 2}, {2, 4}})).determinant()) == std::vector<T>{0});
  if constexpr (is_complex<T>) {
    const Lu<T> turned(Matrix<T>::from_rows({{T(0, 2), 1}, {1, T(1, 1)}}));
    CHECK(to_host(turned.determinant()) == std::vector{T(-3, 2)});
  }

  const double big = std::ldexp(1.0, Limits<T>::max_exponent - 8);
  const Lu<T> graded(narrow<T>(diagonal({big, big, 1 / big, 1 / big}, 4, 1)));
  CHECK(to_host(graded.determinant()) == std::vector<T>{1});
}

/// Of 9 matrices, 1 has a column of zeros, 3 a NaN, 4 an infinity and 6 only zeros.
template <class T>
void check_bad_members(int n) {
  Batch a = Known({n, n, 9}, is_complex<T>, 10, n).a;
  std::fill_n(&a(0, 1, 1), n, 0);
  a(n - 1, 0, 3) = std::numeric_limits<double>::quiet_NaN();
  a(0, n - 1, 4) = std::numeric_limits<double>::infinity();
  std::fill_n(&a(0, 0, 6), n * n, 0);
  const std::vector bad{1, 3, 4, 6};
  const Batch b = random({n, 1, 9}, is_complex<T>, 6);

  const auto check = [&](const auto& factors) {
    CHECK(factors.singular());
    CHECK(factors.singular_matrices() == bad);
    Matrix<T> x = narrow<T>(b);
    CHECK_THROWS_WITH_AS(factors.solve(x), doctest::Contains("not finite"), InputError);
    factors.solve_in_place(x.data());
    Batch reached = product(a, wide(x));
    CHECK_FALSE(std::isfinite(std::abs(wide(x)(0, 0, 3))));
    for (const int k : bad) std::copy_n(&b(0, 0, k), n, &reached(0, 0, k));
    CHECK(distance(reached, b) <= 10 * rounding<T>(a.shape()) * norm(b));
  };
  check(Lu<T>(narrow<T>(a)));
  check(Qr<T>(narrow<T>(a)));
  check(Svd<T>(narrow<T>(a)));
}

/// A search for the largest of nothing but NaN must still give a row of the matrix.
template <class T>
void check_pivots_of_nan(MatrixShape shape) {
  const Lu<T> lu(narrow<T>(random(shape, is_complex<T>, 12), std::numeric_limits<double>::quiet_NaN()));
  CHECK(std::ssize(lu.singular_matrices()) == shape.count);
  CHECK(skew(wide(lu.p())) == 0);
}

/// Matrices whose rank is low exactly, not just to within rounding.
template <class T>
void check_exact_ranks(int rows, int cols) {
  Batch a = random({rows, cols, 4}, is_complex<T>, 7);
  std::fill_n(&a(0, 0, 0), rows * cols, 0);
  std::fill_n(&a(0, 0, 1), rows * cols, 1);
  for (int j = 0; j < cols; ++j) {
    for (int i = 2; i < rows; ++i) a(i, j, 2) = 0;
  }
  std::fill_n(&a(0, 0, 3), rows * (cols - 2), 0);

  const Svd<T> svd(narrow<T>(a));
  check_svd_factors(svd, a);
  CHECK(to_host(svd.rank()) == std::vector{0, 1, 2, 2});
  CHECK(std::isinf(get(svd.condition_number(), 0)));
  const Qr<T> qr(narrow<T>(a));
  CHECK(qr.singular_matrices() == std::vector{0, 1, 2, 3});
  CHECK(skew(wide(qr.q())) <= rounding<T>(a.shape()));
  CHECK(distance(product(wide(qr.q()), wide(qr.r())), a) <= rounding<T>(a.shape()) * norm(a));
}

/// The squares of these elements are out of range.
template <class T>
void check_scaled(MatrixShape shape, int exponent) {
  CAPTURE(exponent);
  const double factor = std::ldexp(1.0, exponent);
  const Batch a = Known(shape, is_complex<T>, 10, shape.rows).a;
  const Matrix<T> scaled = narrow<T>(a, factor);
  const Lu<T> lu(scaled);
  CHECK(distance(product(wide(lu.l()), wide(lu.u(), 1 / factor)), product(wide(lu.p()), a)) <=
        rounding<T>(shape));
  const Qr<T> qr(scaled);
  CHECK(distance(product(wide(qr.q()), wide(qr.r(), 1 / factor)), a) <= rounding<T>(shape));
  CHECK(skew(wide(qr.q())) <= rounding<T>(shape));
  const Svd<T> svd(scaled);
  check_svd_factors(svd, a, 1 / factor);

  const Batch b = random({shape.rows, 2, shape.count}, is_complex<T>, 13);
  const auto residual = [&](const auto& factors) {
    const Batch x = wide(factors.solve(narrow<T>(b, factor)));
    return distance(product(a, x), b) / norm(x);
  };
  CHECK(residual(lu) <= rounding<T>(shape));
  CHECK(residual(qr) <= rounding<T>(shape));
  CHECK(residual(svd) <= rounding<T>(shape));
}

/// Every other equation is tiny, so no one scale brings the squares of all pivots into range.
template <class T>
void check_uneven_rows(MatrixShape shape) {
  std::vector<double> sizes(static_cast<std::size_t>(shape.rows) * shape.count, 1);
  for (std::size_t i = 0; i < sizes.size(); i += 2)
    sizes[i] = std::ldexp(1.0, Limits<T>::min_exponent * 5 / 8);
  const Batch scales = diagonal(sizes, shape.rows, shape.count);
  const Batch a = Known(shape, is_complex<T>, 10, shape.rows).a;
  const Batch b = random({shape.rows, 1, shape.count}, is_complex<T>, 14);
  const Batch x = wide(Lu<T>(narrow<T>(product(scales, a))).solve(narrow<T>(product(scales, b))));
  CHECK(distance(product(a, x), b) <= rounding<T>(shape) * norm(x));
}

/// Rows, or columns, whose sizes fall through half the range of the exponent.
template <class T>
void check_graded(MatrixShape shape, bool by_rows) {
  std::vector<double> sizes(by_rows ? shape.rows : shape.cols);
  const int n = static_cast<int>(sizes.size());
  for (int i = 0; i < n; ++i) sizes[i] = std::ldexp(1.0, Limits<T>::min_exponent / 2 * i / n);
  const Batch plain = random(shape, is_complex<T>, 11);
  const Batch a = by_rows ? product(diagonal(sizes, n, 1), plain) : product(plain, diagonal(sizes, n, 1));
  check_svd_factors(Svd<T>(narrow<T>(a)), a);
  const Qr<T> qr(narrow<T>(a));
  CHECK(skew(wide(qr.q())) <= rounding<T>(shape));
  CHECK(distance(product(wide(qr.q()), wide(qr.r())), a) <= rounding<T>(shape) * norm(a));
}

TEST_CASE_TEMPLATE_DEFINE("awkward matrices", T, awkward) {
  check_determinants<T>();
  for (const int n : {3, 20, 40}) {
    CAPTURE(n);
    check_bad_members<T>(n);
    for (const bool by_rows : {false, true}) check_graded<T>({n + 8, n + 6}, by_rows);
    check_exact_ranks<T>(n, n);
    check_exact_ranks<T>(n + 5, n);
    check_exact_ranks<T>(n, n + 5);
    for (const int count : {1, 9}) {
      CAPTURE(count);
      check_pivots_of_nan<T>({n, n, count});
      check_uneven_rows<T>({n, n, count});
      check_scaled<T>({n, n, count}, Limits<T>::max_exponent * 3 / 4);
      check_scaled<T>({n, n, count}, Limits<T>::min_exponent * 3 / 4);
    }
  }
}
TEST_CASE_TEMPLATE_APPLY(awkward, Elements);

TEST_CASE_TEMPLATE("a factorization is reused, and its copy is independent", Factors, Lu<double>, Qr<double>,
                   Svd<double>) {
  Factors factors;
  for (const int n : {6, 50}) {
    const MatrixShape shape{n, n};
    const Known first(shape, false, 10, n);
    const Known second(shape, false, 100, n);
    const Batch b = random({n, 1}, false, 8);
    const auto error = [&b](const Factors& of, const Known& known) {
      Matrix<double> x = narrow<double>(b);
      of.solve_in_place(x.data());
      return distance(wide(x), product(known.pseudo_inverse, b));
    };

    factors.factor(narrow<double>(first.a));
    const Factors copy = factors;
    double* storage = factors.data();
    TestSpace().from_host(to_host(narrow<double>(second.a)).data(), storage, shape.elements());
    factors.factor(storage);
    CHECK(factors.data() == storage);
    CHECK(error(factors, second) < 1e-10);
    CHECK(error(copy, first) < 1e-10);
  }
}

TEST_CASE("a cutoff sets the rank and the solution") {
  const Svd<double> svd(Matrix<double>::from_rows({{0, 1e-20}, {2, 0}}));
  const auto b = Matrix<double>::from_rows({{1e-20}, {4}});
  CHECK(get(svd.rank(), 0) == 1);
  CHECK(get(svd.rank(0), 0) == 2);
  CHECK(distance(wide(svd.solve(b)), Batch::from_rows({{2}, {0}})) < 1e-15);
  CHECK(distance(wide(svd.solve(b, 0)), Batch::from_rows({{2}, {1}})) < 1e-15);
}

TEST_CASE("bad input is refused with its cause") {
  using doctest::Contains;
  const auto square = Matrix<double>::from_rows({{1, 2}, {2, 4}});
  const Matrix<double> broad({2, 3});
  Matrix<double> tall({3, 2});
  Matrix<double> batch({2, 1, 2});
  CHECK_THROWS_WITH_AS(Lu<double>{tall}, Contains("square matrix, not 3 x 2"), InputError);
  CHECK_THROWS_WITH_AS(Lu<double>(square).solve(square), Contains("matrix 0 is singular"), InputError);
  CHECK_THROWS_WITH_AS(Lu<double>(square).solve(tall), Contains("B has 3 rows"), InputError);
  CHECK_THROWS_WITH_AS(Lu<double>(square).apply_pivots(batch), Contains("batch of 2"), InputError);
  CHECK_THROWS_WITH_AS(Qr<double>(square).solve(square), Contains("singular"), InputError);
  CHECK_THROWS_WITH_AS(Qr<double>(broad).solve(square), Contains("Svd::solve"), InputError);
  CHECK_THROWS_AS(Qr<double>(square).apply_q(tall), InputError);
  CHECK_THROWS_AS(Qr<double>(square).apply_qh(batch), InputError);
  CHECK_THROWS_AS(Svd<double>(square).solve(tall), InputError);
  CHECK_THROWS_AS(Svd<double>(broad).solve_in_place(tall.data()), InputError);
  CHECK_THROWS_WITH_AS(Svd<double>(square).rank(-1), Contains("cutoff"), InputError);
  CHECK_THROWS_WITH_AS(Matrix<double>({-1, 2}), Contains("size of -1"), InputError);
  CHECK_THROWS_WITH_AS(Matrix<double>({50'000, 50'000}), Contains("2^31"), InputError);
  CHECK_THROWS_AS(Matrix<double>::from_rows({{1, 2}, {3}}), InputError);
  CHECK_THROWS_AS(Matrix<double>({2, 2}, std::vector{1.0}), InputError);
}

}  // namespace suite
