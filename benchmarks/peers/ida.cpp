#include <peers/host_solver.hpp>

#include <ida/ida.h>

#include <algorithm>

namespace peers {
namespace {

class Ida final : public HostSolver {
 public:
  Ida(const Equations& equations, const Setup& setup) : HostSolver(equations, setup) {
    N_VConst(0, slope_.get());
    check(IDAInit(memory(), residual, 0, y_.get(), slope_.get()));
    check(IDASetUserData(memory(), this));
    check(IDASetMaxNumSteps(memory(), 1'000'000));
    check(IDASetMaxErrTestFails(memory(), 30));
    check(IDASetMaxConvFails(memory(), 30));
    check(IDASetLinearSolver(memory(), linear_.get(), matrix_.get()));
    check(matrix_ ? IDASetJacFn(memory(), jacobian) : IDASetJacTimes(memory(), nullptr, product));
    if (setup.block_jacobi) check(IDASetPreconditioner(memory(), prepare, precondition));
    if (equations.events > 0) check(IDARootInit(memory(), equations.events, event));
#if SUNDIALS_VERSION_MAJOR < 7
    check(IDASetErrFile(memory(), nullptr));
#endif
  }

 private:
  void* memory() const override { return memory_.get(); }
  static Ida& self(void* user) { return *static_cast<Ida*>(user); }

  bool start(const Task& task) override {
    std::ranges::copy(task.slope0, data(slope_.get()));
    if (task.slope0.empty()) guess_slope(task.t0);
    check(IDAReInit(memory(), task.t0, y_.get(), slope_.get()));
    check(task.atol.size() > 1 ? IDASVtolerances(memory(), task.rtol, atol_.get())
                               : IDASStolerances(memory(), task.rtol, task.atol[0]));
    if (!task.slope0.empty()) return true;
    // IDA asks for a time that gives it the scale of its first step.
    const double soon = task.t0 + 1e-4 * (task.save_at.back() - task.t0);
    return IDACalcIC(memory(), IDA_YA_YDP_INIT, soon) == 0 &&
           IDAGetConsistentIC(memory(), y_.get(), slope_.get()) == 0;
  }

  /// Marks the differential components, and gives them y' = f.
  void guess_slope(double t) {
    const auto marks = own(N_VClone(y_.get()));
    N_VConst(0, marks.get());
    equations_.evaluate(point(t, y_.get()), data(marks.get()), data(slope_.get()));
    std::ranges::copy(equations_.differential, data(marks.get()));
    check(IDASetId(memory(), marks.get()));
    N_VProd(marks.get(), slope_.get(), slope_.get());
    N_VScale(-1, slope_.get(), slope_.get());
  }

  void stop_at(double t) override { check(IDASetStopTime(memory(), t)); }

  Outcome advance(double t, double& reached, int* roots) override {
    const int status = IDASolve(memory(), t, &reached, y_.get(), slope_.get(), IDA_NORMAL);
    if (status < 0) return Outcome::failed;
    if (status != IDA_ROOT_RETURN) return status == IDA_TSTOP_RETURN ? Outcome::stopped : Outcome::reached;
    check(IDAGetRootInfo(memory(), roots));
    return Outcome::root;
  }

  void count_work(Trajectory& trajectory) const override {
    long count = 0;
    check(IDAGetNumSteps(memory(), &count));
    trajectory.steps = count;
    check(IDAGetNumLinIters(memory(), &count));
    trajectory.linear_iterations = count;
  }

  static int residual(double t, N_Vector y, N_Vector yp, N_Vector out, void* user) {
    return self(user).evaluate(t, y, data(yp), out);
  }

  static int event(double t, N_Vector y, N_Vector /*yp*/, double* g, void* user) {
    self(user).equations_.event(self(user).point(t, y), g);
    return 0;
  }

  static int jacobian(double t, double cj, N_Vector y, N_Vector /*yp*/, N_Vector /*r*/, SUNMatrix matrix,
                      void* user, N_Vector /*work*/, N_Vector /*work*/, N_Vector /*work*/) {
    self(user).fill(self(user).point(t, y, cj), matrix);
    return 0;
  }

  static int product(double t, N_Vector y, N_Vector /*yp*/, N_Vector /*r*/, N_Vector v, N_Vector out,
                     double cj, void* user, N_Vector /*work*/, N_Vector /*work*/) {
    self(user).equations_.product(self(user).point(t, y, cj), data(v), data(out));
    return 0;
  }

  static int prepare(double t, N_Vector y, N_Vector /*yp*/, N_Vector /*r*/, double cj, void* user) {
    self(user).invert_blocks(self(user).point(t, y, cj), 0, 1);
    return 0;
  }

  static int precondition(double /*t*/, N_Vector /*y*/, N_Vector /*yp*/, N_Vector /*residual*/, N_Vector r,
                          N_Vector z, double /*cj*/, double /*tolerance*/, void* user) {
    self(user).apply_blocks(r, z);
    return 0;
  }

  Owned<N_Vector> slope_ = own(N_VClone(y_.get()));
  std::unique_ptr<void, void (*)(void*)> memory_{IDACreate(context()), [](void* made) { IDAFree(&made); }};
};

}  // namespace

std::unique_ptr<Sundials> ida(const Equations& equations, const Setup& setup) {
  return std::make_unique<Ida>(equations, setup);
}

}  // namespace peers
