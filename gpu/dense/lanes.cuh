// Small matrices are factored by groups of lanes, several groups to a warp. Every lane of a warp stays in
// step, even one with no matrix, so that all can take part in each shuffle.
#pragma once

#include <taut/gpu/runtime.hpp>
#include <taut/linalg/dense/matrix.hpp>

#include <bit>

namespace taut::dense {

inline constexpr int warp_lanes = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

inline bool fits_a_warp(MatrixShape shape) { return shape.rows <= warp_lanes && shape.cols <= warp_lanes; }

/// The size of a group that has at least this many lanes.
inline int group_for(int lanes) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(lanes))); }

inline int blocks_for(MatrixShape shape, int groups_in_block) {
  return (shape.count - 1) / groups_in_block + 1;
}

template <class T>
__device__ T from_lane(T x, int lane, int group) {
  if constexpr (element::is_complex<T>) {
    return {from_lane(x.re, lane, group), from_lane(x.im, lane, group)};
  } else {
    return __shfl_sync(whole_warp, x, lane, group);
  }
}

template <class T, class Combine>
__device__ T over_group(T x, Combine combine, int group) {
  for (int apart = group / 2; apart > 0; apart /= 2) {
    x = combine(x, from_lane(x, static_cast<int>(threadIdx.x) ^ apart, group));
  }
  return x;
}

template <class T>
__device__ T* shared_elements() {
  extern __shared__ __align__(16) unsigned char shared_bytes[];
  return reinterpret_cast<T*>(shared_bytes);
}

}  // namespace taut::dense
