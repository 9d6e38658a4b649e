// Traces a small model at compile time, and plans a straight-line LU for its pattern.
//
// The pattern is only a hint: the Jacobian is always checked against it. So it may differ between compilers,
// or miss what a data member switches on. It enters the name of each type whose layout it sets, and never a
// kernel's.
#pragma once

#include <taut/solver/model/evaluate.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace taut {

/// The most components of a model that runs on the stack.
inline constexpr int max_unrolled_size = 32;

namespace ad {

/// Which components a value depends on. It has no value, so a model that compares one cannot be traced.
struct Dependence {
  using active_scalar = double;
  std::uint32_t on = 0;

  constexpr Dependence() = default;
  template <Number U>
  TAUT_FN Dependence(U /*constant*/) {}

  TAUT_HD static double primal() { return 0; }

  template <class Value, class Slope>
  TAUT_FN static Dependence chain(Dependence x, Value /*unused*/, Slope /*unused*/) {
    return x;
  }

  template <class Value, class ByA, class ByB>
  TAUT_FN static Dependence chain(Dependence a, Dependence b, Value /*unused*/, ByA /*unused*/,
                                  ByB /*unused*/) {
    a.on |= b.on;
    return a;
  }
};

struct Dependences {
  using value_type = Dependence;
  bool active;
  int count;
  // NOLINTNEXTLINE(readability-const-return-type)
  TAUT_FN const Dependence operator[](std::ptrdiff_t i) const {
    Dependence element;
    element.on = active ? 1U << static_cast<unsigned>(i) : 0;
    return element;
  }
  TAUT_FN int size() const { return count; }
};

}  // namespace ad

namespace elimination {

/// A bit for each entry of each row.
template <int N>
using Pattern = std::array<std::uint32_t, N>;

TAUT_FN std::uint32_t bit(int k) { return 1U << static_cast<unsigned>(k); }
TAUT_FN bool has_bit(std::uint32_t mask, int k) { return (mask & bit(k)) != 0; }
TAUT_FN int bits_below(std::uint32_t mask, int k) { return std::popcount(mask & (bit(k) - 1)); }

template <class Member, class M>
constexpr void trace_member(Pattern<static_size<M>()>& pattern) {
  constexpr int n = static_size<M>();
  if constexpr (member::Has<M, Member, ad::Dependence>) {
    ad::Dependence out[n + static_scratch<M>()];
    const member::Arguments<ad::Dependence, ad::Dependences, ad::Dependences> given{
        0, {true, n}, {false, 0}, {true, n}};
    const M model = M();
    member::call<Member>(model, given, out, n);
    for (int i = 0; i < n; ++i) pattern[i] |= out[i].on;
  }
}

template <class M>
constexpr Pattern<static_size<M>()> trace() {
  Pattern<static_size<M>()> pattern{};
  if constexpr (std::is_default_constructible_v<M>) {
    trace_member<member::Rhs, M>(pattern);
    trace_member<member::Mass, M>(pattern);
    trace_member<member::Residual, M>(pattern);
  }
  return pattern;
}

template <class M>
concept Traceable =
    std::is_default_constructible_v<M> && requires { typename std::bool_constant<trace<M>().empty()>; };

template <class M>
constexpr Pattern<static_size<M>()> pattern_of() {
  constexpr int n = static_size<M>();
  Pattern<n> pattern{};
  if constexpr (Traceable<M>) {
    pattern = trace<M>();
  } else {
    pattern.fill(~0U >> static_cast<unsigned>(32 - n));
  }
  for (int i = 0; i < n; ++i) pattern[i] |= bit(i);
  return pattern;
}

/// The order of the pivots, and what lies below and beside each when its turn comes.
template <int N>
struct Plan {
  Pattern<N> given{};
  Pattern<N> filled{};
  std::array<int, N> pivot{};
  Pattern<N> rows{};     ///< to eliminate, for each step
  Pattern<N> columns{};  ///< of the pivot's row
  Pattern<N> earlier{};  ///< the steps before this one in whose columns its row has entries
  Pattern<N> later{};    ///< those after it, counted from the last
  int operations = 0;
};

/// Orders the diagonal pivots by Markowitz's count, Management Sci. 3 (1957) 255-269.
template <int N>
constexpr Plan<N> plan(const Pattern<N>& given) {
  Plan<N> result{given, given};
  std::uint32_t left = ~0U >> static_cast<unsigned>(32 - N);
  for (int step = 0; step < N; ++step) {
    int least = N * N;
    for (int k = 0; k < N; ++k) {
      if (!has_bit(left, k)) continue;
      std::uint32_t rows = 0;
      for (int i = 0; i < N; ++i) rows |= has_bit(result.filled[i], k) ? bit(i) : 0;
      rows &= left & ~bit(k);
      const std::uint32_t columns = result.filled[k] & left & ~bit(k);
      if (const int count = std::popcount(rows) * std::popcount(columns); count < least) {
        least = count;
        result.pivot[step] = k;
        result.rows[step] = rows;
        result.columns[step] = columns;
      }
    }
    left &= ~bit(result.pivot[step]);
    for (int i = 0; i < N; ++i) {
      if (has_bit(result.rows[step], i)) result.filled[i] |= result.columns[step];
    }
    result.operations += least;
  }
  for (int step = 0; step < N; ++step) {
    for (int other = 0; other < N; ++other) {
      if (!has_bit(result.filled[result.pivot[step]], result.pivot[other])) continue;
      if (other < step) result.earlier[step] |= bit(other);
      if (other > step) result.later[step] |= bit(N - 1 - other);
    }
  }
  return result;
}

/// The entries in the first `count` rows.
template <std::size_t N>
constexpr int entries_in(const std::array<std::uint32_t, N>& pattern, int count) {
  int entries = 0;
  for (int i = 0; i < count; ++i) entries += std::popcount(pattern[i]);
  return entries;
}

template <int N>
constexpr Pattern<N> transposed(const Pattern<N>& pattern) {
  Pattern<N> result{};
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) result[j] |= has_bit(pattern[i], j) ? bit(i) : 0;
  }
  return result;
}

/// A plan as a type.
template <std::uint32_t... rows>
struct Planned {
  static constexpr int size = sizeof...(rows);
  static constexpr auto plan = elimination::plan<size>({rows...});
  static constexpr auto by_columns = transposed<size>(plan.given);
  /// Past this, straight-line code is slow to compile and no quicker than loops.
  static constexpr bool straight = plan.operations <= 1400;
};

template <class M>
inline constexpr Pattern<static_size<M>()> traced = pattern_of<M>();

template <class M, int... i>
Planned<traced<M>[i]...> planned_for(std::integer_sequence<int, i...>);

template <class M>
using PlannedFor = decltype(planned_for<M>(std::make_integer_sequence<int, static_size<M>()>{}));

}  // namespace elimination
}  // namespace taut
