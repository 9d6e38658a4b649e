// taut's sparse products on the GPU, beside each of cuSPARSE's CSR algorithms with its preprocessing done.
#include "../gpu_timing.hpp"

#include <taut/gpu/cuda_space.cuh>
#include <taut/gpu/cusparse_plan.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
#include <vector>

namespace {

using taut::CudaSpace;
using Layout = taut::detail::SparseLayout;

// Columns lie near the diagonal, as a mesh's do, and the nearer the shorter the row.
template <class Length>
taut::SparsePattern pattern_with(int size, const Length& length) {
  std::minstd_rand random(1);
  std::vector<int> starts{0};
  std::vector<int> indices;
  for (int i = 0; i < size; ++i) {
    constexpr int spread = 4;
    const int count = std::min(length(random), size / spread);
    const int first = std::clamp(i - count * spread / 2, 0, size - count * spread);
    for (int k = 0; k < count; ++k)
      indices.push_back(first + k * spread + static_cast<int>(random() % spread));
    starts.push_back(static_cast<int>(indices.size()));
  }
  return {size, size, std::move(starts), std::move(indices)};
}

/// Multiples of 1/64 up to 1. Their products have exact sums in `float`, so right results agree to the bit.
template <class T>
struct Noise {
  T* out;
  __device__ void operator()(int i) const {
    const unsigned mixed = i * 2654435761U;
    out[i] = static_cast<float>((mixed ^ mixed >> 15) * 2654435761U % 129) / 64 - 1;
  }
};

template <class T>
struct Differs {
  const T* a;
  const T* b;
  __device__ int operator()(int i) const { return a[i] == b[i] ? 0 : 1; }
};

/// One element of the product for each index, by a plain loop.
template <class T>
struct PlainProduct {
  taut::CsrView<T> a;
  int size;
  taut::detail::SparseProduct<T> product;

  __device__ void operator()(int e) const {
    const bool by_rows = product.layout == Layout::by_rows;
    const int i = by_rows ? e / product.count : e % size;
    const T* x = product.x + (by_rows ? e % product.count : e - i);
    const int stride = by_rows ? product.count : 1;
    float sum = 0;
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
      sum += static_cast<float>(a.values[k]) * static_cast<float>(x[a.indices[k] * stride]);
    product.y[e] = sum;
  }
};

std::vector<int> csr_algorithms(Layout layout) {
  if (layout == Layout::vector) return {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2};
  return {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3};
}

template <class T>
void compare(const char* shape, const char* type, const taut::SparsePattern& pattern) {
  const int size = pattern.rows();
  taut::CsrMatrix<T, CudaSpace> a(pattern);
  CudaSpace(a.nonzeros()).for_each(Noise<T>{a.values()});
  const auto b = taut::CscMatrix<T, CudaSpace>::borrow(
      size, size, taut::VectorView(CudaSpace(size + 1), a.starts()),
      taut::VectorView(CudaSpace(a.nonzeros()), a.indices()), {CudaSpace(a.nonzeros()), a.values()});

  const auto row = [&](const char* name, Layout layout, taut::MatrixShape dense, const auto& multiply) {
    taut::Matrix<T, CudaSpace> x(dense);
    taut::Matrix<T, CudaSpace> y(dense);
    x.space().for_each(Noise<T>{x.data()});
    taut::Matrix<T, CudaSpace> exact(dense);
    const int count = dense.elements() / size;
    exact.space().for_each(PlainProduct<T>{a.view(), size, {layout, count, 1, x.data(), 0, exact.data()}});
    const auto time_if_right = [&](const auto& run) {
      const double time = device_microseconds(run);
      const bool right = y.space().reduce(0, taut::Sum{}, Differs<T>{y.data(), exact.data()}) == 0;
      std::printf(" %8.1f%c", time, right ? ' ' : '*');
      return right ? time : std::numeric_limits<double>::infinity();
    };

    std::printf("%-7s %-7s %-10s %3d", shape, type, name, count);
    const double ours = time_if_right([&] { multiply(x, y); });
    std::printf("|");
    const taut::detail::SparseProduct<T> product{layout, count, 1, x.data(), 0, y.data()};
    double best = std::numeric_limits<double>::infinity();
    for (const int algorithm : csr_algorithms(layout)) {
      taut::cuda::CusparsePlan<T> plan(pattern, a.view(), product, algorithm, a.space().stream());
      best = std::min(best, time_if_right([&] { plan.run(product); }));
    }
    std::printf(" | %.2f\n", ours / best);
  };
  row("CSR x", Layout::vector, {size, 1},
      [&](auto& x, auto& y) { taut::multiply(1, a, x.elements(), 0, y.elements()); });
  for (const int count : {4, 64}) {
    row("CSR dense", Layout::by_columns, {size, count},
        [&](auto& x, auto& y) { taut::multiply(1, a, x, 0, y); });
    row("dense CSC", Layout::by_rows, {count, size},
        [&](auto& x, auto& y) { taut::multiply(1, x, b, 0, y); });
  }
}

void compare_types(const char* shape, const taut::SparsePattern& pattern) {
  compare<double>(shape, "double", pattern);
  compare<float>(shape, "float", pattern);
  compare<__half>(shape, "half", pattern);
  compare<__nv_bfloat16>(shape, "bfloat", pattern);
}

}  // namespace

int main() {
  std::puts("* marks a wrong result, which does not count as the best");
  std::printf("rows, type, product, vectors, taut's microseconds | cuSPARSE's ALG1, 2, 3 | taut / best\n");
  compare_types("short", pattern_with(1 << 21, [](auto&) { return 6; }));
  compare_types("long", pattern_with(1 << 14, [](auto&) { return 800; }));
  compare_types("skewed", pattern_with(1 << 20, [](auto& random) {
                  return static_cast<int>(1 / std::uniform_real_distribution<double>(1e-6, 1)(random));
                }));
}
