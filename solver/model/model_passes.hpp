// The passes that store a model's results, and those that call its scalar members.
#pragma once

#include <taut/linalg/space.hpp>
#include <taut/solver/model/members.hpp>

#include <cstdint>

TAUT_SHARED_BEGIN
namespace taut {

template <class M>
concept HasOnEvent = requires(const M& model, View<double> y) { model.on_event(0, 0.0, y, y); };

template <class M>
concept HasOnJump = requires(const M& model, View<double> y) { model.on_jump(0, 0.0, y, y); };

template <class M>
concept HasDirections = requires(const M& model) { model.direction(0); };

/// A DAE that gives each variable's index, 1 to 3.
template <class M>
concept HasIndices = requires(const M& model) { model.dae_index(0); };

namespace pass {

template <class Real>
struct Magnitude {
  const Real* x;
  TAUT_INLINE Real operator()(int i) const { return std::abs(x[i]); }
};

template <class Real>
struct Store {
  Real* out;
  TAUT_FN void operator()(int i, ad::Plain<Real> f) const { out[i] = value(f); }
};

template <class Real>
struct StoreScaled {
  Real factor;
  Real* out;
  TAUT_FN void operator()(int i, ad::Plain<Real> f) const { out[i] = factor * value(f); }
};

template <class Real>
struct StoreDefect {
  Real gamma;
  const Real* z;
  Real* out;
  TAUT_FN void operator()(int i, ad::Plain<Real> f) const { out[i] = gamma * value(f) - z[i]; }
};

template <class Real>
struct StoreDifference {
  Real factor;
  const Real* base;
  Real* out;
  TAUT_FN void operator()(int i, ad::Plain<Real> f) const {
    out[i] = ad::finite_or_zero(factor * (value(f) - base[i]));
  }
};

template <class Real>
struct StoreSlope {
  Real factor;
  Real* out;
  TAUT_FN void operator()(int i, const ad::Dual<Real>& f) const {
    out[i] = factor * ad::finite_or_zero(f.slope);
  }
};

template <class Real>
struct StoreBoth {
  Real* out;
  Real* slope;
  TAUT_FN void operator()(int i, const ad::Dual<Real>& f) const {
    out[i] = f.real;
    slope[i] = ad::finite_or_zero(f.slope);
  }
};

template <class HeldModel>
struct Directions {
  HeldModel model;
  std::int8_t* out;
  TAUT_INLINE void operator()(int k) const {
    out[k] = 0;
    if constexpr (HasDirections<std::remove_cvref_t<HeldModel>>) {
      const int direction = model.direction(k);
      out[k] = static_cast<std::int8_t>(direction > 0 ? 1 : direction < 0 ? -1 : 0);
    }
  }
};

template <class Real, class HeldModel>
struct WeighByIndex {
  HeldModel model;
  Real h;
  Real* weight;
  TAUT_INLINE void operator()(int i) const {
    for (int k = model.dae_index(i); k > 1; --k) weight[i] *= h;
  }
};

template <class Real, class HeldModel, class P>
struct OnEvent {
  HeldModel model;
  int k;
  Real t;
  View<Real> y;
  P p;
  TAUT_INLINE int operator()(int /*unused*/) const {
    static_assert(std::is_same_v<decltype(model.on_event(k, t, y, p)), Action>,
                  "on_event must return taut::resume or taut::stop");
    return model.on_event(k, t, y, p) == Action::stop ? 1 : 0;
  }
};

template <class Real, class HeldModel, class P>
struct OnJump {
  HeldModel model;
  int k;
  Real t;
  View<Real> y;
  P p;
  TAUT_INLINE void operator()() const { model.on_jump(k, t, y, p); }
};

}  // namespace pass
}  // namespace taut
TAUT_SHARED_END
