// The dense factorizations on the device. Matrices that fit a warp have kernels of their own; a batch of
// medium ones goes to cuBLAS, and the rest to cuSOLVER one at a time.
#include <taut/gpu/cuda_space.cuh>
#include <taut/gpu/dense/libraries.hpp>
#include <taut/gpu/dense/medium_lu.cuh>
#include <taut/gpu/dense/scaling.cuh>
#include <taut/gpu/dense/small_lu.cuh>
#include <taut/gpu/dense/small_qr.cuh>
#include <taut/gpu/dense/small_svd.cuh>
#include <taut/linalg/dense/lu_definition.hpp>
#include <taut/linalg/dense/qr_definition.hpp>
#include <taut/linalg/dense/svd_definition.hpp>

#include <cstddef>

namespace taut {
namespace dense {

using library::check;
using library::native;

/// cuBLAS takes a batch as an array of addresses. This lists those of two batches, one after the other.
template <class E>
struct ListAddresses {
  int count;
  E* first[2];
  int stride[2];
  E** out;

  TAUT_HD void operator()(int k) const {
    out[k] = first[0] + k * stride[0];
    out[count + k] = first[1] + k * stride[1];
  }
};

/// G = (3 I - G) / 2
template <class T>
struct GramToCorrection {
  MatrixShape shape;
  T* gram;

  TAUT_HD void operator()(int e) const {
    const Position at = position(shape, e);
    gram[e] = (T(at.row == at.col ? 3 : 0) - gram[e]) * element::Real<T>{0.5};
  }
};

// On the device, LAPACK's `info` tells only what the factors show too: bad arguments come back in the status.
template <DenseElement T>
class Backend<T, CudaSpace> {
 public:
  using Real = element::Real<T>;
  using Native = library::Native<T>;
  using Routines = library::Routines<T>;

  Backend(const CudaSpace& space, DeviceArray<std::byte>& workspace)
      : stream_(space.stream()), workspace_(&workspace) {}

  template <class E>
  E* reserve(std::size_t count) {
    if (workspace_->size() < count * sizeof(E))
      *workspace_ = DeviceArray<std::byte>(count * sizeof(E), stream_);
    return reinterpret_cast<E*>(workspace_->data());
  }

  void lu(MatrixShape shape, const T* a, T* factors, int* pivots) {
    if (fits_a_warp(shape)) return small_lu(shape, portable(a), portable(factors), pivots, stream_);
    const int n = shape.rows;
    if (a != factors) cuda::copy(factors, a, shape.elements() * sizeof(T), stream_, false);
    if (suits_cublas(shape)) {
      if (element::is_complex<T>) return medium_lu(shape, portable(factors), pivots, stream_);
      const Scratch scratch = carve(shape, 0);
      list(scratch, shape, factors, factors, 0);
      return check(Routines::getrf_batched(blas(), n, scratch.first, n, pivots, scratch.info, shape.count),
                   "getrf");
    }
    int size = 0;
    check(Routines::getrf_size(solver(), n, n, native(factors), n, &size), "getrf");
    const Scratch scratch = carve(shape, size);
    for (int k = 0; k < shape.count; ++k) {
      check(Routines::getrf(solver(), n, n, native(factors) + shape.at(0, 0, k), n, scratch.work,
                            pivots + k * n, scratch.info),
            "getrf");
    }
  }

  void solve_lu(MatrixShape shape, const T* factors, const int* pivots, T* b, int columns) {
    const int n = shape.rows;
    const Scratch scratch = carve(shape, 0);
    if (suits_cublas(shape)) {
      int info = 0;
      list(scratch, shape, factors, b, n * columns);
      return check(Routines::getrs_batched(blas(), CUBLAS_OP_N, n, columns, scratch.first, n, pivots,
                                           scratch.second, n, &info, shape.count),
                   "getrs");
    }
    for (int k = 0; k < shape.count; ++k) {
      check(Routines::getrs(solver(), CUBLAS_OP_N, n, columns, native(factors) + shape.at(0, 0, k), n,
                            pivots + k * n, native(b) + k * n * columns, n, scratch.info),
            "getrs");
    }
  }

