// The dense factorizations on the host: LAPACK, on one matrix of a batch after another.
#include <taut/linalg/dense/lapack.hpp>
#include <taut/linalg/dense/lu_definition.hpp>
#include <taut/linalg/dense/qr_definition.hpp>
#include <taut/linalg/dense/svd_definition.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <stdexcept>

namespace taut {
namespace dense {
namespace {

constexpr int size_query = -1;

// A positive code tells of the matrix, and shows in the factors.
void check(int info, const char* routine) {
  if (info < 0) throw std::logic_error(fmt::format("LAPACK's {} refused its argument {}", routine, -info));
}

// LAPACK answers a size query in an element, which as a float may have been rounded down.
template <class T>
int work_size(T answer) {
  return static_cast<int>(std::real(answer) * (1.0 + std::numeric_limits<element::Real<T>>::epsilon()));
}

}  // namespace

template <DenseElement T>
class Backend<T, HostSpace> {
 public:
  using Real = element::Real<T>;

  Backend(const HostSpace& /*space*/, HostArray<std::byte>& workspace) : workspace_(&workspace) {}

  template <class E>
  E* reserve(std::size_t count) {
    if (workspace_->size() < count * sizeof(E)) *workspace_ = HostArray<std::byte>(count * sizeof(E));
    return reinterpret_cast<E*>(workspace_->data());
  }

  static void lu(MatrixShape shape, const T* a, T* factors, int* pivots) {
    const int n = shape.rows;
    for (int k = 0; k < shape.count; ++k, pivots += n) {
      int info = 0;
      lapack::getrf<T>(n, n, copied(shape, k, a, factors), n, pivots, info);
      check(info, "getrf");
    }
  }

  static void solve_lu(MatrixShape shape, const T* factors, const int* pivots, T* b, int columns) {
    const int n = shape.rows;
    const MatrixShape sides{n, columns};
    for (int k = 0; k < shape.count; ++k, pivots += n) {
      int info = 0;
      lapack::getrs<T>("N", n, columns, factors + shape.at(0, 0, k), n, pivots, b + sides.at(0, 0, k), n,
                       info, 1);
      check(info, "getrs");
    }
  }

  void qr(MatrixShape shape, const T* a, T* factors, T* tau) {
    const auto [m, n, count] = shape;
    int info = 0;
    T answer{};
    lapack::geqrf<T>(m, n, factors, m, tau, &answer, size_query, info);
    check(info, "geqrf");
    const int size = work_size(answer);
    T* work = reserve<T>(size);
    for (int k = 0; k < count; ++k, tau += shape.diagonal()) {
      lapack::geqrf<T>(m, n, copied(shape, k, a, factors), m, tau, work, size, info);
      check(info, "geqrf");
    }
  }

  void apply_q(MatrixShape shape, const T* factors, const T* tau, T* b, int columns, bool adjoint) {
    const int m = shape.rows;
    const MatrixShape sides{m, columns};
    const auto call = [&](int k, T* work, int size) {
      int info = 0;
      lapack::unmqr<T>("L", flag(adjoint), m, columns, shape.diagonal(), factors + shape.at(0, 0, k), m,
                       tau + std::ptrdiff_t{k} * shape.diagonal(), b + sides.at(0, 0, k), m, work, size, info,
                       1, 1);
      check(info, "unmqr");
    };
    // The least workspace makes LAPACK apply reflections singly, which for one column is the quicker way.
    T answer = 1;
    if (columns > 1) call(0, &answer, size_query);
    const int size = work_size(answer);
    T* work = reserve<T>(size);
    for (int k = 0; k < shape.count; ++k) call(k, work, size);
  }

  static void solve_r(MatrixShape shape, const T* factors, T* b, int columns) {
    const auto [m, n, count] = shape;
    const MatrixShape sides{m, columns};
    for (int k = 0; k < count; ++k) {
      lapack::trsm<T>("L", "U", "N", "N", n, columns, T(1), factors + shape.at(0, 0, k), m,
                      b + sides.at(0, 0, k), m, 1, 1, 1, 1);
    }
  }

