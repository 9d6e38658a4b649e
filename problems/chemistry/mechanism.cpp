#include <taut/linalg/error.hpp>
#include <taut/problems/chemistry/mechanism.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>

namespace taut::chemistry {
namespace {

constexpr int max_count = 1 << 20;

class Reader {
 public:
  explicit Reader(std::istream& in) : in_(in) {}

  template <class T = double>
  T next() {
    T value{};
    require(static_cast<bool>(in_ >> value));
    return value;
  }

  int within(int least, int most) {
    const int value = next<int>();
    require(value >= least && value <= most);
    return value;
  }

  Arrhenius arrhenius() { return {next(), next(), next()}; }

  void require(bool holds) const {
    if (holds) return;
    throw InputError(fmt::format(
        "the mechanism's tables are cut short or malformed in {}; write them with export_mechanism.py",
        place));
  }

  std::string place = "the heading";

 private:
  std::istream& in_;
};

/// A reaction as the file has it.
struct Listed {
  std::vector<int> reactants{};
  std::vector<int> products{};
  bool reversible = false;
  Arrhenius rate{};
  bool has_third_body = false;
  ThirdBody body{};
  std::vector<Efficiency> efficiencies{};
  int number = 0;
};

Species read_species(Reader& in) {
  Species species{};
  species.weight = in.next();
  const double standard_pressure = in.next();
  in.require(species.weight > 0 && standard_pressure > 0);
  species.inverse_weight = 1 / species.weight;
  species.log_standard = std::log(gas_constant / standard_pressure);
  species.middle_temperature = in.next();
  for (auto& range : species.nasa) {
    for (double& coefficient : range) coefficient = in.next();
  }
  return species;
}

Listed read_reaction(Reader& in, int species) {
  const auto molecules = [&](int most) {
    std::vector<int> list(static_cast<std::size_t>(in.within(1, most)));
    for (int& k : list) k = in.within(0, species - 1);
    return list;
  };
  const auto kind = in.next<std::string>();
  Listed listed{.reversible = in.within(0, 1) == 1};
  listed.reactants = molecules(Reaction::max_order);
  listed.products = molecules(listed.reversible ? Reaction::max_order : 127);
  listed.rate = in.arrhenius();
  if (kind == "elementary") return listed;

  listed.has_third_body = true;
  ThirdBody& body = listed.body;
  body.usual_efficiency = in.next();
  listed.efficiencies.resize(static_cast<std::size_t>(in.within(0, species)));
  for (Efficiency& own : listed.efficiencies)
    own = {in.within(0, species - 1), in.next() - body.usual_efficiency};
  if (kind == "three-body") return listed;

  body.kind = ThirdBody::Kind::lindemann;
  body.low_pressure = in.arrhenius();
  in.require(listed.rate.factor != 0);
  if (kind == "Lindemann") return listed;

  in.require(kind == "Troe");
  const auto inverse = [](double t) { return std::abs(t) < 1e-100 ? 1e100 : 1 / t; };
  body.kind = ThirdBody::Kind::troe;
  body.a = in.next();
  body.inverse_t3 = inverse(in.next());
  body.inverse_t1 = inverse(in.next());
  body.t2 = in.next();
  return listed;
}

using Row = std::vector<Sums::Term>;

Sums compress(const std::vector<Row>& rows) {
  std::vector<int> starts{0};
  Row terms;
  for (const Row& row : rows) {
    terms.insert(terms.end(), row.begin(), row.end());
    starts.push_back(static_cast<int>(terms.size()));
  }
  return {starts, terms};
}

std::map<int, int> net_coefficients(const Listed& reaction) {
  std::map<int, int> net;
  for (const int k : reaction.reactants) --net[k];
  for (const int k : reaction.products) ++net[k];
  std::erase_if(net, [](const auto& entry) { return entry.second == 0; });
  return net;
}

/// Reactions of one kind, and sums of one length, are put side by side, where the threads of a warp take
/// them.
Mechanism tabulate(const std::vector<Species>& species, std::vector<Listed> listed) {
  std::ranges::sort(listed, std::greater(), [](const Listed& reaction) {
    return std::tuple(reaction.has_third_body, reaction.body.kind, reaction.reversible, reaction.number);
  });
  const int none = static_cast<int>(species.size());
  std::vector<Reaction> reactions;
  std::vector<ThirdBody> bodies;
  std::vector<Efficiency> efficiencies;
  std::vector<Row> production(species.size());
  std::map<std::pair<int, int>, Row> coupling;
  int slopes = 0;
  for (Listed& given : listed) {
    Reaction reaction{given.rate, {none, none, none}, {none, none, none}, slopes};
    std::vector<int> causes = given.reactants;
    std::ranges::copy(given.reactants, reaction.reactants);
    if (given.reversible) {
      std::ranges::copy(given.products, reaction.products);
      causes.insert(causes.end(), given.products.begin(), given.products.end());
    }
    given.body.first_efficiency = static_cast<int>(efficiencies.size());
    for (const Efficiency& own : given.efficiencies) {
      efficiencies.push_back(own);
      causes.push_back(own.species);
    }
    given.body.end_efficiency = static_cast<int>(efficiencies.size());
    if (given.has_third_body) bodies.push_back(given.body);

    for (const auto& [k, coefficient] : net_coefficients(given)) {
      production[static_cast<std::size_t>(k)].push_back({static_cast<int>(reactions.size()), coefficient});
      int slope = slopes;
      for (const int j : causes) coupling[{j, k}].push_back({slope++, coefficient});
    }
    slopes += static_cast<int>(causes.size());
    if (slopes > 7 * max_count)
      throw InputError("the mechanism has too many reactions for the reactor's tables");
    reactions.push_back(reaction);
  }

  std::vector<std::pair<std::pair<int, int>, Row>> sorted(coupling.begin(), coupling.end());
  std::ranges::sort(sorted, std::greater(),
                    [](const auto& entry) { return std::pair(entry.second.size(), entry.first); });
  std::vector<Mechanism::Pair> pairs;
  std::vector<Row> rows;
  for (auto& [place, row] : sorted) {
    pairs.push_back({.produced = place.second, .by = place.first});
    rows.push_back(std::move(row));
  }
  return {species, reactions, bodies, efficiencies, compress(production), pairs, compress(rows), slopes};
}

}  // namespace

Gas read_gas(std::istream& tables) {
  Reader in(tables);
  in.require(in.next<std::string>() == "taut-mechanism-1");
  std::vector<Species> species(static_cast<std::size_t>(in.within(1, 40'000)));
  const int reactions = in.within(0, max_count);
  std::vector<std::string> names;
  for (Species& one : species) {
    in.place = fmt::format("species {}", names.size() + 1);
    names.push_back(in.next<std::string>());
    one = read_species(in);
  }
  std::vector<Listed> listed;
  for (int r = 1; r <= reactions; ++r) {
    in.place = fmt::format("reaction {}", r);
    listed.push_back(read_reaction(in, static_cast<int>(species.size())));
    listed.back().number = r;
  }
  in.require(in.next<std::string>() == "end");
  return {tabulate(species, std::move(listed)), std::move(names)};
}

Gas read_gas(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw InputError(fmt::format("cannot open {}; write it with export_mechanism.py", path));
  return read_gas(file);
}

std::vector<double> Gas::state(const std::vector<Part>& mixture, double temperature) const {
  std::vector<double> y(names.size());
  double total = 0;
  for (const auto& [name, moles] : mixture) {
    const auto k = std::ranges::find(names, name) - names.begin();
    if (k == std::ssize(names))
      throw InputError(fmt::format("the mechanism has no species {}; Gas::names lists those it has", name));
    if (!(moles >= 0))
      throw InputError(fmt::format("the mixture has {} moles of {}; give zero or more", moles, name));
    const double mass = moles * mechanism.species[k].weight;
    y[static_cast<std::size_t>(k)] += mass;
    total += mass;
  }
  if (!(total > 0 && temperature > 0))
    throw InputError("a state needs some gas, and a temperature above zero kelvin");
  for (double& fraction : y) fraction /= total;
  y.push_back(temperature);
  return y;
}

double Gas::density(const std::vector<double>& state, double pressure) const {
  if (state.size() != names.size() + 1) {
    throw InputError(fmt::format("the state has {} numbers; give {} mass fractions and the temperature",
                                 state.size(), names.size()));
  }
  double moles = 0;
  for (int k = 0; k < mechanism.species.size(); ++k)
    moles += state[static_cast<std::size_t>(k)] * mechanism.species[k].inverse_weight;
  return pressure / (gas_constant * state.back() * moles);
}

}  // namespace taut::chemistry
