// The libraries square elements without care for range, so their input is scaled by powers of two.
#pragma once

#include <taut/gpu/cuda_space.cuh>
#include <taut/linalg/dense/passes.hpp>

#include <limits>

namespace taut::dense {

/// Each block scales one run of elements to near 1. A run that is not finite becomes zeros, with a scale of
/// NaN.
template <class T>
__global__ void __launch_bounds__(cuda::block_threads)
    scale_runs_kernel(unsigned length, const T* in, T* out, element::Real<T>* scales) {
  using Real = element::Real<T>;
  in += blockIdx.x * length;
  out += blockIdx.x * length;
  Real largest = 0;
  for (unsigned i = threadIdx.x; i < length; i += blockDim.x)
    largest = Larger{}(largest, element::larger_part(in[i]));
  largest = cub::BlockReduce<Real, cuda::block_threads>().Reduce(largest, Larger{});
  if (threadIdx.x == 0) {
    scales[blockIdx.x] =
        std::isfinite(largest) ? element::unit_scale(largest) : std::numeric_limits<Real>::quiet_NaN();
  }
  __syncthreads();
  const Real scale = scales[blockIdx.x];
  for (unsigned i = threadIdx.x; i < length; i += blockDim.x)
    out[i] = std::isnan(scale) ? T(0) : in[i] * scale;
}

template <class T>
void scale_runs(int runs, int length, const T* in, T* out, element::Real<T>* scales, cudaStream_t stream) {
  scale_runs_kernel<<<runs, cuda::block_threads, 0, stream>>>(length, in, out, scales);
  cuda::check(cudaGetLastError(), "launching a kernel");
}

/// Scaling the columns of A scales those of R, and leaves Q as it was.
template <class T>
struct UnscaleR {
  MatrixShape shape;
  const element::Real<T>* scales;
  T* factors;

  TAUT_HD void operator()(int e) const {
    const Position at = position(shape, e);
    if (at.row <= at.col) factors[e] = factors[e] / scales[e / shape.rows];
  }
};

template <class Real>
struct UnscaleValues {
  int values;
  const Real* scales;
  const int* unconverged;
  Real* s;

  TAUT_HD void operator()(int d) const {
    const int k = d / values;
    s[d] = unconverged[k] == 0 ? s[d] / scales[k] : std::numeric_limits<Real>::quiet_NaN();
  }
};

}  // namespace taut::dense
