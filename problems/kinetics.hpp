// Chemical kinetics. "Test Set" is F. Mazzia, C. Magherini and F. Iavernaro, Test Set for IVP Solvers 2.4.
#pragma once

#include <taut/problems/standard.hpp>
#include <taut/solver/model/members.hpp>

namespace taut::problems {

/// An autocatalytic reaction (Robertson 1966; Test Set).
struct Robertson {
  static constexpr int size = 3;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = -p[0] * y[0] + p[1] * y[1] * y[2];
    dy[2] = p[2] * y[1] * y[1];
    dy[1] = -dy[0] - dy[2];
  }
};

/// The same, with conservation of mass as the last equation.
struct RobertsonDae {
  static constexpr int size = 3;
  TAUT_FN void rhs(auto t, auto y, auto p, auto dy) const {
    Robertson{}.rhs(t, y, p, dy);
    dy[2] = y[0] + y[1] + y[2] - 1;
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto /*p*/, auto out) const {
    out[0] = v[0];
    out[1] = v[1];
    out[2] = 0;
  }
};

/// The same, with two events that do not stop the solve (SUNDIALS' cvRoberts_dns).
struct RobertsRoots : Robertson {
  static constexpr int events = 2;
  TAUT_FN void event(auto /*t*/, auto y, auto /*p*/, auto g) const {
    g[0] = y[0] - 1e-4;
    g[1] = y[2] - 0.01;
  }
  TAUT_FN Action on_event(int /*k*/, auto /*t*/, auto /*y*/, auto /*p*/) const { return resume; }
};

/// A plant's response to light (Schäfer 1975; Test Set).
struct Hires {
  static constexpr int size = 8;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    const auto r = 280 * y[5] * y[7];
    dy[0] = -1.71 * y[0] + 0.43 * y[1] + 8.32 * y[2] + 0.0007;
    dy[1] = 1.71 * y[0] - 8.75 * y[1];
    dy[2] = -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4];
    dy[3] = 8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3];
    dy[4] = -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6];
    dy[5] = -r + 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6];
    dy[6] = r - 1.81 * y[6];
    dy[7] = -dy[6];
  }
};

/// The Oregonator (Field and Noyes 1974; Test Set).
struct Orego {
  static constexpr int size = 3;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    dy[0] = 77.27 * (y[1] + y[0] * (1 - 8.375e-6 * y[0] - y[1]));
    dy[1] = (y[2] - (1 + y[0]) * y[1]) * (1 / 77.27);
    dy[2] = 0.161 * (y[0] - y[2]);
  }
};

/// Air pollution: 20 species in 25 reactions, whose rates are the parameters (Verwer 1994; Test Set).
struct Pollu {
  static constexpr int size = 20;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    const auto r1 = p[0] * y[0];
    const auto r2 = p[1] * y[1] * y[3];
    const auto r3 = p[2] * y[4] * y[1];
    const auto r4 = p[3] * y[6];
    const auto r5 = p[4] * y[6];
    const auto r6 = p[5] * y[6] * y[5];
    const auto r7 = p[6] * y[8];
    const auto r8 = p[7] * y[8] * y[5];
    const auto r9 = p[8] * y[10] * y[1];
    const auto r10 = p[9] * y[10] * y[0];
    const auto r11 = p[10] * y[12];
    const auto r12 = p[11] * y[9] * y[1];
    const auto r13 = p[12] * y[13];
    const auto r14 = p[13] * y[0] * y[5];
    const auto r15 = p[14] * y[2];
    const auto r16 = p[15] * y[3];
    const auto r17 = p[16] * y[3];
    const auto r18 = p[17] * y[15];
    const auto r19 = p[18] * y[15];
    const auto r20 = p[19] * y[16] * y[5];
    const auto r21 = p[20] * y[18];
    const auto r22 = p[21] * y[18];
    const auto r23 = p[22] * y[0] * y[3];
    const auto r24 = p[23] * y[18] * y[0];
    const auto r25 = p[24] * y[19];
    dy[0] = r2 + r3 + r9 + r11 + r12 + r22 + r25 - r1 - r10 - r14 - r23 - r24;
    dy[1] = r1 + r21 - r2 - r3 - r9 - r12;
    dy[2] = r1 + r17 + r19 + r22 - r15;
    dy[3] = r15 - r2 - r16 - r17 - r23;
    dy[4] = 2 * r4 + r6 + r7 + r13 + r20 - r3;
    dy[5] = r3 + 2 * r18 - r6 - r8 - r14 - r20;
    dy[6] = r13 - r4 - r5 - r6;
    dy[7] = r4 + r5 + r6 + r7;
    dy[8] = -r7 - r8;
    dy[9] = r7 + r9 - r12;
    dy[10] = r8 + r11 - r9 - r10;
    dy[11] = r9;
    dy[12] = r10 - r11;
    dy[13] = r12 - r13;
    dy[14] = r14;
    dy[15] = r16 - r18 - r19;
    dy[16] = -r20;
    dy[17] = r20;
    dy[18] = r23 + r25 - r21 - r22 - r24;
    dy[19] = r24 - r25;
  }
};

