// Householder QR of matrices up to 32 x 32, in shared memory, with one column to a lane.
#pragma once

#include <taut/gpu/dense/lanes.cuh>

#include <cmath>

namespace taut::dense {

/// Turns x into beta and the tail of v, as LAPACK's larfg defines them, and gives tau.
template <class T>
__device__ T make_reflection(T* x, int length) {
  using Real = element::Real<T>;
  Real largest = std::abs(element::imaginary_part(x[0]));
  for (int i = 1; i < length; ++i) largest = Larger{}(largest, element::larger_part(x[i]));
  if (largest == 0) return T(0);

  const Real scale = element::unit_scale(Larger{}(largest, element::larger_part(x[0])));
  Real squares = 0;
  for (int i = 0; i < length; ++i) squares += element::squared_magnitude(x[i] * scale);
  const T alpha = x[0] * scale;
  const Real beta = -std::copysign(std::sqrt(squares), element::real_part(alpha));
  const T inverse = T(1) / (alpha - T(beta));
  for (int i = 1; i < length; ++i) x[i] = x[i] * scale * inverse;
  x[0] = T(beta / scale);
  return (T(beta) - alpha) / beta;
}

/// x = (I - tau v v^H) x, where v[0] stands for 1.
template <class T>
TAUT_HD void reflect(const T* __restrict__ v, T tau, T* __restrict__ x, int length) {
  T overlap = x[0];
  for (int i = 1; i < length; ++i) overlap = overlap + element::conjugate(v[i]) * x[i];
  overlap = tau * overlap;
  x[0] = x[0] - overlap;
  for (int i = 1; i < length; ++i) x[i] = x[i] - overlap * v[i];
}

/// Q or Q^H times one column of B for each index. No library does this for a batch.
template <class T>
struct ApplyReflections {
  MatrixShape shape;
  const T* factors;
  const T* tau;
  T* b;
  int columns;
  bool adjoint;

  TAUT_HD void operator()(int column) const {
    const int k = column / columns;
    const int steps = shape.diagonal();
    for (int step = 0; step < steps; ++step) {
      const int j = adjoint ? step : steps - 1 - step;
      const T factor = adjoint ? element::conjugate(tau[k * steps + j]) : tau[k * steps + j];
      reflect(factors + shape.at(j, j, k), factor, b + column * shape.rows + j, shape.rows - j);
    }
  }
};

template <class T>
__global__ void __launch_bounds__(warp_lanes)
    small_qr_kernel(MatrixShape shape, int group, int stride, const T* a, T* factors, T* tau) {
  const int m = shape.rows;
  const int groups = warp_lanes / group;
  const int lane = threadIdx.x % group;
  const int k = blockIdx.x * groups + threadIdx.x / group;
  const int cols = k < shape.count ? shape.cols : 0;
  T* matrix = shared_elements<T>() + (threadIdx.x - lane) * stride;
  T* column = matrix + lane * stride;

  for (int i = lane; i < m; i += group) {
#pragma unroll 4
    for (int j = 0; j < cols; ++j) matrix[j * stride + i] = a[shape.at(i, j, k)];
  }
  __syncwarp();

  T own_tau(0);
  for (int j = 0; j < shape.diagonal(); ++j) {
    if (lane == j && lane < cols) own_tau = make_reflection(column + j, m - j);
    __syncwarp();
    const T step_tau = element::conjugate(from_lane(own_tau, j, group));
    if (lane > j && lane < cols) reflect(matrix + j * stride + j, step_tau, column + j, m - j);
  }
  __syncwarp();

  if (lane < cols && lane < m) tau[k * shape.diagonal() + lane] = own_tau;
  for (int i = lane; i < m; i += group) {
    for (int j = 0; j < cols; ++j) factors[shape.at(i, j, k)] = matrix[j * stride + i];
  }
}

template <class T>
void small_qr(MatrixShape shape, const T* a, T* factors, T* tau, cudaStream_t stream) {
  const int group = group_for(shape.cols);
  const int stride = shape.rows | 1;  // odd, so that lanes use different banks
  small_qr_kernel<<<blocks_for(shape, warp_lanes / group), warp_lanes, warp_lanes * stride * sizeof(T),
                    stream>>>(shape, group, stride, a, factors, tau);
  cuda::check(cudaGetLastError(), "launching a kernel");
}

}  // namespace taut::dense
