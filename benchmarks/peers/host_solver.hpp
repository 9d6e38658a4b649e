// What the wrappers of CVODE and IDA share: vectors, the linear solver, and the loop over output times.
#pragma once

#include <peers/handles.hpp>

namespace peers {

class HostSolver : public Sundials {
 public:
  Trajectory solve(const Task& task) final;

 protected:
  enum class Outcome { reached, stopped, root, failed };

  HostSolver(const Equations& equations, const Setup& setup);

  /// Begins anew from `y_`. False if no consistent start was found.
  virtual bool start(const Task& task) = 0;
  virtual void stop_at(double t) = 0;
  /// Leaves in `y_` the state at `reached`.
  virtual Outcome advance(double t, double& reached, int* roots) = 0;
  virtual void count_work(Trajectory& trajectory) const = 0;

  static double* data(N_Vector vector);
  Equations::Point point(double t, N_Vector y, double cj = 0) const { return {t, data(y), p_, cj}; }
  int evaluate(double t, N_Vector y, const double* yp, N_Vector out) const;
  void fill(const Equations::Point& at, SUNMatrix matrix);
  /// Inverts the diagonal blocks of `identity` I + `scale` times the matrix.
  void invert_blocks(const Equations::Point& at, double identity, double scale);
  void apply_blocks(N_Vector r, N_Vector z) const;

  const Equations& equations_;
  Owned<N_Vector> y_;
  Owned<N_Vector> atol_;
  Owned<SUNMatrix> matrix_;
  Owned<SUNLinearSolver> linear_;

 private:
  const double* p_ = nullptr;
  Deadline deadline_;
  Pattern blocks_;
  std::vector<double> values_;
};

std::unique_ptr<Sundials> cvode(const Equations& equations, const Setup& setup);
std::unique_ptr<Sundials> ida(const Equations& equations, const Setup& setup);

}  // namespace peers
