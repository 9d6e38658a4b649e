// Sparse matrices and their products, for any space and element type.
#pragma once

#include "matrices.hpp"

#include <taut/linalg/sparse_products.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <limits>

namespace sparse_test {

template <class T>
std::vector<T> converted(const Values& values) {
  return {values.begin(), values.end()};
}

/// Multiples of 1/16: every type holds them, and `float` sums their products exactly.
inline Values sixteenths(int size, unsigned seed) {
  Values values = random_values(size, seed);
  for (double& value : values) value = std::round(16 * value) / 16;
  return values;
}

/// Unsorted, with repeats, empty rows and one row that is nearly full.
inline Triplets scattered(int rows, int columns, int count, unsigned seed) {
  std::mt19937 random(seed);
  Triplets a;
  for (const double value : sixteenths(count, seed)) {
    const int row = random() % 3 == 0 ? rows / 2 : static_cast<int>(random() % rows);
    a.push_back({row, static_cast<int>(random() % columns), value});
  }
  return a;
}

inline Triplets even_rows(int rows, int columns, int length) {
  Triplets a;
  for (const double value : sixteenths(rows * length, length)) {
    const int k = static_cast<int>(a.size());
    a.push_back({k / length, 7 * k % columns, value});
  }
  return a;
}

template <class T, class S>
class ProductChecks {
 public:
  ProductChecks(int rows, int columns, Triplets triplets)
      : rows_(rows), columns_(columns), triplets_(std::move(triplets)) {
    std::vector<taut::Triplet<T>> typed;
    for (const auto& [i, j, value] : triplets_) typed.push_back({i, j, static_cast<T>(value)});
    const auto csr = taut::CsrMatrix<T, S>::from_triplets(rows, columns, typed);
    const auto csc = taut::CscMatrix<T, S>::from_triplets(rows, columns, typed);
    for (const double beta : {0.0, -2.0}) {
      times_vector(csr, beta);
      times_vector(csc, beta);
      for (const int count : {0, 1, 7, 64}) {
        times_dense(csr, count, beta);
        dense_times(csc, count, beta);
      }
    }
  }

 private:
  static constexpr double alpha = 0.5;

  // Exact sums leave only the rounding of the result, which is the same for all.
  template <class Product, class AddTerm>
  void compare(int in_size, int out_size, double beta, const Product& product,
               const AddTerm& add_term) const {
    const Values x = sixteenths(in_size, 1);
    Values expected = sixteenths(out_size, 2);
    const Values poison(out_size, std::numeric_limits<double>::quiet_NaN());
    const std::vector<T> y = product(converted<T>(x), converted<T>(beta == 0 ? poison : expected));
    for (double& value : expected) value *= beta;
    for (const auto& [i, j, value] : triplets_) add_term(i, j, alpha * value, x, expected);
    const auto same = [](T a, T b) { return static_cast<double>(a) == static_cast<double>(b); };
    INFO(rows_, " by ", columns_, ", ", out_size, " outputs, beta = ", beta, ", ", sizeof(T), " bytes");
    CHECK(std::ranges::equal(y, converted<T>(expected), same));
  }

  template <class Sparse>
  void times_vector(const Sparse& a, double beta) const {
    const auto product = [&](const std::vector<T>& x, const std::vector<T>& start) {
      taut::Vector<T, S> y(S(rows_), start);
      taut::multiply(alpha, a, taut::Vector<T, S>(S(columns_), x), beta, y);
      return taut::to_host(y);
    };
    compare(columns_, rows_, beta, product,
            [](int i, int j, double v, const Values& x, Values& y) { y[i] += v * x[j]; });
  }

  void times_dense(const taut::CsrMatrix<T, S>& a, int count, double beta) const {
    const auto product = [&](const std::vector<T>& b, const std::vector<T>& start) {
      taut::Matrix<T, S> c({rows_, count}, start);
      taut::multiply(alpha, a, taut::Matrix<T, S>({columns_, count}, b), beta, c);
      return taut::to_host(c.elements());
    };
    compare(columns_ * count, rows_ * count, beta, product,
            [&](int i, int j, double v, const Values& b, Values& c) {
              for (int k = 0; k < count; ++k) c[k * rows_ + i] += v * b[k * columns_ + j];
            });
  }

  void dense_times(const taut::CscMatrix<T, S>& b, int count, double beta) const {
    const auto product = [&](const std::vector<T>& a, const std::vector<T>& start) {
      taut::Matrix<T, S> c({count, columns_}, start);
      taut::multiply(alpha, taut::Matrix<T, S>({count, rows_}, a), b, beta, c);
      return taut::to_host(c.elements());
    };
    compare(rows_ * count, columns_ * count, beta, product,
            [&](int i, int j, double v, const Values& a, Values& c) {
              for (int k = 0; k < count; ++k) c[j * count + k] += v * a[i * count + k];
            });
  }

