// Products with sparse matrices. Where beta is 0, the output is not read.
#pragma once

#include <taut/linalg/sparse_matrix.hpp>

namespace taut {
namespace pass {

template <class T>
struct CsrProduct {
  Accumulator<T> alpha;
  CsrView<T> a;
  const T* x;
  Accumulator<T> beta;
  T* y;

  TAUT_FN void operator()(int i) const {
    const Accumulator<T> product = alpha * a.row_times(i, x);
    y[i] = beta == 0 ? product : product + beta * static_cast<Accumulator<T>>(y[i]);
  }
};

}  // namespace pass

/// y = alpha A x + beta y
template <class T, Space S>
void multiply(Accumulator<T> alpha, const CsrMatrix<T, S>& a, std::type_identity_t<View<const T>> x,
              Accumulator<T> beta, std::type_identity_t<View<T>> y) {
  detail::require_count(x.size(), a.columns(), "the elements of x in A x");
  detail::require_count(y.size(), a.rows(), "the elements of y in y = A x");
  a.space().for_each(pass::CsrProduct<T>{alpha, a.view(), x.data(), beta, y.data()});
}

}  // namespace taut
