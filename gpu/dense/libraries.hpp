// cuBLAS and cuSOLVER: their handles, their errors, and their routines chosen by element type.
#pragma once

#include <taut/linalg/dense/backend.hpp>

#include <cublas_v2.h>
#include <cusolverDn.h>

namespace taut::dense::library {

/// The calling thread's handle on the current device, made on first use and set to this stream.
cublasHandle_t blas(cudaStream_t stream);
cusolverDnHandle_t solver(cudaStream_t stream);
gesvdjInfo_t jacobi_settings();

void check(cublasStatus_t status, const char* routine);
void check(cusolverStatus_t status, const char* routine);

/// The libraries' own name for T.
template <DenseElement T>
using Native = decltype(choose<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));

template <DenseElement T>
Native<T>* native(T* elements) {
  return reinterpret_cast<Native<T>*>(elements);
}

template <DenseElement T>
const Native<T>* native(const T* elements) {
  return reinterpret_cast<const Native<T>*>(elements);
}

template <class T>
struct Routines {
  static constexpr auto getrf_size = choose<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize,
                                               cusolverDnCgetrf_bufferSize, cusolverDnZgetrf_bufferSize);
  static constexpr auto getrf =
      choose<T>(cusolverDnSgetrf, cusolverDnDgetrf, cusolverDnCgetrf, cusolverDnZgetrf);
  static constexpr auto getrs =
      choose<T>(cusolverDnSgetrs, cusolverDnDgetrs, cusolverDnCgetrs, cusolverDnZgetrs);
  static constexpr auto geqrf_size = choose<T>(cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize,
                                               cusolverDnCgeqrf_bufferSize, cusolverDnZgeqrf_bufferSize);
  static constexpr auto geqrf =
      choose<T>(cusolverDnSgeqrf, cusolverDnDgeqrf, cusolverDnCgeqrf, cusolverDnZgeqrf);
  static constexpr auto unmqr_size = choose<T>(cusolverDnSormqr_bufferSize, cusolverDnDormqr_bufferSize,
                                               cusolverDnCunmqr_bufferSize, cusolverDnZunmqr_bufferSize);
  static constexpr auto unmqr =
      choose<T>(cusolverDnSormqr, cusolverDnDormqr, cusolverDnCunmqr, cusolverDnZunmqr);
  static constexpr auto gesvdj_size = choose<T>(cusolverDnSgesvdj_bufferSize, cusolverDnDgesvdj_bufferSize,
                                                cusolverDnCgesvdj_bufferSize, cusolverDnZgesvdj_bufferSize);
  static constexpr auto gesvdj =
      choose<T>(cusolverDnSgesvdj, cusolverDnDgesvdj, cusolverDnCgesvdj, cusolverDnZgesvdj);
  static constexpr auto trsm = choose<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm);
  static constexpr auto getrf_batched =
      choose<T>(cublasSgetrfBatched, cublasDgetrfBatched, cublasCgetrfBatched, cublasZgetrfBatched);
  static constexpr auto getrs_batched =
      choose<T>(cublasSgetrsBatched, cublasDgetrsBatched, cublasCgetrsBatched, cublasZgetrsBatched);
  static constexpr auto geqrf_batched =
      choose<T>(cublasSgeqrfBatched, cublasDgeqrfBatched, cublasCgeqrfBatched, cublasZgeqrfBatched);
  static constexpr auto trsm_batched =
      choose<T>(cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched, cublasZtrsmBatched);
  static constexpr auto gemm_batched = choose<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched,
                                                 cublasCgemmStridedBatched, cublasZgemmStridedBatched);
};

}  // namespace taut::dense::library