  void qr(MatrixShape shape, const T* a, T* factors, T* tau) {
    if (fits_a_warp(shape)) return small_qr(shape, portable(a), portable(factors), portable(tau), stream_);
    const auto [m, n, count] = shape;
    int size = 0;
    if (!suits_cublas(shape)) check(Routines::geqrf_size(solver(), m, n, native(factors), m, &size), "geqrf");
    const Scratch scratch = carve(shape, size);
    scale_runs(n * count, m, portable(a), portable(factors), scratch.scales, stream_);
    if (suits_cublas(shape)) {
      int info = 0;
      list(scratch, shape, factors, tau, shape.diagonal());
      check(Routines::geqrf_batched(blas(), m, n, scratch.first, m, scratch.second, &info, count), "geqrf");
    } else {
      for (int k = 0; k < count; ++k) {
        check(Routines::geqrf(solver(), m, n, native(factors) + shape.at(0, 0, k), m,
                              native(tau) + k * shape.diagonal(), scratch.work, size, scratch.info),
              "geqrf");
      }
    }
    for_each(shape.elements(), UnscaleR<Portable<T>>{shape, scratch.scales, portable(factors)});
  }

  void apply_q(MatrixShape shape, const T* factors, const T* tau, T* b, int columns, bool adjoint) {
    if (fits_a_warp(shape) || suits_cublas(shape)) {
      return for_each(columns * shape.count,
                      ApplyReflections<Portable<T>>{shape, portable(factors), portable(tau), portable(b),
                                                    columns, adjoint});
    }
    const int m = shape.rows;
    const int steps = shape.diagonal();
    int size = 0;
    check(Routines::unmqr_size(solver(), CUBLAS_SIDE_LEFT, operation(adjoint), m, columns, steps,
                               native(factors), m, native(tau), native(b), m, &size),
          "unmqr");
    const Scratch scratch = carve(shape, size);
    for (int k = 0; k < shape.count; ++k) {
      check(Routines::unmqr(solver(), CUBLAS_SIDE_LEFT, operation(adjoint), m, columns, steps,
                            native(factors) + shape.at(0, 0, k), m, native(tau) + k * steps,
                            native(b) + k * m * columns, m, scratch.work, size, scratch.info),
            "unmqr");
    }
  }

