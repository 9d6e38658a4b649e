// Van der Pol's oscillator and the roots of y0, with CVODE 6 or 7. with_taut.cpp does the same.
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <cstdio>
#include <cstdlib>

int rhs(double /*t*/, N_Vector state, N_Vector slope, void* data) {
  const double mu = *static_cast<double*>(data);
  const double* y = N_VGetArrayPointer(state);
  double* dy = N_VGetArrayPointer(slope);
  dy[0] = y[1];
  dy[1] = mu * (1 - y[0] * y[0]) * y[1] - y[0];
  return 0;
}

int jacobian(double /*t*/, N_Vector state, N_Vector /*f*/, SUNMatrix matrix, void* data, N_Vector /*work1*/,
             N_Vector /*work2*/, N_Vector /*work3*/) {
  const double mu = *static_cast<double*>(data);
  const double* y = N_VGetArrayPointer(state);
  SM_ELEMENT_D(matrix, 0, 1) = 1;
  SM_ELEMENT_D(matrix, 1, 0) = -2 * mu * y[0] * y[1] - 1;
  SM_ELEMENT_D(matrix, 1, 1) = mu * (1 - y[0] * y[0]);
  return 0;
}

int root(double /*t*/, N_Vector state, double* g, void* /*data*/) {
  g[0] = N_VGetArrayPointer(state)[0];
  return 0;
}

int check(int flag) {
  if (flag < 0) std::exit(1);
  return flag;
}

int main() {
  SUNContext context = nullptr;
#if SUNDIALS_VERSION_MAJOR >= 7
  check(SUNContext_Create(SUN_COMM_NULL, &context));
#else
  check(SUNContext_Create(nullptr, &context));
#endif
  N_Vector y = N_VNew_Serial(2, context);
  SUNMatrix matrix = SUNDenseMatrix(2, 2, context);
  void* cvode = CVodeCreate(CV_BDF, context);
  if (y == nullptr || matrix == nullptr || cvode == nullptr) return 1;
  SUNLinearSolver solver = SUNLinSol_Dense(y, matrix, context);
  NV_Ith_S(y, 0) = 2;
  NV_Ith_S(y, 1) = 0;
  double mu = 1000;

  check(CVodeInit(cvode, rhs, 0, y));
  check(CVodeSetUserData(cvode, &mu));
  check(CVodeSStolerances(cvode, 1e-8, 1e-10));
  check(CVodeSetLinearSolver(cvode, solver, matrix));
  check(CVodeSetJacFn(cvode, jacobian));
  check(CVodeRootInit(cvode, 1, root));
  check(CVodeSetMaxNumSteps(cvode, 100'000));

  double t = 0;
  while (check(CVode(cvode, 2000, y, &t, CV_NORMAL)) == CV_ROOT_RETURN) std::printf("root at t = %.1f\n", t);
  std::printf("y0 = %.4f at the end\n", NV_Ith_S(y, 0));

  CVodeFree(&cvode);
  check(SUNLinSolFree(solver));
  SUNMatDestroy(matrix);
  N_VDestroy(y);
  check(SUNContext_Free(&context));
}

// Output:
// root at t = 807.1
// root at t = 1614.3
// y0 = 1.7062 at the end
