// An adiabatic reactor of ideal gas. y holds the mass fractions and then the temperature.
#pragma once

#include <taut/problems/chemistry/rates.hpp>
#include <taut/solver/model/dual.hpp>

namespace taut::chemistry {

/// What stays constant. p[0] is the pressure for the first, and the density for the second.
enum class Constant { pressure, volume };

class Reactor {
 public:
  static constexpr bool autonomous = true;
  int size;
  int scratch;
  int jacobian_scratch;

  explicit Reactor(const Mechanism& mechanism, Constant constant = Constant::pressure)
      : size(mechanism.species.size() + 1),
        scratch(3 * size + mechanism.reactions.size()),
        jacobian_scratch(6 * size + 3 * mechanism.reactions.size() + mechanism.slopes),
        gas_(mechanism),
        isobaric_(constant == Constant::pressure) {}

  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy, auto work, auto lanes) const {
    using S = Scalar<decltype(y)>;
    const int n = size - 1;
    const auto concentration = slice(work, 0);
    const auto potential = slice(work, size);
    const auto energy = slice(work, 2 * size);
    const auto rate = slice(work, 3 * size);
    const Temperature<S> at(y[n]);
    const Mixture<S> mixture = mix(y, p, lanes);

    const S heat_capacity = lanes.sum(size, [&](int k) -> S {
      concentration(k) = 1;
      potential(k) = 0;
      if (k == gas_.no_species()) return 0;
      const Thermo<S> own = thermo(gas_.species[k], at);
      const S moles = y[k] * gas_.species[k].inverse_weight;
      concentration(k) = mixture.density * moles;
      potential(k) = own.potential;
      energy(k) = own.enthalpy - work_term();
      return moles * (own.heat_capacity - work_term());
    });
    lanes.for_each(gas_.reactions.size(), [&, this](int r) {
      const Reaction& reaction = gas_.reactions[r];
      const RateConstants<S> k = rate_constants(reaction, n, at, potential);
      S net = k.forward * mass_action(reaction.reactants, concentration) -
              k.reverse * mass_action(reaction.products, concentration);
      if (r < gas_.third_bodies.size()) {
        const ThirdBody& body = gas_.third_bodies[r];
        net *= pressure_factor(body, reaction.rate, at,
                               colliders(gas_, body, mixture.concentration, concentration));
      }
      rate(r) = net;
    });
    const S heat = lanes.sum(n, [&](int k) -> S {
      const S moles = gas_.production(k, rate) * mixture.volume;
      dy[k] = moles * gas_.species[k].weight;
      return moles * energy(k);
    });
    lanes.for_each(1, [&](int) { dy[n] = -heat * at.kelvin / heat_capacity; });
  }

  /// Exact. The rates are differentiated by T and by the concentrations, and the chain rule does the rest.
  TAUT_FN void jacobian(auto /*t*/, auto y, auto p, auto matrix, auto work, auto lanes) const {
    const int n = size - 1;
    const Slopes<decltype(work)> s(work, size, gas_.reactions.size());
    const Temperature<Dual> at(Dual(y[n], 1));
    const Mixture<double> mixture = mix(y, p, lanes);

    const Dual heat_capacity = lanes.sum(size, [&](int k) -> Dual {
      s.concentration(k) = 1;
      s.potential(k) = s.potential_by_t(k) = 0;
      if (k == gas_.no_species()) return 0;
      const Thermo<Dual> own = thermo(gas_.species[k], at);
      const double per_mass = gas_.species[k].inverse_weight;
      s.concentration(k) = mixture.density * y[k] * per_mass;
      s.potential(k) = own.potential.real;
      s.potential_by_t(k) = own.potential.slope;
      s.energy(k) = (own.enthalpy.real - work_term()) * y[n] * per_mass;
      s.heat_capacity(k) = (own.heat_capacity.real - work_term()) * per_mass;
      return y[k] * per_mass * (own.heat_capacity - work_term());
    });
    lanes.for_each(gas_.reactions.size(), [&, this](int r) { differentiate(r, at, mixture, s); });

    const Dual heat = lanes.sum(n, [&](int k) -> Dual {
      const double weight = gas_.species[k].weight;
      const double dy = weight * mixture.volume * gas_.production(k, s.rate);
      matrix(k, n) = weight * mixture.volume * gas_.production(k, s.rate_by_t);
      s.dy_by_any(k) = weight * gas_.production(k, s.rate_by_any);
      return Dual(s.energy(k), s.heat_capacity(k)) * dy;
    });
    lanes.for_each(n * n, [&](int e) {
      matrix(e % n, e / n) = s.dy_by_any(e % n) * gas_.species[e / n].inverse_weight;
    });
    lanes.for_each(gas_.pairs.size(), [&](int e) {
      const auto [k, j] = gas_.pairs[e];
      matrix(k, j) = (s.dy_by_any(k) + gas_.species[k].weight * gas_.coupling(e, s.rate_by_one)) *
                     gas_.species[j].inverse_weight;
    });

    const Dual heating = -heat / heat_capacity;
    lanes.for_each(size, [&](int j) {
      double sum = j < n ? heating.real * s.heat_capacity(j) : 0;
      for (int k = 0; k < n; ++k) sum += s.energy(k) * matrix(k, j);
      matrix(n, j) = (j < n ? 0 : heating.slope) - sum / heat_capacity.real;
    });
  }

