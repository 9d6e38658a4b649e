// Runs a member of a model over a space, in whichever form the model has it.
#pragma once

#include <taut/linalg/space.hpp>
#include <taut/solver/model/members.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace member {

/// Calls the whole form, with as many of the last two arguments as it takes.
template <class Member, class M, class A, class Out, class Lanes = OneLane>
TAUT_FN void call_with(const M& model, const A& arguments, Out out, [[maybe_unused]] Out scratch,
                       [[maybe_unused]] Lanes lanes = {}) {
  if constexpr (WithLanes<M, Member, typename A::Value>) {
    Member::whole(model, arguments, out, scratch, lanes);
  } else if constexpr (WithScratch<M, Member, typename A::Value>) {
    Member::whole(model, arguments, out, scratch);
  } else {
    Member::whole(model, arguments, out);
  }
}

/// `out` has room for `count` results and, after them, the model's scratch space.
template <class Member, class M, class A>
TAUT_FN void call_whole(const M& model, const A& arguments, typename A::Value* out, int count) {
  using S = typename A::Value;
  call_with<Member>(model, arguments, View<S>(out, count), View<S>(out + count, scratch_of(model)));
}

/// The same in all lanes. A method has a dozen such calls, which inlined would overflow the instruction
/// cache.
template <class Member, class Lanes, class M, class A>
TAUT_HD __attribute__((noinline)) void call_together(const M& model, A arguments, typename A::Value* out,
                                                     int count) {
  using S = typename A::Value;
  call_with<Member>(model, arguments, View<S>(out, count), View<S>(out + count, scratch_of(model)), Lanes{});
}

/// Runs either form in the calling thread, leaving the results in `out`.
template <class Member, class M, class A>
TAUT_FN void call(const M& model, const A& arguments, typename A::Value* out, int count) {
  if constexpr (Whole<M, Member, typename A::Value>) {
    call_whole<Member>(model, arguments, out, count);
  } else {
    for (int i = 0; i < count; ++i) out[i] = Member::row(model, i, arguments);
  }
}

}  // namespace member

namespace pass {

/// A pass holds the model itself where it travels to a kernel, and a reference elsewhere.
template <class S, class M>
using Held = std::conditional_t<requires(const S& space) { space.stream(); }, M, const M&>;

template <class Member, class HeldModel, class A, class Sink>
struct Rows {
  HeldModel model;
  A arguments;
  Sink sink;
  TAUT_INLINE typename A::Value compute(int i) const {
    return typename A::Value(Member::row(model, i, arguments));
  }
  TAUT_INLINE auto operator()(int i) const { return sink(i, compute(i)); }
};

template <class Member, class HeldModel, class A>
struct WholeCall {
  HeldModel model;
  A arguments;
  typename A::Value* out;
  int count;
  TAUT_INLINE void operator()() const { member::call_whole<Member>(model, arguments, out, count); }
};

template <class S, class Sink>
struct Drain {
  const S* values;
  Sink sink;
  TAUT_INLINE auto operator()(int i) const { return sink(i, values[i]); }
};

}  // namespace pass

/// Whether a member runs by rows. Given both forms, a space that is one thread takes the whole one.
template <class M, class Member, class S, class Value>
concept RunsByRows = member::ByRows<M, Member, Value> && !(StaticSpace<S> && member::Whole<M, Member, Value>);

/// Returns a pass that gives `sink(i, value)` for each component of the member, for `for_each` or `reduce`.
/// The whole form is run here, into `work`: room for `space.size() + scratch_of(model)` values.
template <class Member, Space S, class M, class A, class Sink>
TAUT_INLINE auto evaluation(const S& space, const M& model, const A& arguments, typename A::Value* work,
                            const Sink& sink) {
  using HeldModel = pass::Held<S, M>;
  if constexpr (Distributed<S>) {
    return evaluation<Member>(space.local(), model, with_ghosts<Member>(space, arguments), work, sink);
  } else if constexpr (RunsByRows<M, Member, S, typename A::Value>) {
    return pass::Rows<Member, HeldModel, A, Sink>{model, arguments, sink};
  } else if constexpr (HasLanes<S> && member::WithLanes<M, Member, typename A::Value>) {
    member::call_together<Member, typename S::Lanes>(model, arguments, work, space.size());
    return pass::Drain<typename A::Value, Sink>{work, sink};
  } else {
    space.once(pass::WholeCall<Member, HeldModel, A>{model, arguments, work, space.size()});
    return pass::Drain<typename A::Value, Sink>{work, sink};
  }
}

}  // namespace taut
TAUT_SHARED_END
