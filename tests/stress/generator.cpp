#include <stress/generator.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace stress {
namespace {

/// What the members of a family share.
struct Shape {
  Kind kind;
  bool implicit;
  bool algebraic;
  bool linear;
  int rotations;
  double stiffness;  ///< in decades
  double t0;
  double span;
  std::vector<Mode> scales;
  std::vector<int> halvings;  ///< of the span, for each saved time
};

double random_rate(Random& random, const Shape& shape) {
  return random.chance(0.3) ? random.decades(-1, 1) : random.decades(0, shape.stiffness);
}

std::vector<Mode> random_modes(Random& random, const Shape& shape) {
  std::vector<Mode> modes = shape.scales;
  const int n = static_cast<int>(modes.size());
  const int stiffest = random.below(n);
  for (int i = 0; i < n; ++i) {
    Mode& m = modes[i];
    m.rate = i == stiffest ? std::pow(10, shape.stiffness) : random_rate(random, shape);
    m.cubic = shape.linear ? 0 : random.between(0.1, 2);
    m.centre = random.chance(0.2) ? 0 : random.between(-1, 1);
    m.transient = random.between(-1, 1);
    m.partner = i;
    if (shape.implicit) m.inertia = random.decades(-1, 1);
    if (shape.kind == Kind::forced) {
      m.partner = random.below(n);
      m.coupling = random.between(-0.6, 0.6);
      m.wave = random.between(0, 1);
      m.frequency = random.decades(-0.5, 1.2);
      m.phase = random.between(0, 6.3);
      // Far from zero, t itself cannot resolve a fast forcing.
      if (shape.t0 != 0) m.transient = 0;
      if (shape.algebraic && i != stiffest && random.chance(0.4)) {
        m.inertia = 0;
        m.rate = 1;
      }
    } else if (shape.kind == Kind::relaxing && i % 2 == 1 && random.chance(0.4)) {
      Mode& other = modes[i - 1];
      m.rate = other.rate = std::max(m.rate, other.rate);
      m.cubic = other.cubic;
      m.partner = i - 1;
      other.partner = i;
      m.coupling = random.between(0, 4);
      other.coupling = -m.coupling;
    }
  }
  if (shape.kind == Kind::network && shape.algebraic) modes[0].inertia = 0;
  return modes;
}

std::vector<Rotation> random_rotations(Random& random, int n, int count) {
  std::vector<Rotation> rotations;
  const int reach = random.chance(0.5) ? 1 : n - 1;
  for (int k = 0; k < count; ++k) {
    const int i = random.below(n);
    const int j = (i + 1 + random.below(reach)) % n;
    const double angle = random.between(0, 6.3);
    rotations.push_back({i, j, std::cos(angle), std::sin(angle)});
  }
  return rotations;
}

/// The fast reactions form a tree. Around a cycle they would carry a huge flux, whose rounding no solver
/// could tell from a slow reaction.
std::vector<Reaction> random_reactions(Random& random, const Shape& shape, int n) {
  std::vector<Reaction> reactions;
  for (int i = 1; i < n; ++i) {
    const double rate = i == 1 ? std::pow(10, shape.stiffness) : random_rate(random, shape);
    Reaction r{random.below(i), i, rate, random.chance(0.3) ? 0 : rate * random.decades(-6, 0)};
    if (random.chance(0.5)) std::swap(r.forward, r.backward);
    reactions.push_back(r);
    if (random.chance(0.3)) reactions.push_back({i, random.below(i), random.decades(-1, 2), 0});
  }
  return reactions;
}

/// The modes of a forced or a relaxing system, at the fraction s of the span.
std::vector<double> closed_form(const System& system, double s) {
  std::vector<double> u;
  for (const Mode& m : system.modes) {
    const double other = system.modes.data() + m.partner == &m ? 0 : system.modes[m.partner].transient;
    const double x = m.rate * s;
    const double square = m.transient * m.transient + other * other;
    const double shrink = std::exp(-x) / std::sqrt(1 - m.cubic * square * std::expm1(-2 * x));
    const double turned = m.transient * std::cos(m.coupling * x) + other * std::sin(m.coupling * x);
    u.push_back(system.kind == Kind::forced ? m.path(s) : m.centre + shrink * turned);
  }
  return u;
}

/// The modes of a network at 2^-k of the span, for each k below 80. The matrix exponential is squared again
/// and again, and as no entry is negative, nothing cancels.
std::vector<std::vector<double>> by_squaring(const System& system, const std::vector<double>& start) {
  constexpr int depth = 80;  // two terms of the series then suffice
  const std::size_t n = start.size();
  std::vector<std::vector<double>> columns(n, std::vector<double>(n));
  for (const Reaction& r : system.reactions) {
    columns[r.from][r.to] += std::ldexp(r.forward, -depth);
    columns[r.to][r.from] += std::ldexp(r.backward, -depth);
  }
  for (std::size_t j = 0; j < n; ++j) columns[j][j] = 1 - std::reduce(columns[j].begin(), columns[j].end());
  const auto times = [&](const std::vector<double>& v) {
    std::vector<double> product(n);
    for (std::size_t j = 0; j < n; ++j) {
      if (v[j] < 1e-100) continue;
      for (std::size_t i = 0; i < n; ++i) product[i] += columns[j][i] * v[j];
    }
    const double total = std::reduce(product.begin(), product.end());
    for (double& x : product) x /= total;
    return product;
  };
  std::vector<std::vector<double>> states(depth);
  for (int k = depth - 1; k >= 0; --k) {
    auto squared = columns;
    std::ranges::transform(columns, squared.begin(), times);
    columns = std::move(squared);
    states[k] = times(start);
  }
  return states;
}

Member random_member(Random& random, const Shape& shape) {
  const int n = static_cast<int>(shape.scales.size());
  const bool network = shape.kind == Kind::network;
  Member member{{shape.kind, shape.t0, shape.span, random_modes(random, shape),
                 random_rotations(random, n, shape.rotations),
                 network ? random_reactions(random, shape, n) : std::vector<Reaction>{}},
                {},
                {}};
  const System& system = member.system;
  if (network) {
    member.y0.resize(n);
    for (int k = 0; k < 4; ++k) member.y0[random.below(n)] += 0.25;
    const auto states = by_squaring(system, member.y0);
    for (const int k : shape.halvings) member.truth.push_back(states[k]);
  } else {
    member.y0 = closed_form(system, 0);
    for (const int k : shape.halvings) member.truth.push_back(closed_form(system, std::ldexp(1, -k)));
  }
  for (int i = 0; i < n; ++i) {
    if (system.modes[i].inertia == 0) member.y0[i] += random.between(-0.3, 0.3);  // only a guess
  }
  system.from_modes(member.y0, false);
  for (auto& row : member.truth) system.from_modes(row, false);
  return member;
}

Shape random_shape(Random& random, int size, bool implicit, double atol) {
  Shape shape{};
  shape.kind =
      random.among({Kind::forced, Kind::forced, Kind::relaxing, size > 100 ? Kind::forced : Kind::network});
  shape.implicit = implicit;
  shape.algebraic = implicit && shape.kind != Kind::relaxing && random.chance(0.8);
  shape.linear = shape.kind == Kind::network || random.chance(0.3);
  shape.rotations = shape.kind == Kind::network ? 0 : random.among({0, size / 2, 3 * size});
  shape.stiffness = std::min(random.between(1, 13), 12.0);
  // A constraint that is mixed with fast equations is known only to the rounding of their terms.
  if (shape.algebraic && shape.rotations > 0)
    shape.stiffness = std::min(shape.stiffness, 13 + std::log10(atol));
  // Few enough bits that each saved time is exact.
  const int exponent = random.below(50) - 26;
  const int direction = random.among({1, 1, -1});
  shape.span = std::ldexp(direction * (64 + random.below(64)), exponent);
  shape.t0 = random.chance(0.7) ? 0 : shape.span * (random.below(2000) - 1000);
  for (int k = 34; k > 0; --k) {
    if (random.chance(k < 4 ? 0.5 : 0.1)) shape.halvings.push_back(k);
  }
  if (random.chance(0.3)) shape.halvings.clear();
  shape.halvings.push_back(0);
  return shape;
}

}  // namespace

