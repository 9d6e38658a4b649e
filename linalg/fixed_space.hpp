#pragma once

#include <taut/linalg/host_loops.hpp>

#include <algorithm>
#include <cstddef>

TAUT_SHARED_BEGIN
namespace taut {

/// N components on the stack of a CPU core, or in the registers of a GPU thread.
template <int N>
struct FixedSpace {
  static constexpr int extent = N;

  template <class T>
  struct Array {
    T elements[N > 0 ? N : 1];
    TAUT_FN T* data() { return elements; }
    TAUT_FN const T* data() const { return elements; }
  };

  TAUT_FN static int size() { return N; }
  TAUT_FN static long long global_size() { return N; }
  TAUT_FN static long long offset() { return 0; }

  template <class T>
  TAUT_FN static Array<T> allocate() {
    return {};
  }

  template <class F>
  TAUT_INLINE static void for_each(const F& f) {
#ifndef __CUDA_ARCH__
    if constexpr (vectorizes<F>) return detail::visit(0, N, f);
#endif
    TAUT_UNROLL
    for (int i = 0; i < N; ++i) f(i);
  }

  template <class T, class Combine, class F>
  TAUT_INLINE static T reduce(T identity, Combine combine, const F& f) {
    if constexpr (N == 0) return identity;
#ifndef __CUDA_ARCH__
    if constexpr (vectorizes<F>) return detail::fold(0, N, identity, combine, f);
#endif
    T result = f(0);
    TAUT_UNROLL
    for (int i = 1; i < N; ++i) result = combine(result, f(i));
    return result;
  }

  template <class F>
  TAUT_INLINE static void once(const F& f) {
    f();
  }

  template <class T>
  static void from_host(const T* host, T* here, std::size_t count) {
    std::copy_n(host, count, here);
  }

  template <class T>
  static void to_host(const T* here, T* host, std::size_t count) {
    std::copy_n(here, count, host);
  }

 private:
  /// Whether a pass does enough work to repay the call of a CPU's vector loop.
  template <class F>
  static constexpr bool vectorizes = N >= 8 && requires { requires F::heavy; };
};

/// The same, with arrays that a method may index at run time. They lie outside the integrator, since one such
/// index would keep all of it out of a GPU's registers.
template <int N, class T>
struct ShelvedSpace : FixedSpace<N> {
  typename FixedSpace<N>::template Array<T>* shelf;
};

}  // namespace taut
TAUT_SHARED_END
