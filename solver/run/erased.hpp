// Equations and Newton systems of run-time size, with the model's type erased. One indirect call for a pass
// over a vector costs little, and their integrators are then compiled once, into the library.
#pragma once

#include <taut/linalg/cloned.hpp>
#include <taut/solver/driver/event_slope.hpp>
#include <taut/solver/model/equations.hpp>
#include <taut/solver/newton/newton_system.hpp>
#include <taut/solver/run/engine.hpp>

#include <memory>
#include <utility>

namespace taut::detail {

/// The operations of `Equations`, which documents them.
template <Space S>
class AnyEquations {
 public:
  virtual ~AnyEquations() = default;
  virtual std::unique_ptr<AnyEquations> clone() const = 0;
  virtual void use_parameters(View<double> p) = 0;
  virtual bool has_on_event() const = 0;

  virtual void defect(double t, const double* y, const double* z, double gamma, double* out) = 0;
  virtual void stiff_defect(double t, const double* y, const double* z, double gamma, double* out) = 0;
  virtual void rhs(double t, const double* y, double* out) = 0;
  virtual void mass(double t, const double* y, const double* yp, const double* v, double* out) = 0;
  virtual void time_derivative(double t, double nearby, const double* y, const double* yp, double* out) = 0;
  virtual void events(double t, double dt, const double* y, const double* v, double delta, double* g,
                      double* slope) = 0;
  virtual void directions(std::int8_t* out) const = 0;
  virtual void weigh_by_index(double h, double* weight) const = 0;
  virtual void outputs(double t, const double* y, double* out) = 0;
  virtual void initial(double* y) = 0;
  virtual Action on_event(int k, double t, double* y) = 0;
  virtual void on_jump(int k, double t, double* y) = 0;

  /// These two are of `TangentEquations`.
  virtual void align_with_event(int k, double t, double* y, const double* yp, double reach) = 0;
  virtual void align_with_time(double* y, const double* yp) = 0;
};

template <Space S, class M, class Typed = Equations<double, S, M, View<double>>>
class EquationsOf final : public AnyEquations<S> {
 public:
  EquationsOf(const S& space, const M& model, View<double> p) : typed_(space, model, p) {}

  std::unique_ptr<AnyEquations<S>> clone() const override { return std::make_unique<EquationsOf>(*this); }
  void use_parameters(View<double> p) override { typed_.use_parameters(p); }
  bool has_on_event() const override { return typed_.has_on_event(); }

  void defect(double t, const double* y, const double* z, double gamma, double* out) override {
    typed_.defect(t, y, z, gamma, out);
  }
  void stiff_defect(double t, const double* y, const double* z, double gamma, double* out) override {
    typed_.stiff_defect(t, y, z, gamma, out);
  }
  void rhs(double t, const double* y, double* out) override { typed_.rhs(t, y, out); }
  void mass(double t, const double* y, const double* yp, const double* v, double* out) override {
    typed_.mass(t, y, yp, v, out);
  }
  void time_derivative(double t, double nearby, const double* y, const double* yp, double* out) override {
    typed_.time_derivative(t, nearby, y, yp, out);
  }
  void events(double t, double dt, const double* y, const double* v, double delta, double* g,
              double* slope) override {
    typed_.events(t, dt, y, v, delta, g, slope);
  }
  void directions(std::int8_t* out) const override { typed_.directions(out); }
  void weigh_by_index(double h, double* weight) const override { typed_.weigh_by_index(h, weight); }
  void outputs(double t, const double* y, double* out) override { typed_.outputs(t, y, out); }
  void initial(double* y) override { typed_.initial(y); }
  Action on_event(int k, double t, double* y) override { return typed_.on_event(k, t, y); }
  void on_jump(int k, double t, double* y) override { typed_.on_jump(k, t, y); }

  void align_with_event([[maybe_unused]] int k, [[maybe_unused]] double t, [[maybe_unused]] double* y,
                        [[maybe_unused]] const double* yp, [[maybe_unused]] double reach) override {
    if constexpr (MayHaveTangents<Typed>) typed_.align_with_event(k, t, y, yp, reach);
  }
  void align_with_time([[maybe_unused]] double* y, [[maybe_unused]] const double* yp) override {
    if constexpr (MayHaveTangents<Typed>) typed_.align_with_time(y, yp);
  }

 private:
  Typed typed_;
};

/// Gives an ErasedNewton the face of a NewtonSystem.
template <Space S>
struct ErasedNewtonSystem {
  Cloned<ErasedNewton<S>> any;

  template <class M, class P>
  void linearize(const M& /*model*/, const P& p, const Point<double>& at, Stats& stats) {
    any->linearize(p.data(), at, stats);
  }
  bool factor(double gamma, Stats& stats) { return any->factor(gamma, stats); }
  bool solve(double* b, const Accuracy<double>& accuracy, Stats& stats) {
    return any->solve(b, accuracy, stats);
  }
  bool solve_two(double* first, double* second) { return any->solve_two(first, second); }
  double solution_norm() const { return any->solution_norm(); }
  Reuse reuse() const { return any->reuse(); }
};

/// The engine of `job.method`. `newton` is null for an explicit one. Compiled for the host and for CUDA.
template <Space S>
std::unique_ptr<Engine> make_erased_engine(const S& space, Job&& job, const double* y0,
                                           std::unique_ptr<AnyEquations<S>> equations,
                                           std::unique_ptr<ErasedNewton<S>> newton);

}  // namespace taut::detail
