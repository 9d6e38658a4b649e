// taut's sparse products on the GPU, beside each of cuSPARSE's CSR algorithms with its preprocessing done.
#include "timing.hpp"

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

template <class T>
struct Noise {
  T* out;
  __device__ void operator()(int i) const { out[i] = __sinf(static_cast<float>(i % 1009)); }
};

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
    const double ours = device_microseconds([&] { multiply(x, y); });
    std::printf("%-7s %-7s %-10s %3d %8.1f |", shape, type, name, dense.elements() / size, ours);

    const taut::detail::SparseProduct<T> product{layout, dense.elements() / size, 1, x.data(), 0, y.data()};
    double best = std::numeric_limits<double>::infinity();
    for (const int algorithm : taut::cuda::sparse_algorithms(layout)) {
      try {
        taut::cuda::CusparsePlan<T> plan(pattern, a.view(), product, algorithm, a.space().stream());
        const double time = device_microseconds([&] { plan.run(product); });
        best = std::min(best, time);
        std::printf(" %8.1f", time);
      } catch (const taut::DeviceError&) {
        std::printf(" %8s", "refused");
      }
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
  std::printf("rows, type, product, vectors, taut's microseconds | cuSPARSE's ALG1, 2, 3 | taut / best\n");
  compare_types("short", pattern_with(1 << 21, [](auto&) { return 6; }));
  compare_types("long", pattern_with(1 << 14, [](auto&) { return 800; }));
  compare_types("skewed", pattern_with(1 << 20, [](auto& random) {
                  return static_cast<int>(1 / std::uniform_real_distribution<double>(1e-6, 1)(random));
                }));
}
