#pragma once

#include <taut/solver/model/members.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// The stiff part of a model as a model of its own, which is all that an IMEX method linearizes.
template <class M>
struct StiffPart {
  M model;
  int size;
  int scratch;

  template <class... A>
    requires requires(const M& whole, A... arguments) { whole.stiff(arguments...); }
  TAUT_FN void rhs(A... arguments) const {
    model.stiff(arguments...);
  }

  template <class... A>
    requires requires(const M& whole, A... arguments) { whole.stiff_row(0, arguments...); }
  TAUT_FN auto row(int i, A... arguments) const {
    return model.stiff_row(i, arguments...);
  }
};

template <class M>
TAUT_FN StiffPart<M> stiff_part(const M& model) {
  return {model, size_of(model), scratch_of(model)};
}

/// The same, with the counts known at compile time.
template <class M>
struct SmallStiffPart : StiffPart<M> {
  static constexpr int size = static_size<M>();
  static constexpr int scratch = static_scratch<M>();
};

}  // namespace taut
TAUT_SHARED_END
