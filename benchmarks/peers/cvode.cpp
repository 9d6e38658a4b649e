#include <peers/host_solver.hpp>

#include <cvode/cvode.h>

namespace peers {
namespace {

class Cvode final : public HostSolver {
 public:
  Cvode(const Equations& equations, const Setup& setup) : HostSolver(equations, setup) {
    check(CVodeInit(memory(), rhs, 0, y_.get()));
    check(CVodeSetUserData(memory(), this));
    check(CVodeSetMaxNumSteps(memory(), 1'000'000));
    check(CVodeSetMaxErrTestFails(memory(), 30));
    check(CVodeSetMaxConvFails(memory(), 30));
    check(CVodeSetLinearSolver(memory(), linear_.get(), matrix_.get()));
    check(matrix_ ? CVodeSetJacFn(memory(), jacobian) : CVodeSetJacTimes(memory(), nullptr, product));
    if (setup.block_jacobi) check(CVodeSetPreconditioner(memory(), prepare, precondition));
    if (equations.events > 0) check(CVodeRootInit(memory(), equations.events, event));
#if SUNDIALS_VERSION_MAJOR < 7
    check(CVodeSetErrFile(memory(), nullptr));
#endif
  }

 private:
  void* memory() const override { return memory_.get(); }
  static Cvode& self(void* user) { return *static_cast<Cvode*>(user); }

  bool start(const Task& task) override {
    check(CVodeReInit(memory(), task.t0, y_.get()));
    check(CVodeSetInitStep(memory(), task.first_step));
    check(task.atol.size() > 1 ? CVodeSVtolerances(memory(), task.rtol, atol_.get())
                               : CVodeSStolerances(memory(), task.rtol, task.atol[0]));
    return true;
  }

  void stop_at(double t) override { check(CVodeSetStopTime(memory(), t)); }

  Outcome advance(double t, double& reached, int* roots) override {
    const int status = CVode(memory(), t, y_.get(), &reached, CV_NORMAL);
    if (status < 0) return Outcome::failed;
    if (status != CV_ROOT_RETURN) return status == CV_TSTOP_RETURN ? Outcome::stopped : Outcome::reached;
    check(CVodeGetRootInfo(memory(), roots));
    return Outcome::root;
  }

  void count_work(Trajectory& trajectory) const override {
    long count = 0;
    check(CVodeGetNumSteps(memory(), &count));
    trajectory.steps = count;
    check(CVodeGetNumLinIters(memory(), &count));
    trajectory.linear_iterations = count;
    check(CVodeGetCurrentStep(memory(), &trajectory.next_step));
  }

  static int rhs(double t, N_Vector y, N_Vector dy, void* user) {
    return self(user).evaluate(t, y, nullptr, dy);
  }

  static int event(double t, N_Vector y, double* g, void* user) {
    self(user).equations_.event(self(user).point(t, y), g);
    return 0;
  }

  static int jacobian(double t, N_Vector y, N_Vector /*f*/, SUNMatrix matrix, void* user, N_Vector /*work*/,
                      N_Vector /*work*/, N_Vector /*work*/) {
    self(user).fill(self(user).point(t, y), matrix);
    return 0;
  }

  static int product(N_Vector v, N_Vector out, double t, N_Vector y, N_Vector /*f*/, void* user,
                     N_Vector /*work*/) {
    self(user).equations_.product(self(user).point(t, y), data(v), data(out));
    return 0;
  }

  static int prepare(double t, N_Vector y, N_Vector /*f*/, int /*may_reuse*/, int* renewed, double gamma,
                     void* user) {
    self(user).invert_blocks(self(user).point(t, y), 1, -gamma);
    *renewed = SUNTRUE;
    return 0;
  }

  static int precondition(double /*t*/, N_Vector /*y*/, N_Vector /*f*/, N_Vector r, N_Vector z,
                          double /*gamma*/, double /*tolerance*/, int /*side*/, void* user) {
    self(user).apply_blocks(r, z);
    return 0;
  }

  std::unique_ptr<void, void (*)(void*)> memory_{CVodeCreate(CV_BDF, context()),
                                                 [](void* made) { CVodeFree(&made); }};
};

}  // namespace

std::unique_ptr<Sundials> cvode(const Equations& equations, const Setup& setup) {
  return std::make_unique<Cvode>(equations, setup);
}

}  // namespace peers
