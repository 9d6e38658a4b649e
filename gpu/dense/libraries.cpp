#include <taut/gpu/dense/libraries.hpp>
#include <taut/gpu/per_device.hpp>

#include <fmt/core.h>

namespace taut::dense::library {
namespace {

template <class Handle, auto Create, auto Destroy>
class Owner {
 public:
  Owner() { check(Create(&handle_), "its start"); }
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() { Destroy(handle_); }

  static Handle current() { return cuda::per_thread_and_device<Owner>().handle_; }

 private:
  Handle handle_ = nullptr;
};

[[noreturn]] void fail(const char* library, const char* routine, int status, bool out_of_memory) {
  if (out_of_memory) cuda::check(cudaErrorMemoryAllocation, fmt::format("calling {}", library).c_str());
  cuda::check(cudaDeviceSynchronize(), "running a kernel");  // an earlier fault is the likelier cause
  throw DeviceError(fmt::format(
      "{} failed in {} with status {}; check that every array is in device memory, and that some is free",
      library, routine, status));
}

}  // namespace

cublasHandle_t blas(cudaStream_t stream) {
  cublasHandle_t handle = Owner<cublasHandle_t, cublasCreate, cublasDestroy>::current();
  check(cublasSetStream(handle, stream), "choosing a stream");
  return handle;
}

cusolverDnHandle_t solver(cudaStream_t stream) {
  cusolverDnHandle_t handle = Owner<cusolverDnHandle_t, cusolverDnCreate, cusolverDnDestroy>::current();
  check(cusolverDnSetStream(handle, stream), "choosing a stream");
  return handle;
}

gesvdjInfo_t jacobi_settings() {
  return Owner<gesvdjInfo_t, cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo>::current();
}

void check(cublasStatus_t status, const char* routine) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("cuBLAS", routine, status, status == CUBLAS_STATUS_ALLOC_FAILED);
}

void check(cusolverStatus_t status, const char* routine) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    fail("cuSOLVER", routine, status, status == CUSOLVER_STATUS_ALLOC_FAILED);
}

}  // namespace taut::dense::library
