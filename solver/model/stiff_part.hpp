#pragma once

#include <taut/solver/model/members.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// The stiff part of a model as a model of its own, which is all that an IMEX method linearizes.
/// `Held` is the model or a reference to it.
template <class Held>
struct StiffPart {
  using M = std::remove_cvref_t<Held>;
  Held model;
  int size = size_of(model);
  int scratch = scratch_of(model);

  template <class... A>
  TAUT_FN auto rhs(A... arguments) const -> decltype(model.stiff(arguments...)) {
    return model.stiff(arguments...);
  }

  template <class... A>
  TAUT_FN auto row(int i, A... arguments) const -> decltype(model.stiff_row(i, arguments...)) {
    return model.stiff_row(i, arguments...);
  }
};

/// The same, with the counts known at compile time.
template <class M>
struct SmallStiffPart : StiffPart<M> {
  static constexpr int size = static_size<M>();
  static constexpr int scratch = static_scratch<M>();
};

}  // namespace taut
TAUT_SHARED_END