 private:
  using Dual = ad::Dual<double>;

  template <class S>
  struct Mixture {
    S density;
    S volume;
    S concentration;
  };

  template <class Work>
  struct Slice {
    Work work;
    int first;
    TAUT_FN auto& operator()(int i) const { return work[first + i]; }
  };

  template <class Work>
  TAUT_FN static Slice<Work> slice(Work work, int first) {
    return {work, first};
  }

  /// The Jacobian's scratch. `by_any` is the part of a derivative by a concentration that all species share.
  template <class Work>
  struct Slopes {
    Slice<Work> concentration, potential, potential_by_t, energy, heat_capacity, dy_by_any;
    Slice<Work> rate, rate_by_t, rate_by_any, rate_by_one;

    TAUT_FN Slopes(Work w, int n, int reactions)
        : concentration{w, 0},
          potential{w, n},
          potential_by_t{w, 2 * n},
          energy{w, 3 * n},
          heat_capacity{w, 4 * n},
          dy_by_any{w, 5 * n},
          rate{w, 6 * n},
          rate_by_t{w, 6 * n + reactions},
          rate_by_any{w, 6 * n + 2 * reactions},
          rate_by_one{w, 6 * n + 3 * reactions} {}
  };

  /// At constant volume u = h - RT takes the place of h.
  TAUT_FN double work_term() const { return isobaric_ ? 0 : 1; }

  template <class Y>
  TAUT_FN Mixture<Scalar<Y>> mix(Y y, auto p, auto lanes) const {
    using S = Scalar<Y>;
    const S moles = lanes.sum(size - 1, [&](int k) -> S { return y[k] * gas_.species[k].inverse_weight; });
    const S density = isobaric_ ? S(p[0] / (double{gas_constant} * y[size - 1] * moles)) : S(p[0]);
    return {density, 1 / density, density * moles};
  }

  TAUT_FN void differentiate(int r, const Temperature<Dual>& at, const Mixture<double>& mixture,
                             const auto& s) const {
    const Reaction& reaction = gas_.reactions[r];
    const int none = gas_.no_species();
    const auto k =
        rate_constants(reaction, none, at, [&](int i) { return Dual(s.potential(i), s.potential_by_t(i)); });
    Dual net = k.forward * mass_action(reaction.reactants, s.concentration) -
               k.reverse * mass_action(reaction.products, s.concentration);

    const ThirdBody* body = r < gas_.third_bodies.size() ? &gas_.third_bodies[r] : nullptr;
    double factor = 1;
    double by_colliders = 0;
    double by_log_density = 0;
    if (body != nullptr) {
      const double bodies = colliders(gas_, *body, mixture.concentration, s.concentration);
      const Dual by_t = pressure_factor(*body, reaction.rate, at, Dual(bodies));
      const Temperature held{Dual(at.kelvin.real)};
      factor = by_t.real;
      by_colliders = net.real * pressure_factor(*body, reaction.rate, held, Dual(bodies, 1)).slope;
      by_log_density = by_colliders * bodies;
      net *= by_t;
    }

    int place = reaction.first_slope;
    const auto by_molecules = [&](const int (&molecules)[Reaction::max_order], double constant) {
      const double c[] = {s.concentration(molecules[0]), s.concentration(molecules[1]),
                          s.concentration(molecules[2])};
      for (int m = 0; m < Reaction::max_order; ++m) {
        if (molecules[m] == none) break;
        const double slope = constant * c[(m + 1) % 3] * c[(m + 2) % 3];
        s.rate_by_one(place++) = slope;
        by_log_density += slope * c[m];
      }
    };
    by_molecules(reaction.reactants, factor * k.forward.real);
    by_molecules(reaction.products, -factor * k.reverse.real);
    double by_any = 0;
    if (body != nullptr) {
      for (int e = body->first_efficiency; e < body->end_efficiency; ++e)
        s.rate_by_one(place++) = by_colliders * gas_.efficiencies[e].excess;
      by_any = by_colliders * body->usual_efficiency;
    }

    // At constant pressure, more heat or more moles thin the gas.
    const double thinning = isobaric_ ? by_log_density - net.real : 0;
    s.rate(r) = net.real;
    s.rate_by_t(r) = net.slope - thinning * at.inverse.real;
    s.rate_by_any(r) = by_any - thinning / mixture.concentration;
  }

  Mechanism gas_;
  bool isobaric_;
};

/// A reactor that stops when its temperature rises through p[1].
struct Ignition : Reactor {
  using Reactor::Reactor;
  static constexpr int events = 1;

  TAUT_FN auto event_row(int /*k*/, auto /*t*/, auto y, auto p) const { return y[size - 1] - p[1]; }
  TAUT_FN static int direction(int /*k*/) { return 1; }
};

}  // namespace taut::chemistry
