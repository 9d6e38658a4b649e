#include <peers/cvodes.hpp>
#include <peers/handles.hpp>

#include <cvodes/cvodes.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

namespace peers {
namespace {

constexpr long max_steps = 1'000'000;

Owned<N_Vector> vector_of(const std::vector<double>& values) {
  auto vector = own(N_VNew_Serial(static_cast<sunindextype>(values.size()), context()));
  check(N_VEnableFusedOps_Serial(vector.get(), SUNTRUE));
  std::ranges::copy(values, NV_DATA_S(vector.get()));
  return vector;
}

void append(std::vector<double>& values, N_Vector vector) {
  values.insert(values.end(), NV_DATA_S(vector), NV_DATA_S(vector) + NV_LENGTH_S(vector));
}

/// A state with its dense linear solver.
struct Dense {
  Owned<N_Vector> y;
  Owned<SUNMatrix> matrix = own(SUNDenseMatrix(NV_LENGTH_S(y.get()), NV_LENGTH_S(y.get()), context()));
  Owned<SUNLinearSolver> solver = own(SUNLinSol_Dense(y.get(), matrix.get(), context()));
};

class Cvodes {
 public:
  Cvodes(const Parametric& model, const Task& task)
      : model_(model), task_(task), forward_{vector_of(task.y0)} {
    check(CVodeInit(memory(), rhs, task.t0, forward_.y.get()));
    check(CVodeSetUserData(memory(), this));
    check(CVodeSetMaxNumSteps(memory(), max_steps));
    check(CVodeSetMaxErrTestFails(memory(), 30));
    check(CVodeSStolerances(memory(), task.rtol, task.atol[0]));
    check(CVodeSetLinearSolver(memory(), forward_.solver.get(), forward_.matrix.get()));
    check(CVodeSetJacFn(memory(), jacobian));
#if SUNDIALS_VERSION_MAJOR < 7
    check(CVodeSetErrFile(memory(), nullptr));
#endif
  }

  Trajectory sensitivities(Corrector corrector) {
    std::vector<Owned<N_Vector>> owned;
    std::vector<N_Vector> slopes;
    std::vector<double> atol;
    for (const double p : task_.p) {
      slopes.push_back(owned.emplace_back(vector_of(std::vector<double>(task_.y0.size()))).get());
      atol.push_back(task_.atol[0] / p);
    }
    check(CVodeSensInit(memory(), static_cast<int>(slopes.size()),
                        corrector == Corrector::staggered ? CV_STAGGERED : CV_SIMULTANEOUS, tangents,
                        slopes.data()));
    check(CVodeSensSStolerances(memory(), task_.rtol, atol.data()));
    check(CVodeSetSensErrCon(memory(), SUNTRUE));

    Trajectory result{.size = task_.y0.size() * (1 + slopes.size())};
    for (double t : task_.save_at) {
      if (CVode(memory(), t, forward_.y.get(), &t, CV_NORMAL) < 0) break;
      check(CVodeGetSens(memory(), &t, slopes.data()));
      result.t.push_back(t);
      append(result.values, forward_.y.get());
      for (N_Vector slope : slopes) append(result.values, slope);
    }
    result.steps = steps();
    return result;
  }

  Trajectory adjoint(int component, Interpolation interpolation, long held_steps) {
    component_ = component;
    const auto integral = vector_of({0});
    check(CVodeQuadInit(memory(), integrand, integral.get()));
    check(CVodeAdjInit(memory(), held_steps,
                       interpolation == Interpolation::hermite ? CV_HERMITE : CV_POLYNOMIAL));
    double t = task_.save_at.back();
    int checkpoints = 0;
    if (CVodeF(memory(), t, forward_.y.get(), &t, CV_NORMAL, &checkpoints) < 0) return {};
    check(CVodeGetQuad(memory(), &t, integral.get()));
    Trajectory result{.size = 1 + task_.p.size() + task_.y0.size(), .t = {t}, .steps = steps()};

    const Dense backward{vector_of(std::vector<double>(task_.y0.size()))};
    const auto gradient = vector_of(std::vector<double>(task_.p.size()));
    std::vector<double> atol;
    for (const double p : task_.p) atol.push_back(task_.rtol / p);
    int which = 0;
    check(CVodeCreateB(memory(), CV_BDF, &which));
    check(CVodeInitB(memory(), which, adjoint_rhs, t, backward.y.get()));
    check(CVodeSetUserDataB(memory(), which, this));
    check(CVodeSetMaxNumStepsB(memory(), which, max_steps));
    check(CVodeSStolerancesB(memory(), which, task_.rtol, task_.rtol));
    check(CVodeSetLinearSolverB(memory(), which, backward.solver.get(), backward.matrix.get()));
    check(CVodeSetJacFnB(memory(), which, adjoint_jacobian));
    check(CVodeQuadInitB(memory(), which, gradient_rhs, gradient.get()));
    check(CVodeQuadSVtolerancesB(memory(), which, task_.rtol, vector_of(atol).get()));
    check(CVodeSetQuadErrConB(memory(), which, SUNTRUE));
    if (CVodeB(memory(), task_.t0, CV_NORMAL) < 0) return {};
    check(CVodeGetB(memory(), which, &t, backward.y.get()));
    check(CVodeGetQuadB(memory(), which, &t, gradient.get()));

    for (N_Vector part : {integral.get(), gradient.get(), backward.y.get()}) append(result.values, part);
    return result;
  }

