// Models unlike the standard problems. Each has one parameter, a rate.
//
// For the peer alone, one of run-time size has its Jacobian by hand: `partials` calls `add(i, j, term)` for
// each term of df[i] / dy[j], always in the same order.
#pragma once

#include <taut/taut.hpp>

#include <random>
#include <vector>

namespace wide {

/// Three stirred tanks in series, with an Arrhenius reaction that ignites. Each has its fuel and temperature.
struct Tanks {
  static constexpr int size = 6;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    taut::Scalar<decltype(y)> fuel = 1;
    taut::Scalar<decltype(y)> temperature = 1;
    for (int i = 0; i < size; i += 2) {
      const auto burnt = p[0] * y[i] * exp(25 - 25 / y[i + 1]);
      dy[i] = fuel - y[i] - burnt;
      dy[i + 1] = temperature - y[i + 1] + 0.8 * burnt - 0.2 * (y[i + 1] - 1);
      fuel = 0.2 + y[i];
      temperature = y[i + 1];
    }
  }
};

/// A heating element, a room and a sensor, and the relay that the sensor switches.
struct Thermostat {
  static constexpr int size = 4;
  static constexpr int events = 1;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = 1e3 * (2 * y[3] + y[1] - y[0]);
    dy[1] = p[0] * (y[0] - y[1]) - y[1] * (0.8 + 0.2 * y[1] * y[1]);
    dy[2] = 1e5 * (y[1] - y[2]);
    dy[3] = 0;
  }
  TAUT_FN void event(auto /*t*/, auto y, auto /*p*/, auto g) const { g[0] = y[2] - (0.95 + 0.1 * y[3]); }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto y, auto /*p*/) const {
    y[3] = y[3] > 0.5 ? 0 : 1;
    return taut::resume;
  }
};

/// Species that all compete with each other.
struct Competition {
  int size;
  taut::Table<double> growth;
  taut::Table<double> overlap;  ///< by rows

  TAUT_FN auto room(int i, auto y) const {
    taut::Scalar<decltype(y)> left = 1;
    for (int j = 0; j < size; ++j) left -= overlap[i * size + j] * y[j];
    return left;
  }
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    for (int i = 0; i < size; ++i) dy[i] = growth[i] * y[i] * room(i, y) + p[0];
  }
  void partials(taut::View<const double> y, double /*p*/, auto add) const {
    for (int i = 0; i < size; ++i) {
      add(i, i, growth[i] * room(i, y));
      for (int j = 0; j < size; ++j) add(i, j, -growth[i] * y[i] * overlap[i * size + j]);
    }
  }
};

/// Fisher's equation in an insulated cube.
struct Cube {
  int side;
  int size = side * side * side;
  double diffusion = 0.2 * side * side;

  /// Calls `visit` with each cell and its six neighbours. Beyond a wall, a cell is its own neighbour.
  TAUT_FN void for_each_cell(auto visit) const {
    const int plane = side * side;
    for (int z = 0, i = 0; z < side; ++z) {
      for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x, ++i) {
          visit(i, x > 0 ? i - 1 : i, x < side - 1 ? i + 1 : i, y > 0 ? i - side : i,
                y < side - 1 ? i + side : i, z > 0 ? i - plane : i, z < side - 1 ? i + plane : i);
        }
      }
    }
  }
  TAUT_FN void rhs(auto /*t*/, auto u, auto p, auto du) const {
    for_each_cell([&, this](int i, auto... j) {
      du[i] = diffusion * ((u[j] + ...) - 6 * u[i]) + p[0] * u[i] * (1 - u[i]);
    });
  }
  void partials(taut::View<const double> u, double p, auto add) const {
    for_each_cell([&, this](int i, auto... j) {
      add(i, i, p * (1 - 2 * u[i]) - 6 * diffusion);
      (add(i, j, diffusion), ...);
    });
  }
};

/// Capacitors that leak, joined by resistors at random, and fed at one node.
struct Network {
  struct Link {
    int from;
    int to;
    double conductance;
  };

