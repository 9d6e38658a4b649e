// Thermodynamics and rate laws, for any scalar. Kee, Coltrin & Glarborg, Chemically Reacting Flow (2003),
// ch. 9.
#pragma once

#include <taut/problems/chemistry/mechanism.hpp>
#include <taut/solver/model/scalar.hpp>

#include <numbers>

namespace taut::chemistry {

template <class S>
struct Temperature {
  S kelvin;
  S inverse;
  S logarithm;

  TAUT_FN explicit Temperature(const S& t) : kelvin(t), inverse(1 / t), logarithm(log(t)) {}
};

template <class S>
struct Thermo {
  S heat_capacity;  ///< c_p / R
  S enthalpy;       ///< h / RT
  S potential;      ///< g / RT at unit concentration, so that ln K_c is minus its change in a reaction
};

template <class S>
TAUT_FN Thermo<S> thermo(const Species& species, const Temperature<S>& at) {
  const S& t = at.kelvin;
  const double* a = species.nasa[t > species.middle_temperature ? 1 : 0];
  const S enthalpy = a[0] + t * (a[1] * 0.5 + t * (a[2] * (1.0 / 3) + t * (a[3] * 0.25 + t * (a[4] * 0.2)))) +
                     a[5] * at.inverse;
  const S entropy =
      a[0] * at.logarithm + t * (a[1] + t * (a[2] * 0.5 + t * (a[3] * (1.0 / 3) + t * (a[4] * 0.25)))) + a[6];
  return {a[0] + t * (a[1] + t * (a[2] + t * (a[3] + t * a[4]))), enthalpy,
          enthalpy - entropy + at.logarithm + species.log_standard};
}

template <class S>
TAUT_FN S log_rate(const Arrhenius& rate, const Temperature<S>& at) {
  return rate.exponent * at.logarithm - rate.activation * at.inverse;
}

/// The concentration of third bodies, given that of the whole gas and of each species.
template <class S, class Concentration>
TAUT_FN S colliders(const Mechanism& mechanism, const ThirdBody& body, const S& total,
                    const Concentration& of) {
  S sum = body.usual_efficiency * total;
  for (int e = body.first_efficiency; e < body.end_efficiency; ++e)
    sum += mechanism.efficiencies[e].excess * of(mechanism.efficiencies[e].species);
  return sum;
}

/// What third bodies multiply a reaction's rate by. Gilbert, Luther & Troe, Ber. Bunsenges. 87 (1983)
/// 169-177.
template <class S>
TAUT_FN S pressure_factor(const ThirdBody& body, const Arrhenius& high, const Temperature<S>& at,
                          const S& colliders) {
  if (body.kind == ThirdBody::Kind::plain) return colliders;
  const S reduced = body.low_pressure.factor / high.factor * colliders *
                    exp(log_rate(body.low_pressure, at) - log_rate(high, at));
  const S lindemann = reduced / (1 + reduced);
  if (body.kind == ThirdBody::Kind::lindemann) return lindemann;

  constexpr double tiny = 1e-300;
  constexpr double log10e = std::numbers::log10e;
  S centre = (1 - body.a) * exp(-body.inverse_t3 * at.kelvin) + body.a * exp(-body.inverse_t1 * at.kelvin);
  if (body.t2 != 0) centre += exp(-body.t2 * at.inverse);
  const S log_centre = log(centre > tiny ? centre : S(tiny));
  const S shifted = log10e * log(reduced > tiny ? reduced : S(tiny)) - 0.4 - 0.67 * log10e * log_centre;
  const S ratio = shifted / (0.75 - 1.27 * log10e * log_centre - 0.14 * shifted);
  return lindemann * exp(log_centre / (1 + ratio * ratio));
}

template <class S>
struct RateConstants {
  S forward;
  S reverse;
};

/// Without third bodies. `potential(k)` is that of species k, and zero for `no_species`.
template <class S, class Potential>
TAUT_FN RateConstants<S> rate_constants(const Reaction& reaction, int no_species, const Temperature<S>& at,
                                        const Potential& potential) {
  const S logarithm = log_rate(reaction.rate, at);
  const S forward = reaction.rate.factor * exp(logarithm);
  if (reaction.products[0] == no_species) return {forward, S(0)};
  // One exponential, since in a cold gas k and K_c may each leave the range of a double.
  S reverse = logarithm;
  for (int m = 0; m < Reaction::max_order; ++m)
    reverse += potential(reaction.products[m]) - potential(reaction.reactants[m]);
  return {forward, reaction.rate.factor * exp(reverse)};
}

template <class Concentration>
TAUT_FN auto mass_action(const int (&molecules)[Reaction::max_order], const Concentration& of) {
  return of(molecules[0]) * of(molecules[1]) * of(molecules[2]);
}

}  // namespace taut::chemistry
