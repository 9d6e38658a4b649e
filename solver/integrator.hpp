#pragma once

#include <taut/solver/run/make_engine.hpp>
#include <taut/solver/solution.hpp>

#include <memory>
#include <vector>

namespace taut {

/// A solve that the caller advances. A copy is independent, and goes on from the same point.
///
/// Whatever advances it throws a SolveError if it cannot go on.
class Integrator {
 public:
  template <class M, MethodChoice Choice, Device D = Cpu>
  Integrator(const Problem<M>& problem, Choice method, const Options& options = {}, D device = {})
      : Integrator(
            detail::make_engine(problem.model, {detail::start_of(problem), options, true}, method, device),
            options) {}

  template <class M, Device D = Cpu>
  explicit Integrator(const Problem<M>& problem, const Options& options = {}, D device = {})
      : Integrator(problem, AutomaticMethod{}, options, device) {}

  Integrator(const Integrator& other);
  Integrator(Integrator&& other) noexcept;
  Integrator& operator=(Integrator other) noexcept;
  ~Integrator();

  /// Takes one step. False once there is none to take: see `status`.
  bool step();
  /// Steps until one ends exactly on `time`. False if the solve ended before it.
  bool advance_to(double time);

  Status status() const;
  double t() const;
  std::vector<double> y() const;
  std::vector<double> p() const;
  /// The state at a time within the last step.
  std::vector<double> interpolate(double time) const;

  /// Each of these restarts the method from the present time, also after an event has stopped it.
  void set_y(const std::vector<double>& state);
  void set_p(const std::vector<double>& parameters);
  void resume();

  const Stats& stats() const;
  /// The events so far, and the rows for any times in `save_at`.
  const Solution& solution() const { return solution_; }

 private:
  Integrator(std::unique_ptr<detail::Engine> engine, Options options);
  void advance(long long steps);
  std::vector<double> fetch(const double* values, int count) const;

  std::unique_ptr<detail::Engine> engine_;
  std::shared_ptr<const Options> options_;
  Solution solution_;
};

}  // namespace taut