Family generate(Random& random, int size, bool implicit, double rtol, int members) {
  const double spread = random.among({0, 3, 10});
  const double floor = random.among({1.0, 1e-4});
  Shape shape = random_shape(random, size, implicit, rtol * floor);
  Family family{};
  std::vector<double> atol;
  for (int i = 0; i < size; ++i) {
    const double scale = random.decades(-spread, spread);
    shape.scales.push_back({.scale = scale, .row_scale = random.decades(-spread, spread)});
    atol.push_back(rtol * floor * scale);
    // A component that passes through zero still carries the error that it gathered at full size.
    family.floors.push_back(shape.kind == Kind::network ? floor * scale : scale);
  }
  family.interval = {shape.t0, shape.t0 + shape.span};
  family.options.rtol = rtol;
  family.options.atol = atol;
  for (const int k : shape.halvings) family.options.save_at.push_back(shape.t0 + std::ldexp(shape.span, -k));
  for (int m = 0; m < members; ++m) family.members.push_back(random_member(random, shape));

  constexpr const char* kinds[] = {"forced", "relaxing", "network"};
  family.description = fmt::format(
      "{} {} {}, size {}, {} rotations, stiffness 1e{:.0f}, scales 1e±{}, from {:.3g} for {:.3g}, rtol "
      "{:.0e}, "
      "floor {}",
      shape.linear ? "linear" : "nonlinear", kinds[static_cast<int>(shape.kind)],
      shape.algebraic ? "DAE" : "ODE", size, shape.rotations, shape.stiffness, spread, shape.t0, shape.span,
      rtol, floor);
  return family;
}

}  // namespace stress