  int rows_;
  int columns_;
  Triplets triplets_;
};

template <class T, class S>
void check_products() {
  // A product with CSC walks the columns, so each matrix is tried both ways round.
  const auto check = [](int height, int width, Triplets a) {
    const ProductChecks<T, S> upright(height, width, a);
    for (auto& entry : a) std::swap(entry.row, entry.column);
    const ProductChecks<T, S> transposed(width, height, a);
  };
  for (const auto& [rows, columns, entries] : {std::tuple{0, 0, 0},
                                               {0, 3, 0},
                                               {3, 0, 0},
                                               {5, 4, 0},
                                               {1, 1, 3},
                                               {597, 43, 900},
                                               {43, 5970, 20000},
                                               {9001, 777, 12000}}) {
    check(rows, columns, scattered(rows, columns, entries, rows + entries));
  }
  for (const int length : {6, 64}) check(301, 1500, even_rows(301, 1500, length));
}

template <class S>
void check_borrowing() {
  using Csr = taut::CsrMatrix<double, S>;
  const taut::Vector<int, S> starts{0, 2, 3};
  const taut::Vector<int, S> indices{0, 2, 1};
  taut::Vector<double, S> values{1, 2, 3};
  const Csr a = Csr::borrow(2, 3, starts.view(), indices.view(), values.view());
  const auto transposed =
      taut::CscMatrix<double, S>::borrow(3, 2, starts.view(), indices.view(), values.view());

  // The slices start at an odd element, as a user's may.
  taut::Vector<double, S> both{0, 1, 10, 100, 0, 0, 0};
  taut::multiply(1, a, slice(both, 1, 3), 0, slice(both, 4, 2));
  CHECK(to_host(both) == Values{0, 1, 10, 100, 201, 30, 0});
  set(values, 2, -1);
  taut::multiply(1, a, slice(both, 1, 3), 0, slice(both, 5, 2));
  CHECK(to_host(both) == Values{0, 1, 10, 100, 201, 201, -10});
  taut::multiply(1, transposed, slice(both, 1, 2), 0, slice(both, 3, 3));
  CHECK(to_host(both) == Values{0, 1, 10, 1, -10, 2, -10});
}

template <class S>
void check_copies() {
  auto original = taut::CsrMatrix<double, S>::from_triplets(1, 2, {{0, 1, 2}, {0, 0, 5}, {0, 1, 1}});
  const taut::Vector<double, S> x{1, 10};
  taut::Vector<double, S> y{0};
  const auto product = [&](const taut::CsrMatrix<double, S>& a) {
    taut::multiply(1, a, x, 0, y);
    return get(y, 0);
  };
  CHECK(product(original) == 35);
  const taut::CsrMatrix<double, S> copy = original;
  set(taut::VectorView(S(2), original.values()), 0, 7);
  CHECK(product(original) == 37);
  CHECK(product(copy) == 35);
  original = copy;
  CHECK(product(original) == 35);
}

#define CHECK_REFUSED(expression, words) \
  CHECK_THROWS_WITH_AS(expression, doctest::Contains(words), taut::InputError)

template <class S>
void check_refusals() {
  using Csr = taut::CsrMatrix<double, S>;
  using Csc = taut::CscMatrix<double, S>;
  using Indices = taut::Vector<int, S>;
  CHECK_REFUSED(Csr::from_triplets(2, 3, {{2, 0, 1}}), "(2, 0) lies outside a 2 by 3");
  CHECK_REFUSED(Csc::from_triplets(2, 3, {{0, -1, 1}}), "(0, -1) lies outside a 2 by 3");
  CHECK_REFUSED(Csr::from_triplets(-1, 3, {}), "cannot be -1 by 3");

  taut::Vector<double, S> values{1, 2, 3};
  const auto borrow = [&](const Indices& starts, const Indices& indices) {
    Csr::borrow(2, 3, starts.view(), indices.view(), values.view());
  };
  CHECK_REFUSED(borrow({0, 3}, {0, 1, 2}), "must number 3, not 2");
  CHECK_REFUSED(borrow({1, 2, 3}, {0, 1, 2}), "from 0");
  CHECK_REFUSED(borrow({0, 9, 3}, {0, 1, 2}), "never fall");
  CHECK_REFUSED(borrow({0, 2, 4}, {0, 1, 2}), "its 3 entries");
  CHECK_REFUSED(borrow({0, 2, 3}, {0, 1, 3}), "index 3");
  CHECK_REFUSED(borrow({0, 2, 3}, {1, 1, 2}), "sort each line");
  CHECK_REFUSED(borrow({0, 1, 2}, {0, 1}), "must number 2, not 3");

  const Csr a = Csr::from_triplets(2, 3, {{0, 0, 1}});
  taut::Matrix<double, S> c({2, 1, 2});
  CHECK_REFUSED(taut::multiply(1, a, values, 0, taut::Vector<double, S>(S(3))), "does not give 3 by 1");
  CHECK_REFUSED(taut::multiply(1, a, values, 0, slice(values, 1, 2)), "overlaps");
  CHECK_REFUSED(taut::multiply(1, a, taut::Matrix<double, S>({3, 1, 2}), 0, c), "no batch");
}

}  // namespace sparse_test
