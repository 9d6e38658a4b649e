// What the CUDA peers share.
#pragma once

#include <peers/handles.hpp>
#include <taut/gpu/runtime.hpp>

#include <cvode/cvode.h>
#include <nvector/nvector_cuda.h>

namespace peers {

template <class F>
__global__ void each_thread(int count, const __grid_constant__ F f) {
  const int k = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (k < count) f(k);
}

/// Runs f(0) .. f(count - 1) on SUNDIALS' stream, without waiting. Returns a callback's status.
template <class F>
int launch(int count, const F& f) {
  constexpr int threads = 128;
  each_thread<<<(count + threads - 1) / threads, threads>>>(count, f);
  return cudaGetLastError() == cudaSuccess ? 0 : -1;
}

inline double* on_device(N_Vector vector) { return N_VGetDeviceArrayPointer_Cuda(vector); }

template <class T>
taut::DeviceArray<T> uploaded(const std::vector<T>& values) {
  taut::DeviceArray<T> array(values.size());
  taut::cuda::copy(array.data(), values.data(), values.size() * sizeof(T), cudaStreamPerThread, true);
  return array;
}

/// CVODE with its state on the device. The caller attaches a linear solver, and then calls `finish`.
class CudaCvode {
 public:
  CudaCvode(const std::vector<double>& y0, const Task& task, const Setup& setup, CVRhsFn rhs, void* user)
      : y_(own(N_VNew_Cuda(static_cast<sunindextype>(y0.size()), context()))) {
    if (setup.grid_stride) {
      constexpr int threads = 256;
      int processors = 0;
      check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
      SUNCudaGridStrideExecPolicy passes(threads, 8 * processors);
      SUNCudaBlockReduceAtomicExecPolicy reductions(threads, 8 * processors);
      check(N_VSetKernelExecPolicy_Cuda(y(), &passes, &reductions));
    }
    check(N_VEnableFusedOps_Cuda(y(), setup.fused_vectors));
    check(cudaMemcpy(on_device(y()), y0.data(), y0.size() * sizeof(double), cudaMemcpyHostToDevice));
    check(CVodeInit(memory(), rhs, task.t0, y()));
    check(CVodeSetUserData(memory(), user));
    check(CVodeSStolerances(memory(), task.rtol, task.atol.at(0)));
    check(CVodeSetMaxNumSteps(memory(), 1'000'000));
    check(CVodeSetMaxErrTestFails(memory(), 30));
    check(CVodeSetMaxConvFails(memory(), 30));
    check(CVodeSetUseIntegratorFusedKernels(memory(), SUNTRUE));
  }

  void* memory() const { return memory_.get(); }
  N_Vector y() const { return y_.get(); }

  /// The state at `t`, or no row after a failure.
  Trajectory finish(double t) const {
    Trajectory result{.size = static_cast<std::size_t>(N_VGetLength(y()))};
    double reached = 0;
    const int status = CVode(memory(), t, y(), &reached, CV_NORMAL);
    check(cudaDeviceSynchronize());
    if (status < 0) return result;
    result.t = {t};
    result.values.resize(result.size);
    check(cudaMemcpy(result.values.data(), on_device(y()), result.size * sizeof(double),
                     cudaMemcpyDeviceToHost));
    long count = 0;
    check(CVodeGetNumSteps(memory(), &count));
    result.steps = count;
    check(CVodeGetNumLinIters(memory(), &count));
    result.linear_iterations = count;
    return result;
  }

 private:
  static void release(void* made) { CVodeFree(&made); }

  Owned<N_Vector> y_;
  std::unique_ptr<void, void (*)(void*)> memory_{CVodeCreate(CV_BDF, context()), release};
};

}  // namespace peers
