// LU of matrices up to 32 x 32, in registers, with one row to a lane.
#pragma once

#include <taut/gpu/dense/lanes.cuh>

#include <cmath>
#include <limits>

namespace taut::dense {

inline constexpr int lu_threads = 64;

/// The lane with the largest candidate, by LAPACK's measure. NaN wins, so that it shows on the diagonal.
template <int N, class T>
__device__ int choose_pivot(T candidate, bool eligible) {
  using Real = element::Real<T>;
  const Real size = std::abs(element::real_part(candidate)) + std::abs(element::imaginary_part(candidate));
  // The bits of a magnitude sort as it does, with NaN last.
  using Bits = std::conditional_t<sizeof(Real) == sizeof(int), int, long long>;
  Bits key = 0;
  memcpy(&key, &size, sizeof key);
  key = eligible ? key & std::numeric_limits<Bits>::max() : -1;
  const unsigned winners = __ballot_sync(whole_warp, key == over_group(key, Larger{}, N));
  return __ffs(static_cast<int>(winners >> (threadIdx.x % warp_lanes / N * N))) - 1;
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
    const T multiplier = row[j] / pivot;
    if (eliminated) row[j] = multiplier;
#pragma unroll
    for (int c = j + 1; c < N; ++c) {
      const T above = from_lane(row[c], chosen, N);
      if (eliminated) row[c] = row[c] - multiplier * above;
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
