// LU of a batch, in place, with one block to a matrix. It stands in for cuBLAS's complex getrfBatched, whose
// factors are wrong, with no warning, once the square of a pivot underflows.
#pragma once

#include <taut/gpu/cuda_space.cuh>
#include <taut/gpu/dense/small_lu.cuh>

namespace taut::dense {

/// The first row, from j down, with the largest pivot. Each warp finds it for itself.
template <class T>
__device__ int pivot_row(const T* column, int j, int n) {
  decltype(pivot_key(T())) largest = -1;
  int row = n;
  for (int i = j + threadIdx.x; i < n; i += warp_lanes) {
    const auto key = pivot_key(column[i]);
    if (key > largest) row = i;
    largest = Larger{}(largest, key);
  }
  return over_group(largest == over_group(largest, Larger{}, warp_lanes) ? row : n, Smaller{}, warp_lanes);
}

// Lanes (x) run down a column, and warps (y) across the columns.
template <class T>
__global__ void __launch_bounds__(cuda::block_threads) medium_lu_kernel(int n, T* factors, int* pivots) {
  T* a = factors + blockIdx.x * n * n;
  const int thread = threadIdx.y * warp_lanes + threadIdx.x;
  for (int j = 0; j < n; ++j) {
    T* column = a + j * n;
    const int chosen = pivot_row(column, j, n);
    const T pivot = column[chosen];
    if (thread == 0) pivots[blockIdx.x * n + j] = chosen + 1;
    __syncthreads();
    if (pivot == T(0)) continue;

    for (int c = thread; c < n; c += cuda::block_threads) {
      const T held = a[c * n + j];
      a[c * n + j] = a[c * n + chosen];
      a[c * n + chosen] = held;
    }
    __syncthreads();
    for (int i = j + 1 + thread; i < n; i += cuda::block_threads) column[i] = column[i] / pivot;
    __syncthreads();
    for (int c = j + 1 + threadIdx.y; c < n; c += blockDim.y) {
      const T above = a[c * n + j];
      for (int i = j + 1 + threadIdx.x; i < n; i += warp_lanes)
        a[c * n + i] = minus_product(a[c * n + i], column[i], above);
    }
    __syncthreads();
  }
}

template <class T>
void medium_lu(MatrixShape shape, T* factors, int* pivots, cudaStream_t stream) {
  const dim3 threads(warp_lanes, cuda::block_threads / warp_lanes);
  medium_lu_kernel<<<shape.count, threads, 0, stream>>>(shape.rows, factors, pivots);
  cuda::check(cudaGetLastError(), "launching a kernel");
}

}  // namespace taut::dense