  int size;
  taut::Table<Link> links;

  TAUT_FN void rhs(auto t, auto v, auto p, auto dv) const {
    for (int i = 0; i < size; ++i) dv[i] = -p[0] * v[i] * (1 + v[i] * v[i]);
    dv[0] += size * (1 + sin(3 * t));
    for (const Link& link : links) {
      const auto current = link.conductance * (v[link.from] - v[link.to]);
      dv[link.from] -= current;
      dv[link.to] += current;
    }
  }
  void partials(taut::View<const double> v, double p, auto add) const {
    for (int i = 0; i < size; ++i) add(i, i, -p * (1 + 3 * v[i] * v[i]));
    for (const auto& [from, to, conductance] : links) {
      add(from, from, -conductance);
      add(from, to, conductance);
      add(to, from, conductance);
      add(to, to, -conductance);
    }
  }
};

/// Clusters that gain and lose one monomer at a time (Becker and Döring). The Jacobian is an arrow.
struct Clusters {
  int size;

  TAUT_FN static double loss(int i) { return 10 + 300.0 / i; }
  TAUT_FN void rhs(auto /*t*/, auto c, auto p, auto dc) const {
    dc[0] = 0;
    for (int i = 1; i < size; ++i) {
      const auto flux = p[0] * c[0] * c[i - 1] - loss(i) * c[i];
      dc[0] -= flux;
      dc[i - 1] -= flux;
      dc[i] = flux;
    }
  }
  void partials(taut::View<const double> c, double p, auto add) const {
    for (int i = 1; i < size; ++i) {
      const auto flux_by = [&](int j, double slope) {
        add(0, j, -slope);
        add(i - 1, j, -slope);
        add(i, j, slope);
      };
      flux_by(0, p * c[i - 1]);
      flux_by(i - 1, p * c[0]);
      flux_by(i, -loss(i));
    }
  }
};

/// In [0, 1), and the same with every standard library.
inline double uniform(std::mt19937& random) { return static_cast<double>(random()) * 0x1p-32; }

inline taut::Problem<Tanks> tanks() { return {Tanks{}, {1, 1, 0.1, 1, 0.1, 1}, {0, 10}, {0.1}}; }

inline taut::Problem<Thermostat> thermostat() { return {Thermostat{}, {3, 1, 1, 1}, {0, 10}, {1}}; }

inline taut::Problem<Competition> competition(int size) {
  std::mt19937 random(1);
  std::vector<double> growth;
  std::vector<double> overlap;
  for (int i = 0; i < size; ++i) {
    growth.push_back(std::pow(1e4, uniform(random)));
    for (int j = 0; j < size; ++j) overlap.push_back(i == j ? 1 : 4 * uniform(random) / size);
  }
  return {Competition{size, growth, overlap}, std::vector(growth.size(), 0.5), {0, 20}, {0.01}};
}

inline taut::Problem<Cube> cube(int side) {
  const Cube model{side};
  std::vector<double> u(static_cast<std::size_t>(model.size));
  std::fill_n(u.begin(), side / 2, 1);
  return {model, u, {0, 2}, {5}};
}

/// A tree, and a tenth as many links again.
inline taut::Problem<Network> network(int size) {
  std::mt19937 random(1);
  std::vector<Network::Link> links;
  for (int i = 1; i < size; ++i) {
    for (int k = 0; k < (i % 10 == 0 ? 2 : 1); ++k) {
      const int to = static_cast<int>(i * uniform(random));
      links.push_back({i, to, std::pow(1e5, uniform(random))});
    }
  }
  return {Network{size, links}, std::vector<double>(static_cast<std::size_t>(size)), {0, 5}, {1}};
}

inline taut::Problem<Clusters> clusters(int size) {
  std::vector<double> c(static_cast<std::size_t>(size));
  c[0] = 10;
  return {Clusters{size}, c, {0, 100}, {100}};
}

}  // namespace wide