 private:
  void* memory() const { return memory_.get(); }

  long steps() const {
    long count = 0;
    check(CVodeGetNumSteps(memory(), &count));
    return count;
  }

  static Cvodes& self(void* user) { return *static_cast<Cvodes*>(user); }
  static const Parametric& model(void* user) { return self(user).model_; }
  static Equations::Point point(double t, N_Vector y, void* user) {
    return {t, NV_DATA_S(y), self(user).task_.p.data()};
  }

  static int rhs(double t, N_Vector y, N_Vector dy, void* user) {
    model(user).equations().evaluate(point(t, y, user), nullptr, NV_DATA_S(dy));
    return 0;
  }

  static int jacobian(double t, N_Vector y, N_Vector /*f*/, SUNMatrix matrix, void* user, N_Vector /*work*/,
                      N_Vector /*work*/, N_Vector /*work*/) {
    model(user).equations().dense(point(t, y, user), SM_DATA_D(matrix));
    return 0;
  }

  static int tangents(int count, double t, N_Vector y, N_Vector /*f*/, N_Vector* s, N_Vector* out, void* user,
                      N_Vector /*work*/, N_Vector /*work*/) {
    std::vector<double*>& arrays = self(user).arrays_;
    arrays.clear();
    for (N_Vector* vectors : {s, out}) {
      for (int k = 0; k < count; ++k) arrays.push_back(NV_DATA_S(vectors[k]));
    }
    model(user).tangents(point(t, y, user), arrays.data(), arrays.data() + count);
    return 0;
  }

  static int integrand(double /*t*/, N_Vector y, N_Vector q, void* user) {
    NV_Ith_S(q, 0) = NV_Ith_S(y, self(user).component_);
    return 0;
  }

  static int adjoint_rhs(double t, N_Vector y, N_Vector v, N_Vector out, void* user) {
    model(user).by_state(point(t, y, user), NV_DATA_S(v), NV_DATA_S(out));
    NV_Ith_S(out, self(user).component_) -= 1;
    return 0;
  }

  static int adjoint_jacobian(double t, N_Vector y, N_Vector /*v*/, N_Vector f, SUNMatrix matrix, void* user,
                              N_Vector work, N_Vector /*work*/, N_Vector /*work*/) {
    jacobian(t, y, f, matrix, user, work, work, work);
    for (sunindextype i = 0; i < NV_LENGTH_S(y); ++i) {
      for (sunindextype j = 0; j <= i; ++j) {
        const double below = SM_ELEMENT_D(matrix, i, j);
        SM_ELEMENT_D(matrix, i, j) = -SM_ELEMENT_D(matrix, j, i);
        SM_ELEMENT_D(matrix, j, i) = -below;
      }
    }
    return 0;
  }

  static int gradient_rhs(double t, N_Vector y, N_Vector v, N_Vector out, void* user) {
    model(user).by_parameters(point(t, y, user), NV_DATA_S(v), NV_DATA_S(out));
    return 0;
  }

  const Parametric& model_;
  const Task& task_;
  Dense forward_;
  int component_ = 0;
  std::vector<double*> arrays_;
  std::unique_ptr<void, void (*)(void*)> memory_{CVodeCreate(CV_BDF, context()),
                                                 [](void* made) { CVodeFree(&made); }};
};

}  // namespace

Trajectory cvodes_sensitivities(const Parametric& model, const Task& task, Corrector corrector) {
  return Cvodes(model, task).sensitivities(corrector);
}

std::vector<double> cvodes_by_rate(const Equations& equations, const RateTangent& tangent, const Task& task,
                                   const Setup& setup) {
  // The user data of this solver is taken.
  static thread_local std::pair<const RateTangent*, const double*> current;
  current = {&tangent, task.p.data()};
  const auto by_rate = [](int /*count*/, double t, N_Vector y, N_Vector /*f*/, N_Vector* s, N_Vector* out,
                          void* /*user*/, N_Vector /*work*/, N_Vector /*work*/) {
    (*current.first)({t, NV_DATA_S(y), current.second}, NV_DATA_S(s[0]), NV_DATA_S(out[0]));
    return 0;
  };
  const auto solver = sundials(equations, setup);
  const auto owned = vector_of(std::vector<double>(task.y0.size()));
  N_Vector slope = owned.get();
  double atol = task.atol[0] / task.p[0];
  check(CVodeSensInit(solver->memory(), 1, CV_SIMULTANEOUS, by_rate, &slope));
  check(CVodeSensSStolerances(solver->memory(), task.rtol, &atol));
  check(CVodeSetSensErrCon(solver->memory(), SUNTRUE));
  if (solver->solve(task).t != task.save_at) return {};
  double t = 0;
  check(CVodeGetSens(solver->memory(), &t, &slope));
  return {NV_DATA_S(slope), NV_DATA_S(slope) + NV_LENGTH_S(slope)};
}

Trajectory cvodes_adjoint(const Parametric& model, const Task& task, int component,
                          Interpolation interpolation, long long held_steps) {
  return Cvodes(model, task).adjoint(component, interpolation, held_steps);
}

}  // namespace peers
