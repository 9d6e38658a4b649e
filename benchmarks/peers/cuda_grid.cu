// A thread takes one point of the grid, with both its species.
#include <peers/cuda_cvode.hpp>
#include <peers/cuda_driver.cuh>
#include <peers/derivatives.hpp>

namespace peers {
namespace {

using taut::problems::Brusselator2d;
using taut::problems::Site;

struct State {
  Brusselator2d model;
  double diffusion;
  const double* y;
};

__device__ Site second(Site first) { return {first.index + 1, 1, first.x, first.y}; }

struct Rates : State {
  double2* out;
  __device__ void operator()(int point) const {
    const Site s = model.site(2 * point);
    const Numbers c(y, model.size);
    const Numbers p(&diffusion, 1);
    out[point] = {model.rate(s, 0.0, c, p), model.rate(second(s), 0.0, c, p)};
  }
};

struct Products : State {
  const double* v;
  double2* out;
  __device__ void operator()(int point) const {
    const Site s = model.site(2 * point);
    const Numbers p(&diffusion, 1);
    out[point] = {directional(model, s, 0, y, v, p), directional(model, second(s), 0, y, v, p)};
  }
};

struct InvertBlocks : State {
  double gamma;
  double* blocks;
  __device__ void operator()(int point) const {
    double* block = blocks + 4 * point;
    for (int k = 0; k < 4; ++k) {
      block[k] = partial(model, 2 * point + k / 2, 2 * point + k % 2, 0, y, Numbers(&diffusion, 1));
    }
    invert_pair(block, 1, -gamma);
  }
};

struct ApplyBlocks {
  const double* blocks;
  const double* in;
  double* out;
  __device__ void operator()(int point) const {
    apply_pair(blocks + 4 * point, in + 2 * point, out + 2 * point);
  }
};

struct User {
  Brusselator2d model;
  double diffusion;
  Deadline deadline;
  taut::DeviceArray<double> blocks;

  int points() const { return model.size / 2; }
  State at(N_Vector y) const { return {model, diffusion, on_device(y)}; }
};

User& self(void* user) { return *static_cast<User*>(user); }
double2* pairs(N_Vector vector) { return reinterpret_cast<double2*>(on_device(vector)); }

int rhs(double /*t*/, N_Vector y, N_Vector dy, void* user) {
  if (self(user).deadline.passed()) return -1;
  return launch(self(user).points(), Rates{self(user).at(y), pairs(dy)});
}

int product(N_Vector v, N_Vector out, double /*t*/, N_Vector y, N_Vector /*f*/, void* user,
            N_Vector /*work*/) {
  return launch(self(user).points(), Products{self(user).at(y), on_device(v), pairs(out)});
}

int prepare(double /*t*/, N_Vector y, N_Vector /*f*/, int /*may_reuse*/, int* renewed, double gamma,
            void* user) {
  *renewed = SUNTRUE;
  return launch(self(user).points(), InvertBlocks{self(user).at(y), gamma, self(user).blocks.data()});
}

int precondition(double /*t*/, N_Vector /*y*/, N_Vector /*f*/, N_Vector r, N_Vector z, double /*gamma*/,
                 double /*tolerance*/, int /*side*/, void* user) {
  return launch(self(user).points(), ApplyBlocks{self(user).blocks.data(), on_device(r), on_device(z)});
}

}  // namespace

Trajectory cuda_grid(const Brusselator2d& model, const Task& task, const Setup& setup) {
  User user{model, task.p[0], Deadline(task.time_limit), {}};
  const CudaCvode cvode(task.y0, task, setup, rhs, &user);
  const auto linear = krylov(setup, cvode.y());
  check(CVodeSetLinearSolver(cvode.memory(), linear.get(), nullptr));
  check(CVodeSetJacTimes(cvode.memory(), nullptr, product));
  if (setup.block_jacobi) {
    user.blocks = taut::DeviceArray<double>(2 * task.y0.size());
    check(cudaDeviceSynchronize());
    check(CVodeSetPreconditioner(cvode.memory(), prepare, precondition));
  }
  return cvode.finish(task.save_at.back());
}

}  // namespace peers
