// The vector trait. A space owns where vectors live and how a loop over them runs.
//
//   size(), global_size(), offset()   the components here, in all, and before these
//   allocate<T>()                     an `Array<T>` of size() unset elements; copying one copies its elements
//   for_each(f)                       f(i) for every component, in one pass
//   reduce(identity, combine, f)      the same, combining what f returns, in a fixed order
//   once(f)                           f() one time, where the vectors live
//
// Passes are named function objects that hold raw pointers, since a kernel cannot take a generic lambda.
// A term of `reduce` that needs few registers may say `static constexpr bool lean = true`, for more threads.
// A CPU runs a pass faster if it is `Elementwise` or `Paired`.
#pragma once

#include <taut/linalg/portability.hpp>

#include <concepts>

TAUT_SHARED_BEGIN
namespace taut {

struct Sum {
  template <class T>
  TAUT_FN T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

/// The larger of two values, or NaN if either is.
struct Larger {
  template <class T>
  TAUT_FN T operator()(const T& a, const T& b) const {
    return (a < b || b != b) ? b : a;  // NOLINT(misc-redundant-expression): a test for NaN
  }
};

struct Smaller {
  template <class T>
  TAUT_FN T operator()(const T& a, const T& b) const {
    return b < a ? b : a;
  }
};

/// Combines records that know how, through a static `merge`.
struct Merge {
  template <class T>
  TAUT_FN T operator()(const T& a, const T& b) const {
    return T::merge(a, b);
  }
};

/// A pass of plain arithmetic on component i of its arrays, which a CPU runs on vector registers. As a term
/// of `reduce` it returns doubles, which are combined out of order. If it tests its own members, it may offer
/// `cases(run)`, which calls `run` on a copy of itself in which the compiler knows them. One that says
/// it is `heavy` runs on them even where its size is small and fixed.
template <class F>
concept Elementwise = requires { requires F::elementwise; };

/// A pass that does `sink(i, compute(i))`, and for which a CPU computes an even and an odd component
/// together. The rows of a model with interleaved species then know theirs, and share their place on a grid
/// and their reactions.
template <class F>
concept Paired = requires(const F& f) { f.sink(0, f.compute(0)); };

/// Returns run(x) for x from `first` to `last`, each in a branch of its own.
template <int first, int last, class Run>
auto with_constant([[maybe_unused]] int x, const Run& run) {
  if constexpr (first < last) {
    if (x > first) return with_constant<first + 1, last>(x, run);
  }
  return run(first);
}

namespace pass {

template <class T>
struct Fill {
  static constexpr bool elementwise = true;
  T value;
  T* out;
  TAUT_FN void operator()(int i) const { out[i] = value; }
};

template <class T>
struct Copy {
  static constexpr bool elementwise = true;
  const T* in;
  T* out;
  TAUT_FN void operator()(int i) const { out[i] = in[i]; }
};

template <class T>
struct Scale {
  static constexpr bool elementwise = true;
  T factor;
  const T* x;
  T* out;
  TAUT_FN void operator()(int i) const { out[i] = factor * x[i]; }
};

/// out = a x + b y
template <class T>
struct Combine {
  static constexpr bool elementwise = true;
  T a;
  const T* x;
  T b;
  const T* y;
  T* out;
  TAUT_FN void operator()(int i) const { out[i] = a * x[i] + b * y[i]; }
};

}  // namespace pass

template <class S>
concept Space = std::copyable<S> && requires(const S& space, pass::Fill<int> f, int (*g)(int), void (*h)()) {
  { space.size() } -> std::convertible_to<int>;
  { space.global_size() } -> std::convertible_to<long long>;
  { space.offset() } -> std::convertible_to<long long>;
  { space.template allocate<int>() } -> std::same_as<typename S::template Array<int>>;
  space.for_each(f);
  { space.reduce(0, Sum{}, g) } -> std::same_as<int>;
  space.once(h);
};

/// A space whose size is known at compile time.
template <class S>
concept StaticSpace = Space<S> && requires { S::extent; };

/// A space spread over processes, which all make the same reductions. It keeps ghost values behind each
/// array, so a vector that a model reads must be a whole array from `allocate`, and not one of `resized`.
template <class S>
concept Distributed = Space<S> && requires(const S& space) { space.local(); };

template <class S, class T>
using ArrayOf = typename S::template Array<T>;

/// A space like `space` for `count` components. A static one has that count in its type, `Other`.
template <class Other, Space S>
TAUT_INLINE Other sized([[maybe_unused]] const S& space, [[maybe_unused]] int count) {
  if constexpr (StaticSpace<S>) {
    return {};
  } else {
    return space.resized(count);
  }
}

TAUT_SHARED_TEMPORARIES
template <class T, Space S>
TAUT_INLINE void allocate_on(const S& space, ArrayOf<S, T>& array) {
  array = space.template allocate<T>();
}

}  // namespace taut
TAUT_SHARED_END
