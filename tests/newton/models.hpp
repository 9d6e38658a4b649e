// One nonlinear problem on a ring, in each form that a model can take, with its derivatives by hand.
#pragma once

#include <taut/solver/model/scalar.hpp>

#include <span>
#include <vector>

namespace ring {

struct Size {
  int size;
  TAUT_FN int next(int i) const { return (i + 1) % size; }
  TAUT_FN int last(int i) const { return (i + size - 1) % size; }

  TAUT_FN auto f(int i, auto t, auto y, auto p) const {
    return p[0] * (y[last(i)] - 2 * y[i] + y[next(i)]) - (1 + t) * y[i] * y[i] * y[i] + sin(y[next(i)]);
  }

  /// Every third row is algebraic, and the others are not diagonal.
  TAUT_FN auto m(int i, auto t, auto v) const {
    return (i % 3 == 2 ? 0.0 : 1.0) * ((2 + t) * v[i] + v[last(i)]);
  }

  /// (M - gamma J) x
  std::vector<double> multiply(bool implicit, double t, const std::vector<double>& y, double p, double gamma,
                               const std::vector<double>& x) const {
    std::vector<double> out(size);
    for (int i = 0; i < size; ++i) {
      const double slope = p * (x[last(i)] - 2 * x[i] + x[next(i)]) - 3 * (1 + t) * y[i] * y[i] * x[i] +
                           cos(y[next(i)]) * x[next(i)];
      out[i] = (implicit ? m(i, t, x.data()) : x[i]) - gamma * slope;
    }
    return out;
  }
};

struct Rows : Size {
  TAUT_FN auto row(int i, auto t, auto y, auto p) const { return f(i, t, y, p); }
};

struct Whole : Size {
  TAUT_FN void rhs(auto t, auto y, auto p, auto dy) const {
    for (int i = 0; i < size; ++i) dy[i] = f(i, t, y, p);
  }
};

struct Mass : Rows {
  TAUT_FN auto mass_row(int i, auto t, auto v, auto /*p*/) const { return m(i, t, v); }
};

struct Residual : Size {
  TAUT_FN auto residual_row(int i, auto t, auto y, auto yp, auto p) const {
    return m(i, t, yp) - f(i, t, y, p);
  }
};

using In = std::span<const double>;

struct Legacy : Size {
  void rhs(double t, In y, In p, std::span<double> dy) const {
    for (int i = 0; i < size; ++i) dy[i] = f(i, t, y, p);
  }
};

struct LegacyMass : Legacy {
  void mass(double t, In v, In /*p*/, std::span<double> out) const {
    for (int i = 0; i < size; ++i) out[i] = m(i, t, v);
  }
};

struct LegacyResidual : Size {
  void residual(double t, In y, In yp, In p, std::span<double> out) const {
    for (int i = 0; i < size; ++i) out[i] = m(i, t, yp) - f(i, t, y, p);
  }
};

template <class Base>
struct WithJacobian : Base {
  void jacobian(auto t, auto y, auto p, auto matrix) const {
    for (int i = 0; i < this->size; ++i) {
      const int next = this->next(i);
      matrix(i, i) = -2 * p[0] - 3 * (1 + t) * y[i] * y[i];
      matrix(i, this->last(i)) += p[0];
      matrix(i, next) += p[0];
      matrix(i, next) += cos(y[next]);
    }
  }
};

/// The inverse of the diagonal, as the model's own preconditioner.
struct PreconditionedRows : Rows {
  TAUT_FN double precondition_row(int i, double t, auto y, auto p, double gamma, auto r) const {
    return r[i] / (1 + gamma * (2 * p[0] + 3 * (1 + t) * y[i] * y[i]));
  }
};

/// The same, with a set-up whose results the model keeps.
struct Prepared : Legacy {
  std::vector<double> diagonal;

  void prepare_preconditioner(double t, In y, In p, double gamma) {
    diagonal.resize(size);
    for (int i = 0; i < size; ++i) diagonal[i] = 1 + gamma * (2 * p[0] + 3 * (1 + t) * y[i] * y[i]);
  }
  void precondition(double /*t*/, In /*y*/, In /*p*/, double /*gamma*/, In r, std::span<double> z) const {
    for (int i = 0; i < size; ++i) z[i] = r[i] / diagonal.at(i);
  }
};

}  // namespace ring
