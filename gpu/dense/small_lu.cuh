// LU of matrices up to 32 x 32, in registers, with one row to a lane.
#pragma once

#include <taut/gpu/dense/lanes.cuh>

#include <cmath>
#include <limits>

namespace taut::dense {

inline constexpr int lu_threads = 64;

/// An integer that sorts as LAPACK's measure of a pivot does. NaN comes last, so that it shows on the
/// diagonal.
template <class T>
__device__ auto pivot_key(T candidate) {
  using Real = element::Real<T>;
  const Real size = std::abs(element::real_part(candidate)) + std::abs(element::imaginary_part(candidate));
  using Bits = std::conditional_t<sizeof(Real) == sizeof(int), int, long long>;
  Bits key = 0;
  memcpy(&key, &size, sizeof key);
  return key & std::numeric_limits<Bits>::max();
}

/// The lane with the largest candidate.
template <int N, class T>
__device__ int choose_pivot(T candidate, bool eligible) {
  const auto key = eligible ? pivot_key(candidate) : -1;
  const unsigned winners = __ballot_sync(whole_warp, key == over_group(key, Larger{}, N));
  return __ffs(static_cast<int>(winners >> (threadIdx.x % warp_lanes / N * N))) - 1;
}

/// c - a b, grouped so that each product fuses with a sum.
template <class T>
__device__ T minus_product(T c, T a, T b) {
  if constexpr (element::is_complex<T>) {
    return {c.re - a.re * b.re + a.im * b.im, c.im - a.re * b.im - a.im * b.re};
  } else {
    return c - a * b;
  }
}

/// Inlined 32 times, a complex division makes the kernel too long for the instruction cache.
template <class T>
__device__ __noinline__ T quotient(T a, T b) {
  return a / b;
}

// Rows stay in their lanes, and only learn where they belong. Abdelfattah, Haidar, Tomov & Dongarra,
// Procedia Comput. Sci. 108 (2017) 606-615.
template <int N, class T>
__global__ void __launch_bounds__(lu_threads)
    small_lu_kernel(MatrixShape shape, const T* a, T* factors, int* pivots) {
  const int n = shape.rows;
  const int lane = threadIdx.x % N;
  const int k = blockIdx.x * (lu_threads / N) + threadIdx.x / N;
  const bool real_row = lane < n && k < shape.count;

  T row[N];
#pragma unroll
  for (int j = 0; j < N; ++j) row[j] = real_row && j < n ? a[shape.at(lane, j, k)] : T(1);

  int place = lane;
  int swapped_with = lane;
#pragma unroll
  for (int j = 0; j < N; ++j) {
    if (j >= n) break;
    const int chosen = choose_pivot<N>(row[j], place >= j && lane < n);
    const int chosen_place = from_lane(place, chosen, N);
    if (lane == j) swapped_with = chosen_place;
    if (place == j) place = chosen_place;
    if (lane == chosen) place = j;

    const T pivot = from_lane(row[j], chosen, N);
    const bool eliminated = place > j && !(pivot == T(0));
    const T multiplier = element::is_complex<T> && N == warp_lanes ? quotient(row[j], pivot) : row[j] / pivot;
    if (eliminated) row[j] = multiplier;
#pragma unroll
    for (int c = j + 1; c < N; ++c) {
      const T above = from_lane(row[c], chosen, N);
      if (eliminated) row[c] = minus_product(row[c], multiplier, above);
    }
  }

  if (!real_row) return;
  pivots[k * n + lane] = swapped_with + 1;
#pragma unroll
  for (int j = 0; j < N; ++j) {
    if (j < n) factors[shape.at(place, j, k)] = row[j];
  }
}

template <class T, int N = 4>
void small_lu(MatrixShape shape, const T* a, T* factors, int* pivots, cudaStream_t stream) {
  if constexpr (N < warp_lanes) {
    if (shape.rows > N) return small_lu<T, 2 * N>(shape, a, factors, pivots, stream);
  }
  small_lu_kernel<N><<<blocks_for(shape, lu_threads / N), lu_threads, 0, stream>>>(shape, a, factors, pivots);
  cuda::check(cudaGetLastError(), "launching a kernel");
}

}  // namespace taut::dense
