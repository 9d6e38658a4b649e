// The LAPACK and BLAS routines behind the dense factorizations, chosen by element type.
#pragma once

#include <taut/linalg/dense/backend.hpp>

#include <complex>
#include <cstddef>

namespace taut::lapack {

using Int = const int&;
using Flag = const char*;
using Length = std::size_t;  // of a Flag: Fortran passes it after the other arguments

template <class T>
using Getrf = void(Int m, Int n, T* a, Int lda, int* pivots, int& info);
template <class T>
using Getrs = void(Flag trans, Int n, Int columns, const T* a, Int lda, const int* pivots, T* b, Int ldb,
                   int& info, Length);
template <class T>
using Geqrf = void(Int m, Int n, T* a, Int lda, T* tau, T* work, Int work_size, int& info);
template <class T>
using Unmqr = void(Flag side, Flag trans, Int m, Int n, Int k, const T* a, Int lda, const T* tau, T* c,
                   Int ldc, T* work, Int work_size, int& info, Length, Length);
template <class T>
using Trsm = void(Flag side, Flag triangle, Flag trans, Flag diagonal, Int m, Int n, const T& alpha,
                  const T* a, Int lda, T* b, Int ldb, Length, Length, Length, Length);
template <class T>
using Gemm = void(Flag trans_a, Flag trans_b, Int m, Int n, Int k, const T& alpha, const T* a, Int lda,
                  const T* b, Int ldb, const T& beta, T* c, Int ldc, Length, Length);
template <class T, class... RealWork>
using Gesdd = void(Flag job, Int m, Int n, T* a, Int lda, element::Real<T>* s, T* u, Int ldu, T* vh, Int ldvh,
                   T* work, Int work_size, RealWork..., int* int_work, int& info, Length);

// NOLINTBEGIN(readability-identifier-naming): Fortran's names
extern "C" {
Getrf<float> sgetrf_;
Getrs<float> sgetrs_;
Geqrf<float> sgeqrf_;
Unmqr<float> sormqr_;
Trsm<float> strsm_;
Gemm<float> sgemm_;
Gesdd<float> sgesdd_;

Getrf<double> dgetrf_;
Getrs<double> dgetrs_;
Geqrf<double> dgeqrf_;
Unmqr<double> dormqr_;
Trsm<double> dtrsm_;
Gemm<double> dgemm_;
Gesdd<double> dgesdd_;

Getrf<std::complex<float>> cgetrf_;
Getrs<std::complex<float>> cgetrs_;
Geqrf<std::complex<float>> cgeqrf_;
Unmqr<std::complex<float>> cunmqr_;
Trsm<std::complex<float>> ctrsm_;
Gemm<std::complex<float>> cgemm_;
Gesdd<std::complex<float>, float*> cgesdd_;

Getrf<std::complex<double>> zgetrf_;
Getrs<std::complex<double>> zgetrs_;
Geqrf<std::complex<double>> zgeqrf_;
Unmqr<std::complex<double>> zunmqr_;
Trsm<std::complex<double>> ztrsm_;
Gemm<std::complex<double>> zgemm_;
Gesdd<std::complex<double>, double*> zgesdd_;
}
// NOLINTEND(readability-identifier-naming)

template <class T>
constexpr auto getrf = dense::choose<T>(sgetrf_, dgetrf_, cgetrf_, zgetrf_);
template <class T>
constexpr auto getrs = dense::choose<T>(sgetrs_, dgetrs_, cgetrs_, zgetrs_);
template <class T>
constexpr auto geqrf = dense::choose<T>(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_);
template <class T>
constexpr auto unmqr = dense::choose<T>(sormqr_, dormqr_, cunmqr_, zunmqr_);
template <class T>
constexpr auto trsm = dense::choose<T>(strsm_, dtrsm_, ctrsm_, ztrsm_);
template <class T>
constexpr auto gemm = dense::choose<T>(sgemm_, dgemm_, cgemm_, zgemm_);
template <class T>
constexpr auto gesdd = dense::choose<T>(sgesdd_, dgesdd_, cgesdd_, zgesdd_);

}  // namespace taut::lapack
