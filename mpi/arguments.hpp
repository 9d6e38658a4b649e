// Gives a model's arguments their ghosts: values and tangents in one message to each neighbour.
#pragma once

#include <taut/mpi/space.hpp>
#include <taut/solver/newton/make_newton.hpp>

namespace taut::mpi {

// Each lengthens a view to `size`, and adds the vectors behind it to the bundle.

inline void lengthen(View<const double>& view, int size, Bundle& bundle) {
  view = {view.data(), size};
  bundle.add(view.data());
}

template <class Value, class Source>
void lengthen(ad::Constants<Value, Source>& view, int size, Bundle& bundle) {
  lengthen(view.source, size, bundle);
}

template <class Moving>
  requires requires(Moving view) { view.direction; }
void lengthen(Moving& view, int size, Bundle& bundle) {
  view.count = size;
  bundle.add(view.point);
  bundle.add(view.direction);
}

/// `evaluation` calls this before each pass of a model.
template <class Member, Space S, class A>
A with_ghosts(const DistributedSpace<S>& space, A arguments) {
  if constexpr (!std::is_same_v<Member, member::Initial>) {
    Bundle bundle;
    lengthen(arguments.y, space.input_size(), bundle);
    if constexpr (std::is_same_v<Member, member::Residual>)
      lengthen(arguments.yp, space.input_size(), bundle);
    space.exchange(bundle);
  }
  return arguments;
}

}  // namespace taut::mpi
