// The passes that carry tangents through `initial`, jumps and events.
#pragma once

#include <taut/solver/tangent/tangent.hpp>

TAUT_SHARED_BEGIN
namespace taut::tangent {

enum class Handler { initial, on_jump, on_event };

/// Runs a handler once for each direction, and last for the values. `buffer` has room for p, y and scratch.
template <Handler handler, class HeldModel, class P>
struct Handle {
  using Dual = ad::Dual<double>;
  HeldModel model;
  Blocks blocks;
  int index;
  double t;
  double* y;
  P p;
  Dual* buffer;

  /// 1 to stop.
  TAUT_INLINE int operator()(int /*unused*/) const {
    const View<Dual> parameters(buffer, blocks.parameters);
    const View<Dual> state(buffer + blocks.parameters, blocks.states);
    Action action = Action::resume;
    for (int k = blocks.directions; k >= 0; --k) {
      double* slopes = y + blocks.at(k);
      const int first = k * blocks.parameters;
      for (int i = 0; i < blocks.states; ++i) state[i] = Dual(y[i], slopes[i]);
      for (int j = 0; j < blocks.parameters; ++j) parameters[j] = Dual(p[j], p[first + j]);
      action = call(Dual(t, blocks.timed ? y[blocks.time_at(k)] : 0), state, parameters);
      for (int i = 0; i < blocks.states; ++i) slopes[i] = k > 0 ? state[i].slope : state[i].real;
      for (int j = 0; j < blocks.parameters; ++j)
        p[first + j] = k > 0 ? parameters[j].slope : parameters[j].real;
    }
    return action == Action::stop ? 1 : 0;
  }

  TAUT_INLINE Action call(const Dual& time, View<Dual> state, View<Dual> parameters) const {
    if constexpr (handler == Handler::on_event) {
      return model.on_event(index, time, state, parameters);
    } else if constexpr (handler == Handler::on_jump) {
      model.on_jump(index, time, state, parameters);
    } else {
      const member::Sample<Dual> given{time, {}, {parameters.data(), parameters.size()}};
      member::call_whole<member::Initial>(model, given, state.data(), state.size());
    }
    return Action::resume;
  }
};

/// Finds how far each tangent must slide along the solution for event `index` to stay at zero. It leaves
/// alone an event that is more than `reach` in time from its zero. `buffer` has room for the events and
/// scratch.
template <class HeldModel, class P>
struct FollowEvent {
  using Dual = ad::Dual<double>;
  HeldModel model;
  Blocks blocks;
  int index;
  double t;
  double reach;
  const double* y;
  const double* yp;
  P p;
  Dual* buffer;
  double* slides;

  TAUT_INLINE void operator()() const {
    const int n = blocks.states;
    const Dual g = event(values(blocks, Dual(t, 1), ad::Moving<double>{y, yp, n}, p));
    const bool far = std::abs(g.real) > reach * std::abs(g.slope);
    for (int k = 1; k <= blocks.directions; ++k) {
      const ad::Moving<double> state{y, y + blocks.at(k), n};
      const double moved = event(along(blocks, k, Dual(t, y[blocks.time_at(k)]), state, p)).slope;
      slides[k - 1] = far || moved == 0 ? 0 : -moved / g.slope;
    }
  }

  template <class A>
  TAUT_INLINE Dual event(const A& arguments) const {
    if constexpr (member::ByRows<std::remove_cvref_t<HeldModel>, member::Event, Dual>) {
      return member::Event::row(model, index, arguments);
    } else {
      member::call_whole<member::Event>(model, arguments, buffer, events_of(model));
      return buffer[index];
    }
  }
};

/// Finds how far each tangent must slide for the time to stand still.
struct FollowTime {
  Blocks blocks;
  const double* y;
  double* slides;
  TAUT_FN void operator()(int direction) const { slides[direction] = -y[blocks.time_at(direction + 1)]; }
};

struct Slide {
  Blocks blocks;
  const double* slides;
  const double* yp;
  double* y;
  TAUT_FN void operator()(int i) const {
    const int k = i / blocks.width();
    if (k > 0) y[i] += slides[k - 1] * (i == blocks.time_at(k) ? 1 : yp[i - blocks.at(k)]);
  }
};

}  // namespace taut::tangent
TAUT_SHARED_END
