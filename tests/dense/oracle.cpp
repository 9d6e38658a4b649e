#include "oracle.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace oracle {
namespace {

template <class Element>
Batch tabulate(MatrixShape shape, Element element) {
  Batch a(shape);
  for (int k = 0; k < shape.count; ++k) {
    for (int j = 0; j < shape.cols; ++j) {
      for (int i = 0; i < shape.rows; ++i) a(i, j, k) = element(i, j, k);
    }
  }
  return a;
}

Number inner(const Batch& a, int left, int right, int k) {
  Number sum = 0;
  for (int i = 0; i < a.rows(); ++i) sum += std::conj(a(i, left, k)) * a(i, right, k);
  return sum;
}

// Gram-Schmidt, twice over.
Batch orthonormal(Batch q) {
  for (int k = 0; k < q.count(); ++k) {
    for (int j = 0; j < q.cols(); ++j) {
      for (int step = 0; step < 2 * j; ++step) {
        const Number overlap = inner(q, step % j, j, k);
        for (int i = 0; i < q.rows(); ++i) q(i, j, k) -= overlap * q(i, step % j, k);
      }
      const double length = std::sqrt(inner(q, j, j, k).real());
      for (int i = 0; i < q.rows(); ++i) q(i, j, k) /= length;
    }
  }
  return q;
}

}  // namespace

Batch identity(int n, int count) {
  return tabulate({n, n, count}, [](int i, int j, int) { return i == j ? 1 : 0; });
}

Batch diagonal(const std::vector<double>& values, int n, int count) {
  return tabulate({n, n, count}, [&](int i, int j, int k) { return i == j ? values[k * n + i] : 0; });
}

Batch adjoint(const Batch& a) {
  return tabulate({a.cols(), a.rows(), a.count()},
                  [&](int i, int j, int k) { return std::conj(a(j, i, k)); });
}

Batch product(const Batch& a, const Batch& b) {
  taut::detail::check_lengths("product", a.cols(), b.rows());
  return tabulate({a.rows(), b.cols(), a.count()}, [&](int i, int j, int k) {
    Number sum = 0;
    for (int l = 0; l < a.cols(); ++l) sum += a(i, l, k) * b(l, j, k);
    return sum;
  });
}

Batch top(const Batch& a, int rows) { return tabulate({rows, a.cols(), a.count()}, a); }

double norm(const Batch& a) {
  double largest = 0;
  for (int k = 0; k < a.count(); ++k) {
    double squares = 0;
    for (int j = 0; j < a.cols(); ++j) squares += inner(a, j, j, k).real();
    largest = taut::Larger{}(largest, std::sqrt(squares));
  }
  return largest;
}

double distance(const Batch& a, const Batch& b) {
  if (a.shape() != b.shape()) return std::numeric_limits<double>::infinity();
  return norm(tabulate(a.shape(), [&](int i, int j, int k) { return a(i, j, k) - b(i, j, k); }));
}

double skew(const Batch& q) { return distance(product(adjoint(q), q), identity(q.cols(), q.count())); }

bool is_upper(const Batch& a) {
  return norm(tabulate(a.shape(), [&](int i, int j, int k) { return i > j ? a(i, j, k) : 0; })) == 0;
}

Batch random(MatrixShape shape, bool complex, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<double> draw(-1, 1);
  return tabulate(shape,
                  [&](int, int, int) { return Number{draw(generator), complex ? draw(generator) : 0}; });
}

Known::Known(MatrixShape shape, bool complex, double condition, int rank) {
  const int values = shape.diagonal();
  std::vector<double> inverses;
  for (int d = 0; d < values * shape.count; ++d) {
    const int j = d % values;
    s.push_back(j < rank ? std::pow(condition, -j / std::max(rank - 1.0, 1.0)) : 0);
    inverses.push_back(j < rank ? 1 / s.back() : 0);
  }
  const Batch u = orthonormal(random({shape.rows, values, shape.count}, complex, 1));
  const Batch v = orthonormal(random({shape.cols, values, shape.count}, complex, 2));
  a = product(product(u, diagonal(s, values, shape.count)), adjoint(v));
  pseudo_inverse = product(product(v, diagonal(inverses, values, shape.count)), adjoint(u));
}

}  // namespace oracle
