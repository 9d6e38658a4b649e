#pragma once

#include <taut/solver/run/engine.hpp>
#include <taut/solver/solution.hpp>

#include <vector>

namespace taut::detail {

/// The processes that share a solve, each of which records its own components.
class Company {
 public:
  virtual ~Company() = default;
  virtual bool any(bool mine) = 0;
  virtual std::string explain(Engine& engine) = 0;
};

/// Stores what a driver reports as the options ask, within the memory that they allow.
class Recorder final : public Sink {
 public:
  Recorder(const Job& job, const Options& options, Solution& solution, Company* company = nullptr);

  bool row(double t, const double* y, const double* out) override;
  void event(double t, int index, int direction, const double* y) override;
  void jump(double t, int index, const double* y) override;

  /// Runs the engine to its end, reporting to `sink`, which is this recorder or hands on to it. Throws a
  /// SolveError if it fails.
  void follow(Engine& engine, Sink& sink);

  /// Keeps the interpolant of the engine's last step, and its present state.
  void keep_step(Engine& engine);
  void keep_end(Engine& engine);

  /// Copies the engine's status and work to the solution. False if it has failed.
  bool conclude(const Engine& engine);
  SolveError failure(Engine& engine, Solution partial) const;
  bool full() const { return full_; }
  /// Counts more stored numbers. False once they pass the limit.
  bool admit(std::size_t numbers);

 private:
  bool on_any_process(bool here) const { return company_ != nullptr ? company_->any(here) : here; }
  void append(Solution::Rows& rows, const double* values) const;
  void record(std::vector<Event>& list, double t, int index, int direction, const double* y);

  const Job& job_;
  const Options& options_;
  Solution& solution_;
  Company* company_;
  std::vector<double> shown_;  // a state that is observed but not kept
  std::size_t bytes_ = 0;
  std::size_t limit_;
  bool full_ = false;
};

Solution run(Engine& engine, const Options& options);

/// Why the engine has failed, where, and what to try.
std::string explain(Engine& engine);

}  // namespace taut::detail
