// One-sided Jacobi SVD of matrices up to 32 x 32, in shared memory, with two lanes to a pair of columns.
// Hestenes, J. SIAM 6 (1958) 51-90; the test for convergence is from Demmel & Veselic, SIMAX 13 (1992)
// 1204-1245.
#pragma once

#include <taut/gpu/dense/lanes.cuh>

#include <algorithm>
#include <cmath>
#include <limits>

namespace taut::dense {

/// A tall W, at first A or A^H, stacked on V, at first I. Rotations turn W into U diag(S).
template <class T>
struct JacobiColumns {
  using Real = element::Real<T>;
  using Limits = std::numeric_limits<Real>;
  /// A column with a smaller squared norm counts as zero, since its products lose digits to underflow.
  static constexpr Real vanished = Limits::min() / Limits::epsilon();

  T* elements;
  int stride;
  int rows;
  int cols;

  __device__ T* operator[](int j) const { return elements + j * stride; }

  /// Makes columns p and q orthogonal, if they exist and are not yet. Neighbouring lanes take alternate rows.
  __device__ bool rotate(int p, int q) const {
    const bool exist = p < cols && q < cols;
    const int first = threadIdx.x % 2;
    T* __restrict__ x = (*this)[p];
    T* __restrict__ y = (*this)[q];
    Real xx = 0;
    Real yy = 0;
    T xy(0);
    for (int i = first; exist && i < rows; i += 2) {
      xx += element::squared_magnitude(x[i]);
      yy += element::squared_magnitude(y[i]);
      xy = xy + element::conjugate(x[i]) * y[i];
    }
    xx = over_group(xx, Sum{}, 2);
    yy = over_group(yy, Sum{}, 2);
    xy = over_group(xy, Sum{}, 2);
    const Real overlap = element::magnitude(xy);
    const Real allowed = Limits::epsilon() * std::sqrt(static_cast<Real>(rows) * xx) * std::sqrt(yy);
    if (!(xx > vanished && yy > vanished && overlap > allowed)) return false;

    const Real gap = (yy - xx) / 2;
    const T tangent = xy / (gap + std::copysign(std::hypot(gap, overlap), gap));
    const Real cosine = 1 / std::sqrt(1 + element::squared_magnitude(tangent));
    const T sine = tangent * cosine;
    for (int i = first; i < rows + cols; i += 2) {
      const T held = x[i];
      x[i] = held * cosine - element::conjugate(sine) * y[i];
      y[i] = y[i] * cosine + sine * held;
    }
    return true;
  }

  /// Every pair of columns meets once, as in a round-robin tournament. Says whether this lane rotated any.
  __device__ bool sweep(int pair) const {
    const int rounds = (cols - 1) | 1;
    bool rotated = false;
    for (int round = 0; round < rounds; ++round) {
      const int p = 2 * pair < rounds ? (round + pair) % rounds : cols;
      const int q = pair == 0 ? rounds : (round + 2 * rounds - pair) % rounds;
      rotated |= rotate(p, q);
      __syncwarp();
    }
    return rotated;
  }

  /// Scales x to length 1, or to 0 if it has vanished, and gives the length that it had.
  __device__ static Real normalize(T* x, int size) {
    Real squares = 0;
    for (int i = 0; i < size; ++i) squares += element::squared_magnitude(x[i]);
    const Real length = squares <= vanished ? 0 : std::sqrt(squares);
    const Real inverse = length == 0 ? 0 : 1 / length;
    for (int i = 0; i < size; ++i) x[i] = x[i] * inverse;
    return length;
  }

