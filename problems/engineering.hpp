// Circuits and mechanics, from F. Mazzia, C. Magherini and F. Iavernaro, Test Set for IVP Solvers 2.4.
#pragma once

#include <taut/problems/standard.hpp>
#include <taut/solver/model/scalar.hpp>

#include <numbers>

namespace taut::problems {

/// Van der Pol's oscillator, with mu = 1000.
struct Vdpol {
  static constexpr int size = 2;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    dy[0] = y[1];
    dy[1] = 1000 * (1 - y[0] * y[0]) * y[1] - y[0];
  }
};

/// A two-stage transistor amplifier (Rentrop). M has rank 5 and no zero row.
struct Transamp {
  static constexpr int size = 8;
  TAUT_FN void rhs(auto t, auto y, auto /*p*/, auto dy) const {
    constexpr double conductance = 1.0 / 9000;
    const auto input = 0.1 * sin(200 * std::numbers::pi * t);
    const auto g1 = 1e-6 * (exp((y[1] - y[2]) * (1 / 0.026)) - 1);
    const auto g2 = 1e-6 * (exp((y[4] - y[5]) * (1 / 0.026)) - 1);
    dy[0] = (y[0] - input) * 1e-3;
    dy[1] = (2 * y[1] - 6) * conductance + 0.01 * g1;
    dy[2] = y[2] * conductance - g1;
    dy[3] = (y[3] - 6) * conductance + 0.99 * g1;
    dy[4] = (2 * y[4] - 6) * conductance + 0.01 * g2;
    dy[5] = y[5] * conductance - g2;
    dy[6] = (y[6] - 6) * conductance + 0.99 * g2;
    dy[7] = y[7] * conductance;
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto /*p*/, auto out) const {
    out[0] = 1e-6 * (v[1] - v[0]);
    out[1] = -out[0];
    out[2] = -2e-6 * v[2];
    out[3] = 3e-6 * (v[4] - v[3]);
    out[4] = -out[3];
    out[5] = -4e-6 * v[5];
    out[6] = 5e-6 * (v[7] - v[6]);
    out[7] = -out[6];
  }
};

/// A car axle on a bumpy road (Schneider): four positions, their velocities, and two multipliers.
struct Caraxis {
  static constexpr int size = 10;
  TAUT_FN static double inertia() { return 5e-4; }

  TAUT_FN void rhs(auto t, auto y, auto /*p*/, auto dy) const {
    const auto yb = 0.1 * sin(10 * t);
    const auto xb = sqrt(1 - yb * yb);
    const auto across = y[0] - y[2];
    const auto up = y[1] - y[3];
    const auto left = 0.5 / sqrt(y[0] * y[0] + y[1] * y[1]) - 1;
    const auto right = 0.5 / sqrt((y[2] - xb) * (y[2] - xb) + (y[3] - yb) * (y[3] - yb)) - 1;
    for (int i = 0; i < 4; ++i) dy[i] = y[i + 4];
    dy[4] = left * y[0] + y[8] * xb + 2 * y[9] * across;
    dy[5] = left * y[1] + y[8] * yb + 2 * y[9] * up - inertia();
    dy[6] = right * (y[2] - xb) - 2 * y[9] * across;
    dy[7] = right * (y[3] - yb) - 2 * y[9] * up - inertia();
    dy[8] = xb * y[0] + yb * y[1];
    dy[9] = across * across + up * up - 1;
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto /*p*/, auto out) const {
    for (int i = 0; i < 4; ++i) {
      out[i] = v[i];
      out[i + 4] = inertia() * v[i + 4];
    }
    out[8] = 0;
    out[9] = 0;
  }
  TAUT_FN int dae_index(int i) const { return 1 + i / 4; }
};

Standard<Vdpol> vdpol();
Standard<Transamp> transamp();
Standard<Caraxis> caraxis();

}  // namespace taut::problems