  void solve_r(MatrixShape shape, const T* factors, T* b, int columns) {
    const auto call = [&](auto trsm, auto r, auto sides, auto... count) {
      check(trsm(blas(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                 shape.cols, columns, native(&one), r, shape.rows, sides, shape.rows, count...),
            "trsm");
    };
    if (suits_cublas(shape)) {
      const Scratch scratch = carve(shape, 0);
      list(scratch, shape, factors, b, shape.rows * columns);
      return call(Routines::trsm_batched, scratch.first, scratch.second, shape.count);
    }
    for (int k = 0; k < shape.count; ++k) {
      call(Routines::trsm, native(factors) + shape.at(0, 0, k), native(b) + k * shape.rows * columns);
    }
  }

  void svd(MatrixShape shape, const T* a, T* scaled, T* u, Real* s, T* v) {
    if (fits_a_warp(shape)) return small_svd(shape, portable(a), portable(u), s, portable(v), stream_);
    constexpr int thin = 1;
    const auto [m, n, count] = shape;
    const int values = shape.diagonal();
    int size = 0;
    check(Routines::gesvdj_size(solver(), CUSOLVER_EIG_MODE_VECTOR, thin, m, n, native(scaled), m, s,
                                native(u), m, native(v), n, &size, library::jacobi_settings()),
          "gesvdj");
    const Scratch scratch = carve(shape, size);
    scale_runs(count, m * n, portable(a), portable(scaled), scratch.scales, stream_);
    for (int k = 0; k < count; ++k) {
      check(
          Routines::gesvdj(solver(), CUSOLVER_EIG_MODE_VECTOR, thin, m, n, native(scaled) + shape.at(0, 0, k),
                           m, s + k * values, native(u) + k * m * values, m, native(v) + k * n * values, n,
                           scratch.work, size, scratch.info + k, library::jacobi_settings()),
          "gesvdj");
    }
    for_each(values * count, UnscaleValues<Real>{values, scratch.scales, scratch.info, s});
    reorthogonalize({m, values, count}, u, scaled);
    reorthogonalize({n, values, count}, v, scaled);
  }

  void product(MatrixShape shape, const T* a, bool adjoint, const T* b, int columns, T* out) const {
    const int from = adjoint ? shape.rows : shape.cols;
    const int to = adjoint ? shape.cols : shape.rows;
    check(Routines::gemm_batched(blas(), operation(adjoint), CUBLAS_OP_N, to, columns, from, native(&one),
                                 native(a), shape.rows, from * to, native(b), from, from * columns,
                                 native(&zero), native(out), to, to * columns, shape.count),
          "gemm");
  }

 private:
  struct Scratch {
    Native* work;
    Native** first;   // one address for each matrix
    Native** second;  // likewise
    Real* scales;     // one for each column of each matrix
    int* info;        // one for each matrix
  };

  alignas(Native) static constexpr T zero = 0;
  alignas(Native) static constexpr T one = 1;

  static bool suits_cublas(MatrixShape shape) {
    return shape.count >= 8 && shape.rows * shape.cols <= 256 * 256;
  }

  static cublasOperation_t operation(bool adjoint) {
    if (!adjoint) return CUBLAS_OP_N;
    return element::is_complex<T> ? CUBLAS_OP_C : CUBLAS_OP_T;
  }

  cublasHandle_t blas() const { return library::blas(stream_); }
  cusolverDnHandle_t solver() const { return library::solver(stream_); }

  template <class F>
  void for_each(int size, const F& f) const {
    CudaSpace(size, stream_).for_each(f);
  }

  // The rounding of gesvdj's many rotations adds up in U and V. One step of Q = Q (3 I - Q^H Q) / 2 squares
  // that error. Bjorck & Bowie, SIAM J. Numer. Anal. 8 (1971) 358-364.
  void reorthogonalize(MatrixShape shape, T* q, T* spare) {
    const MatrixShape square{shape.cols, shape.cols, shape.count};
    T* gram = reserve<T>(square.elements());
    cuda::copy(spare, q, shape.elements() * sizeof(T), stream_, false);
    product(shape, spare, true, spare, shape.cols, gram);
    for_each(square.elements(), GramToCorrection<Portable<T>>{square, portable(gram)});
    product(shape, spare, false, gram, shape.cols, q);
  }

  Scratch carve(MatrixShape shape, std::size_t work) {
    const std::size_t count = shape.count;
    work += work % 2;  // so that the addresses after it are aligned
    Scratch scratch{};
    scratch.work = reinterpret_cast<Native*>(reserve<std::byte>(
        work * sizeof(T) + count * (2 * sizeof(T*) + shape.cols * sizeof(Real) + sizeof(int))));
    scratch.first = reinterpret_cast<Native**>(scratch.work + work);
    scratch.second = scratch.first + count;
    scratch.scales = reinterpret_cast<Real*>(scratch.second + count);
    scratch.info = reinterpret_cast<int*>(scratch.scales + count * shape.cols);
    return scratch;
  }

  void list(const Scratch& scratch, MatrixShape shape, const T* matrices, T* others, int other_stride) const {
    for_each(shape.count, ListAddresses<Native>{shape.count,
                                                {const_cast<Native*>(native(matrices)), native(others)},
                                                {shape.rows * shape.cols, other_stride},
                                                scratch.first});
  }

  cudaStream_t stream_;
  DeviceArray<std::byte>* workspace_;
};

}  // namespace dense

template class Lu<float, CudaSpace>;
template class Lu<double, CudaSpace>;
template class Lu<std::complex<float>, CudaSpace>;
template class Lu<std::complex<double>, CudaSpace>;

template class Qr<float, CudaSpace>;
template class Qr<double, CudaSpace>;
template class Qr<std::complex<float>, CudaSpace>;
template class Qr<std::complex<double>, CudaSpace>;

template class Svd<float, CudaSpace>;
template class Svd<double, CudaSpace>;
template class Svd<std::complex<float>, CudaSpace>;
template class Svd<std::complex<double>, CudaSpace>;

}  // namespace taut
