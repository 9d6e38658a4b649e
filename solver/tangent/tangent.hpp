// A model together with its tangents: the derivatives of its state in some directions.
#pragma once

#include <taut/linalg/fixed_space.hpp>
#include <taut/solver/model/evaluate.hpp>
#include <taut/solver/model/model_passes.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// How a state with tangents is laid out. Block 0 holds y and then the integrals, and block k their
/// derivatives in direction k. With events, each block ends in the derivative of the time, which is zero
/// between events. The parameters are in blocks too: p, and then each direction's derivative of p, which a
/// handler may change.
struct Blocks {
  int states;
  int integrals;
  bool timed;
  int parameters;
  int directions;

  TAUT_FN int width() const { return states + integrals + (timed ? 1 : 0); }
  TAUT_FN int size() const { return width() * (1 + directions); }
  TAUT_FN int at(int k) const { return k * width(); }
  TAUT_FN int time_at(int k) const { return at(k + 1) - 1; }
};

/// A kernel knows the number of directions at compile time.
template <class M, int fixed_directions = -1>
struct Tangent {
  M model;
  int parameters;
  int directions;
  int size;

  Tangent(const M& equations, const Blocks& layout)
      : model(equations), parameters(layout.parameters), directions(layout.directions), size(layout.size()) {}

  TAUT_INLINE Blocks blocks() const {
    return {size_of(model), integrals_of(model), member::Has<M, member::Event>, parameters,
            fixed_directions < 0 ? directions : fixed_directions};
  }
};

/// The most parameters of a model with handlers, where its tangents live in the registers of a thread.
inline constexpr int max_handled_parameters = 64;

namespace ad {

/// The first elements of `source`.
template <class Source>
struct Prefix {
  using value_type = typename Source::value_type;
  Source source;
  int count;
  TAUT_FN const value_type& operator[](std::ptrdiff_t i) const { return source[i]; }
  TAUT_FN const value_type* data() const { return source.data(); }
  TAUT_FN int size() const { return count; }
};

struct Scaled {
  using value_type = double;
  const double* elements;
  double factor;
  int count;
  TAUT_FN double operator[](std::ptrdiff_t i) const { return factor * elements[i]; }
  TAUT_FN int size() const { return count; }
};

/// Shows values and their tangents as dual numbers. Either may be dual already.
template <class Values, class Slopes>
struct Zipped {
  using Inner = typename Values::value_type;
  using value_type = Dual<Inner>;
  Values values;
  Slopes slopes;
  // NOLINTNEXTLINE(readability-const-return-type): lets a model write `auto& x = y[0]`
  TAUT_FN const value_type operator[](std::ptrdiff_t i) const { return {values[i], Inner(slopes[i])}; }
  TAUT_FN int size() const { return values.size(); }
};

template <class Values, class Slopes>
TAUT_FN Zipped<Values, Slopes> zip(const Values& values, const Slopes& slopes) {
  return {values, slopes};
}

/// Shows the parameters with their derivatives, which start at `first`.
template <class Inner, class P>
struct Seeds {
  using value_type = Dual<Inner>;
  P p;
  int first;
  int count;
  // NOLINTNEXTLINE(readability-const-return-type)
  TAUT_FN const value_type operator[](std::ptrdiff_t j) const { return {Inner(p[j]), Inner(p[first + j])}; }
  TAUT_FN int size() const { return count; }
};

}  // namespace ad

namespace tangent {

/// The arguments for the values alone, which are those of block 0.
template <class Y, class P>
TAUT_FN auto values(const Blocks& blocks, const Scalar<Y>& t, const Y& y, const P& p) {
  const auto parameters = ad::constants<Scalar<Y>>(ad::Prefix<P>{p, blocks.parameters});
  return member::Arguments<Scalar<Y>, Y, std::remove_const_t<decltype(parameters)>>{t, y, parameters, y};
}

/// The arguments for direction k.
template <class Y, class P, class Yp>
TAUT_FN auto along(const Blocks& blocks, int k, const Scalar<Y>& t, const Y& y, const P& p, const Yp& yp) {
  using Seeds = ad::Seeds<typename Scalar<Y>::active_scalar, P>;
  return member::Arguments<Scalar<Y>, Y, Seeds, Yp>{t, y, {p, k * blocks.parameters, blocks.parameters}, yp};
}

template <class Y, class P>
TAUT_FN auto along(const Blocks& blocks, int k, const Scalar<Y>& t, const Y& y, const P& p) {
  return along(blocks, k, t, y, p, y);
}

/// Hands on the tangent of a result.
template <class Sink>
struct OfSlope {
  Sink sink;
  template <class T>
  TAUT_INLINE void operator()(int i, const ad::Dual<T>& f) const {
    sink(i, f.slope);
  }
};

/// Runs the members of a model on `I`, the space of one block's states, with any scalar up to nested duals.
template <Space I, class M>
class Runner {
 public:
  TAUT_INLINE Runner(const I& space, [[maybe_unused]] const M& model) : space_(space) {
    if constexpr (!StaticSpace<I>) {
      const bool states = is_whole<MainMember<M>> || is_whole<member::Mass>;
      const int count =
          std::max({states ? size_of(model) : 0, is_whole<member::Output> ? outputs_of(model) : 0,
                    is_whole<member::Integrand> ? integrals_of(model) : 0});
      allocate_on<Widest>(space.resized(count + scratch_of(model)), work_);
    }
  }

  TAUT_INLINE const I& space() const { return space_; }

  template <class Member, class A, class Sink>
  TAUT_INLINE void run(const M& model, const A& arguments, const Sink& sink) {
    using Value = typename A::Value;
    const auto over = space_of<Member>(model);
    if constexpr (StaticSpace<I>) {
      Value work[decltype(over)::extent + static_scratch<M>() + 1];
      over.for_each(evaluation<Member>(over, model, arguments, work, sink));
    } else {
      over.for_each(evaluation<Member>(over, model, arguments, reinterpret_cast<Value*>(work_.data()), sink));
    }
  }

  /// The same, for the tangents of the results.
  template <class Member, class A, class Sink>
  TAUT_INLINE void slopes(const M& model, const A& arguments, const Sink& sink) {
    run<Member>(model, arguments, OfSlope<Sink>{sink});
  }

 private:
  using Widest = ad::Dual<ad::Dual<double>>;

  template <class Member>
  static constexpr bool is_whole = member::Whole<M, Member> && !member::ByRows<M, Member>;

  template <class Member>
  TAUT_INLINE auto space_of([[maybe_unused]] const M& model) const {
    constexpr bool of_outputs = std::is_same_v<Member, member::Output>;
    if constexpr (!of_outputs && !std::is_same_v<Member, member::Integrand>) {
      return space_;
    } else if constexpr (StaticSpace<I>) {
      return FixedSpace<(of_outputs ? static_outputs<M>() : static_integrals<M>())>{};
    } else {
      return space_.resized(of_outputs ? outputs_of(model) : integrals_of(model));
    }
  }

  I space_;
  ArrayOf<std::conditional_t<StaticSpace<I>, FixedSpace<0>, I>, Widest> work_;
};

/// The space of one block's states, within the space `S` of them all.
template <Space I, Space S>
TAUT_INLINE I block_space([[maybe_unused]] const S& space, [[maybe_unused]] const Blocks& blocks) {
  if constexpr (StaticSpace<I>) {
    return {};
  } else {
    return space.resized(blocks.states);
  }
}

}  // namespace tangent
}  // namespace taut
TAUT_SHARED_END
