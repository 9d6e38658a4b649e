// The loops that run a pass over a range of components on one core.
//
// A pass is copied, so that the compiler can see that no store changes its members, and inlined in full, so
// that what the rows of a model share moves out of the loop.
#pragma once

#include <taut/linalg/space.hpp>

#include <algorithm>

#if defined(__CUDACC__)
#define TAUT_INDEPENDENT
#define TAUT_ROLLED
#elif defined(__clang__)
#define TAUT_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define TAUT_ROLLED _Pragma("clang loop unroll(disable)")
#else
#define TAUT_INDEPENDENT _Pragma("GCC ivdep")
#define TAUT_ROLLED _Pragma("GCC unroll 1")
#endif

namespace taut::detail {

/// A reduction keeps this many partial results on every processor, so all give the same bits.
inline constexpr int partials = 4;

template <class Loop>
[[gnu::flatten, gnu::noinline]] auto run_narrow(const Loop& loop) {
  return loop();
}

// AVX2 brings no fused multiply-add, which would change the rounding.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
template <class Loop>
[[gnu::flatten, gnu::target("avx2")]] auto run_wide(const Loop& loop) {
  return loop();
}

/// Runs a loop on the widest registers that this processor has.
template <class Loop>
auto run_vectorized(const Loop& loop) {
  return __builtin_cpu_supports("avx2") ? run_wide(loop) : run_narrow(loop);
}
#else
template <class Loop>
auto run_vectorized(const Loop& loop) {
  return run_narrow(loop);
}
#endif

template <class F, class Run>
auto run_cases(const F& f, const Run& run) {
#ifndef __SANITIZE_ADDRESS__
  if constexpr (requires { f.cases(run); }) return f.cases(run);
#endif
  return run(f);
}

/// Partial results, stored field by field so that each field fills a register.
template <class T>
class Partials {
 public:
  T get(int k) const {
    double record[fields];
    for (int m = 0; m < fields; ++m) record[m] = values_[m][k];
    return __builtin_bit_cast(T, record);
  }

  void set(int k, const T& value) {
    const auto record = __builtin_bit_cast(Record, value);
    for (int m = 0; m < fields; ++m) values_[m][k] = record.values[m];
  }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a double
  static constexpr int fields = sizeof(T) / sizeof(double);
  struct Record {
    double values[fields];
  };
  double values_[fields][partials];
};

template <class F>
struct VisitElements {
  int begin;
  int end;
  const F& pass;

  void operator()() const {
    const F own = pass;
    run_cases(own, [first = begin, last = end](const F f) {
      TAUT_INDEPENDENT
      for (int i = first; i < last; ++i) f(i);
    });
  }
};

template <class T, class Combine, class F>
struct FoldElements {
  int begin;
  int end;
  T identity;
  Combine combine;
  const F& pass;

  T operator()() const {
    const int whole = end - (end - begin) % partials;
    const F own = pass;
    T result = run_cases(own, [&, this](const F f) -> T {
      Partials<T> sums;
      for (int k = 0; k < partials; ++k) sums.set(k, identity);
      for (int i = begin; i < whole; i += partials) {
        TAUT_INDEPENDENT TAUT_ROLLED for (int k = 0; k < partials; ++k) {
          sums.set(k, combine(sums.get(k), f(i + k)));
        }
      }
      return combine(combine(sums.get(0), sums.get(1)), combine(sums.get(2), sums.get(3)));
    });
    TAUT_ROLLED
    for (int i = whole; i < end; ++i) result = combine(result, own(i));
    return result;
  }
};

template <class F>
[[gnu::flatten, gnu::noinline]] void visit_in_order(int begin, int end, const F f) {
  if constexpr (Paired<F>) {
    // Written so that the compiler sees the parity and the sign of each index.
    TAUT_INDEPENDENT
    for (int pair = std::max(begin, 0) / 2; pair < end / 2; ++pair) {
      const int even = 2 * pair;
      const auto first = f.compute(even);
      const auto second = f.compute(even | 1);
      f.sink(even, first);
      f.sink(even | 1, second);
    }
    if (end % 2 != 0 && begin < end) f.sink(end - 1, f.compute(end - 1));
  } else {
    for (int i = begin; i < end; ++i) f(i);
  }
}

template <class T, class Combine, class F>
[[gnu::flatten, gnu::noinline]] T fold_in_order(int begin, int end, T result, Combine combine, const F f) {
  for (int i = begin; i < end; ++i) result = combine(result, f(i));
  return result;
}

/// `begin` is even.
template <class F>
void visit(int begin, int end, const F& f) {
  if constexpr (Elementwise<F>) {
    run_vectorized(VisitElements<F>{begin, end, f});
  } else {
    visit_in_order(begin, end, f);
  }
}

template <class T, class Combine, class F>
T fold(int begin, int end, T identity, Combine combine, const F& f) {
  if constexpr (Elementwise<F> && alignof(T) == alignof(double)) {
    return run_vectorized(FoldElements<T, Combine, F>{begin, end, identity, combine, f});
  } else {
    return fold_in_order(begin, end, identity, combine, f);
  }
}

}  // namespace taut::detail