  /// Replaces a zero column of W by one orthogonal to the rest, starting from the axis that they cover least.
  __device__ void complete(int j) const {
    int axis = 0;
    Real least = 1;
    for (int i = 0; i < rows; ++i) {
      Real covered = 0;
      for (int c = 0; c < cols; ++c) covered += element::squared_magnitude((*this)[c][i]);
      if (covered < least) axis = i;
      least = Smaller{}(least, covered);
    }
    T* x = (*this)[j];
    x[axis] = T(1);
    for (int step = 0; step < 2 * cols; ++step) {  // Gram-Schmidt, twice over
      const T* other = (*this)[step % cols];
      if (other == x) continue;
      T overlap(0);
      for (int i = 0; i < rows; ++i) overlap = overlap + element::conjugate(other[i]) * x[i];
      for (int i = 0; i < rows; ++i) x[i] = x[i] - overlap * other[i];
    }
    normalize(x, rows);
  }
};

/// Fills this lane's column, and gives the largest element in it.
template <class T>
__device__ element::Real<T> load_column(const JacobiColumns<T>& w, int j, MatrixShape shape, const T* a) {
  element::Real<T> largest = 0;
  for (int i = 0; i < w.rows; ++i) {
    w[j][i] = shape.rows >= shape.cols ? a[shape.at(i, j, 0)] : element::conjugate(a[shape.at(j, i, 0)]);
    largest = Larger{}(largest, element::larger_part(w[j][i]));
  }
  for (int i = 0; i < w.cols; ++i) w[j][w.rows + i] = T(i == j ? 1 : 0);
  return largest;
}

/// `tall` receives the columns of W, and `square` those of V.
template <class T>
__global__ void __launch_bounds__(warp_lanes)
    small_svd_kernel(MatrixShape shape, int group, int stride, const T* a, T* tall, element::Real<T>* s,
                     T* square) {
  using Real = element::Real<T>;
  constexpr int max_sweeps = 60;
  const int lane = threadIdx.x % group;
  // A group beyond the batch repeats its last matrix, and writes nothing.
  const int k = blockIdx.x * (warp_lanes / group) + threadIdx.x / group;
  const JacobiColumns<T> w{shared_elements<T>() + (threadIdx.x - lane) * stride, stride,
                           max(shape.rows, shape.cols), shape.diagonal()};
  const bool has_column = lane < w.cols;

  const T* matrix = a + shape.at(0, 0, min(k, shape.count - 1));
  const Real largest = over_group(has_column ? load_column(w, lane, shape, matrix) : 0, Larger{}, group);
  const Real scale = element::unit_scale(largest);
  for (int i = 0; has_column && i < w.rows; ++i) w[lane][i] = w[lane][i] * scale;
  __syncwarp();

  bool rotated = true;
  for (int sweep = 0; sweep < max_sweeps && __any_sync(whole_warp, rotated); ++sweep)
    rotated = w.sweep(lane / 2);
  const bool failed = over_group(int{rotated}, Sum{}, group) > 0 || !std::isfinite(largest);

  // Rounded rotations stretch a column of W and of V alike, so V's length corrects the singular value.
  const Real length = has_column ? w.normalize(w[lane], w.rows) / w.normalize(w[lane] + w.rows, w.cols) : -1;
  int place = 0;
  for (int j = 0; j < w.cols; ++j) {
    __syncwarp();
    if (lane == j && length == 0) w.complete(j);
    const Real other = from_lane(length, j, group);
    place += other > length || (other == length && j < lane) ? 1 : 0;
  }

  if (!has_column || k >= shape.count) return;
  const int column = k * w.cols + (failed ? lane : place);
  s[column] = failed ? std::numeric_limits<Real>::quiet_NaN() : length / scale;
  for (int i = 0; i < w.rows; ++i) tall[column * w.rows + i] = w[lane][i];
  for (int i = 0; i < w.cols; ++i) square[column * w.cols + i] = w[lane][w.rows + i];
}

template <class T>
void small_svd(MatrixShape shape, const T* a, T* u, element::Real<T>* s, T* v, cudaStream_t stream) {
  const int group = group_for(std::max(shape.diagonal(), 2));
  const int stride =
      (shape.rows + shape.cols + 1) / 4 * 4 + 2;  // twice an odd number, to spread pairs over banks
  const bool is_tall = shape.rows >= shape.cols;
  small_svd_kernel<<<blocks_for(shape, warp_lanes / group), warp_lanes, warp_lanes * stride * sizeof(T),
                     stream>>>(shape, group, stride, a, is_tall ? u : v, s, is_tall ? v : u);
  cuda::check(cudaGetLastError(), "launching a kernel");
}

}  // namespace taut::dense
