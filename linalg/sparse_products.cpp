#include <taut/linalg/error.hpp>
#include <taut/linalg/sparse_products.hpp>

#include <fmt/core.h>

#include <functional>

namespace taut::detail {
namespace {

template <class T>
T scaled(T beta, const T& y) {
  return beta == 0 ? 0 : beta * y;
}

template <class T>
void gather(const CsrMatrix<T>& a, const SparseProduct<T>& product) {
  for (int k = 0; k < product.count; ++k) {
    const T* x = product.x + k * a.columns();
    T* y = product.y + k * a.rows();
    a.space().for_each([x, y, view = a.view(), alpha = product.alpha, beta = product.beta](int i) {
      y[i] = alpha * view.row_times(i, x) + scaled(beta, y[i]);
    });
  }
}

template <class T>
void gather_interleaved(const CsrMatrix<T>& a, const SparseProduct<T>& product) {
  a.space().for_each([product, view = a.view()](int i) {
    T* y = product.y + i * product.count;
    for (int k = 0; k < product.count; ++k) y[k] = scaled(product.beta, y[k]);
    for (int e = view.starts[i]; e < view.starts[i + 1]; ++e) {
      const T* x = product.x + view.indices[e] * product.count;
      const T factor = product.alpha * view.values[e];
      for (int k = 0; k < product.count; ++k) y[k] += factor * x[k];
    }
  });
}

template <class T>
void scatter(const CsrMatrix<T>& a, const SparseProduct<T>& product) {
  const auto [starts, indices, values] = a.view();
  for (int j = 0; j < a.columns(); ++j) product.y[j] = scaled(product.beta, product.y[j]);
  for (int i = 0; i < a.rows(); ++i) {
    const T factor = product.alpha * product.x[i];
    for (int e = starts[i]; e < starts[i + 1]; ++e) product.y[indices[e]] += factor * values[e];
  }
}

}  // namespace

template <class T>
void compute(const CsrMatrix<T, HostSpace>& a, const SparseProduct<T>& product) {
  switch (product.layout) {
    case SparseLayout::transposed_vector: return scatter(a, product);
    case SparseLayout::by_rows: return gather_interleaved(a, product);
    default: return gather(a, product);
  }
}

template void compute(const CsrMatrix<float, HostSpace>&, const SparseProduct<float>&);
template void compute(const CsrMatrix<double, HostSpace>&, const SparseProduct<double>&);

void check_product(MatrixShape left, MatrixShape right, MatrixShape out, std::span<const std::byte> input,
                   std::span<const std::byte> output) {
  if (left.count != 1 || right.count != 1 || out.count != 1) {
    throw InputError("multiply: a sparse product takes no batch; give one dense matrix at a time");
  }
  if (left.cols != right.rows || left.rows != out.rows || right.cols != out.cols) {
    throw InputError(
        fmt::format("multiply: {} by {} times {} by {} does not give {} by {}; make the sizes agree",
                    left.rows, left.cols, right.rows, right.cols, out.rows, out.cols));
  }
  const std::less<> before;
  if (!input.empty() && !output.empty() && before(input.data(), output.data() + output.size()) &&
      before(output.data(), input.data() + input.size())) {
    throw InputError("multiply: the output overlaps the input; give it storage of its own");
  }
}

}  // namespace taut::detail