/// Pyrolysis (Enright, Hull and Lindberg 1975; Test Set).
struct E5 {
  static constexpr int size = 4;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    const auto a = 7.89e-10 * y[0];
    const auto b = 1.1e7 * y[0] * y[2];
    dy[0] = -a - b;
    dy[1] = a - 1.13e9 * y[1] * y[2];
    dy[3] = b - 1.13e3 * y[3];
    dy[2] = dy[1] - dy[3];  // The late solution hangs on y1 = y2 + y3 holding to rounding.
  }
};

/// A reaction fed with carbon dioxide, from Akzo Nobel (Test Set).
struct Chemakzo {
  static constexpr int size = 6;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    const auto root = sqrt(y[1]);
    const auto square = y[0] * y[0];
    const auto r1 = 18.7 * square * square * root;
    const auto r2 = 0.58 * y[2] * y[3];
    const auto r3 = (0.58 / 34.4) * y[0] * y[4];
    const auto r4 = 0.09 * y[0] * y[3] * y[3];
    const auto r5 = 0.42 * y[5] * y[5] * root;
    dy[0] = -2 * r1 + r2 - r3 - r4;
    dy[1] = -0.5 * r1 - r4 - 0.5 * r5 + 3.3 * (0.9 / 737 - y[1]);
    dy[2] = r1 - r2 + r3;
    dy[3] = -r2 + r3 - 2 * r4;
    dy[4] = r2 - r3 + r5;
    dy[5] = 115.83 * y[0] * y[3] - y[5];
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto /*p*/, auto out) const {
    for (int i = 0; i < 5; ++i) out[i] = v[i];
    out[5] = 0;
  }
};

/// Clusters of 1 to N units that merge at the rate a (i + j) and split at b (i + j)² / N². J is dense.
template <int N>
struct Coagulation {
  static constexpr int size = N;
  TAUT_FN auto row(int i, auto /*t*/, auto c, auto p) const {
    const double units = i + 1;
    Scalar<decltype(c)> pairs = 0;
    Scalar<decltype(c)> partners = 0;
    Scalar<decltype(c)> larger = 0;
    for (int j = 0; j < i; ++j) pairs += c[j] * c[i - 1 - j];
    double merged = units;
    for (int j = 0; j < N - 1 - i; ++j) {
      merged += 1;
      partners += merged * c[j];
      larger += merged * merged * c[i + 1 + j];
    }
    return p[0] * (0.5 * units * pairs - c[i] * partners) +
           p[1] * (1.0 / (N * N)) * (larger - 0.5 * i * units * units * c[i]);
  }
};

Standard<Robertson> robertson();
Standard<RobertsonDae> robertson_dae();
Standard<RobertsRoots> roberts_roots();
Standard<Hires> hires();
Standard<Orego> orego();
Standard<Pollu> pollu();
Standard<E5> e5();
Standard<Chemakzo> chemakzo();

/// It has no reference values, but the sum of (i + 1) y[i] stays 1.
template <int N = 64>
Standard<Coagulation<N>> coagulation() {
  std::vector<double> y0(N);
  y0[0] = 1;
  return {{.name = "coagulation",
           .summary = "clusters that merge and split; dense Jacobian",
           .parameters = {"a", "b"},
           .floors = {1e-4}},
          Problem(Coagulation<N>{}, y0, {0.0, 10.0}, {100.0, 1000.0})};
}

}  // namespace taut::problems
