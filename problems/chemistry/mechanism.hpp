// A gas-phase reaction mechanism as tables, in SI units with kilomoles.
#pragma once

#include <taut/solver/model/table.hpp>

#include <iosfwd>
#include <string>
#include <vector>

namespace taut::chemistry {

inline constexpr double gas_constant = 8314.46261815324;

struct Species {
  double weight;
  double inverse_weight;
  double log_standard;  ///< ln(R / the standard pressure)
  double middle_temperature;
  double nasa[2][7];  ///< up to the middle temperature, and above it
};

/// k = factor T^exponent exp(-activation / T)
struct Arrhenius {
  double factor;
  double exponent;
  double activation;
};

struct Reaction {
  static constexpr int max_order = 3;

  Arrhenius rate;
  /// A species for each molecule, and then `Mechanism::no_species`. An irreversible reaction lists no
  /// product.
  int reactants[max_order];
  int products[max_order];
  int first_slope;  ///< among the derivatives of all rates: by each molecule above, then by each efficiency
};

struct Efficiency {
  int species;
  double excess;  ///< over the usual efficiency
};

struct ThirdBody {
  enum class Kind { plain, lindemann, troe };

  Kind kind;
  int first_efficiency;
  int end_efficiency;
  double usual_efficiency;
  Arrhenius low_pressure;
  /// F_cent = (1 - a) exp(-T / T3) + a exp(-T / T1) + exp(-T2 / T), whose last term a T2 of zero leaves out.
  double a;
  double inverse_t3;
  double inverse_t1;
  double t2;
};

/// A sparse matrix of stoichiometric coefficients.
struct Sums {
  struct Term {
    int index : 24;
    int coefficient : 8;
  };

  Table<int> starts;
  Table<Term> terms;

  /// The sum over a row of its coefficients times `x(index)`.
  template <class X>
  TAUT_FN auto operator()(int row, const X& x) const {
    std::remove_cvref_t<decltype(x(0))> sum(0);
    for (int k = starts[row]; k < starts[row + 1]; ++k) {
      const Term term = terms[k];
      sum += static_cast<double>(term.coefficient) * x(term.index);
    }
    return sum;
  }
};

struct Mechanism {
  struct Pair {
    int produced;
    int by;
  };

  Table<Species> species;
  Table<Reaction> reactions;
  Table<ThirdBody> third_bodies;  ///< of the first reactions
  Table<Efficiency> efficiencies;
  Sums production;  ///< of each species, from the rates of the reactions
  /// Where the production of one species depends on another, and by which derivatives of the rates.
  Table<Pair> pairs;
  Sums coupling;
  int slopes = 0;

  TAUT_FN int no_species() const { return species.size(); }
};

/// A mechanism with the names of its species, which stay on the host.
struct Gas {
  Mechanism mechanism;
  std::vector<std::string> names;

  struct Part {
    std::string species;
    double moles;
  };

  /// A reactor's state: the mass fractions, and then the temperature.
  std::vector<double> state(const std::vector<Part>& mixture, double temperature) const;
  double density(const std::vector<double>& state, double pressure) const;
};

/// Reads what export_mechanism.py wrote.
Gas read_gas(std::istream& tables);
Gas read_gas(const std::string& path);

}  // namespace taut::chemistry