  void svd(MatrixShape shape, const T* a, T* scratch, T* u, Real* s, T* v) {
    const int values = shape.diagonal();
    const MatrixShape left{shape.rows, values};
    const MatrixShape right{shape.cols, values};
    const MatrixShape adjoint{values, shape.cols};
    const SvdWork work = svd_work(shape, scratch, u, s);
    for (int k = 0; k < shape.count; ++k, s += values) {
      T* matrix = work.matrix;
      std::copy_n(a + shape.at(0, 0, k), shape.rows * shape.cols, matrix);
      // LAPACK may print, or never return, when given NaN.
      const bool finite = std::all_of(portable(matrix), portable(matrix) + shape.at(0, 0, 1),
                                      element::is_finite<Portable<T>>);
      if (finite && gesdd(shape, matrix, s, u + left.at(0, 0, k), work) == 0) {
        HostSpace(right.elements())
            .for_each(Extract<Portable<T>>{Part::adjoint, adjoint, portable(work.vh), right,
                                           portable(v + right.at(0, 0, k))});
      } else {
        std::fill_n(s, values, std::numeric_limits<Real>::quiet_NaN());
      }
    }
  }

  static void product(MatrixShape shape, const T* a, bool adjoint, const T* b, int columns, T* out) {
    const MatrixShape from{adjoint ? shape.rows : shape.cols, columns};
    const MatrixShape to{adjoint ? shape.cols : shape.rows, columns};
    for (int k = 0; k < shape.count; ++k) {
      lapack::gemm<T>(flag(adjoint), "N", to.rows, columns, from.rows, T(1), a + shape.at(0, 0, k),
                      shape.rows, b + from.at(0, 0, k), from.rows, T(0), out + to.at(0, 0, k), to.rows, 1, 1);
    }
  }

 private:
  struct SvdWork {
    T* matrix;  // kept here, with room after it, since OpenBLAS 0.3.21 reads a column past a complex one
    T* vh;
    T* elements;
    int size;
    Real* reals;
    int* ints;
  };

  static const char* flag(bool adjoint) {
    if (!adjoint) return "N";
    return element::is_complex<T> ? "C" : "T";
  }

  /// Matrix k of `to`, once it holds that of `from`.
  static T* copied(MatrixShape shape, int k, const T* from, T* to) {
    const int first = shape.at(0, 0, k);
    if (from != to) std::copy_n(from + first, shape.rows * shape.cols, to + first);
    return to + first;
  }

  static int gesdd(MatrixShape shape, T* a, Real* s, T* u, const SvdWork& work) {
    int info = 0;
    const auto call = [&](auto... reals) {
      lapack::gesdd<T>("S", shape.rows, shape.cols, a, shape.rows, s, u, shape.rows, work.vh,
                       shape.diagonal(), work.elements, work.size, reals..., work.ints, info, 1);
    };
    if constexpr (element::is_complex<T>) {
      call(work.reals);
    } else {
      call();
    }
    check(info, "gesdd");
    return info;
  }

  // The sizes that cannot be queried are those in the documentation of zgesdd.
  SvdWork svd_work(MatrixShape shape, T* a, T* u, Real* s) {
    T answer{};
    int unused = 0;
    gesdd(shape, a, s, u, {a, a, &answer, size_query, s, &unused});
    const int size = work_size(answer);
    const std::size_t k = shape.diagonal();
    const std::size_t longer = std::max(shape.rows, shape.cols);
    const std::size_t matrix = k * longer;
    const std::size_t vh = k * shape.cols;
    const std::size_t reals = element::is_complex<T> ? k * std::max(5 * k + 7, 2 * longer + 2 * k + 1) : 0;
    auto* first = reinterpret_cast<T*>(
        reserve<std::byte>((matrix + vh + size) * sizeof(T) + reals * sizeof(Real) + 8 * k * sizeof(int)));
    T* elements = first + matrix + vh;
    auto* first_real = reinterpret_cast<Real*>(elements + size);
    return {first, first + matrix, elements, size, first_real, reinterpret_cast<int*>(first_real + reals)};
  }

  HostArray<std::byte>* workspace_;
};

}  // namespace dense

template class Lu<float>;
template class Lu<double>;
template class Lu<std::complex<float>>;
template class Lu<std::complex<double>>;

template class Qr<float>;
template class Qr<double>;
template class Qr<std::complex<float>>;
template class Qr<std::complex<double>>;

template class Svd<float>;
template class Svd<double>;
template class Svd<std::complex<float>>;
template class Svd<std::complex<double>>;

}  // namespace taut
