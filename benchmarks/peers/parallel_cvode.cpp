// Each rank sweeps its strip in nested loops, with exact products that exchange only the direction.
#include <peers/derivatives.hpp>
#include <peers/handles.hpp>
#include <peers/parallel_cvode.hpp>

#include <cvode/cvode.h>
#include <nvector/nvector_parallel.h>

namespace peers {
namespace {

using taut::problems::Brusselator2d;

class Strip {
 public:
  Strip(MPI_Comm comm, int points, int size, double diffusion)
      : comm_(comm),
        width_(2 * points),
        size_(size),
        spread_(diffusion * points * points),
        halo_(2 * width_) {
    int rank = 0;
    int ranks = 0;
    check(MPI_Comm_rank(comm, &rank));
    check(MPI_Comm_size(comm, &ranks));
    below_ = (rank + ranks - 1) % ranks;
    above_ = (rank + 1) % ranks;
  }

  int rhs(const double* y, double* out) {
    return sweep(y, out,
                 [y](int i, int species) { return Brusselator2d::reaction(species, y[i], y[i + 1]); });
  }

  int product(const double* y, const double* v, double* out) {
    return sweep(v, out, [y, v](int i, int species) {
      return Brusselator2d::reaction(species, Dual(y[i], v[i]), Dual(y[i + 1], v[i + 1])).slope;
    });
  }

  void invert_blocks(const double* y, double gamma) {
    blocks_.resize(2 * static_cast<std::size_t>(size_));
    for (int i = 0; i < size_; i += 2) {
      double* block = &blocks_[2 * i];
      for (int k = 0; k < 2; ++k) {
        block[2 * k] = Brusselator2d::reaction(k, Dual(y[i], 1), Dual(y[i + 1])).slope;
        block[2 * k + 1] = Brusselator2d::reaction(k, Dual(y[i]), Dual(y[i + 1], 1)).slope;
        block[3 * k] -= 4 * spread_;
      }
      invert_pair(block, 1, -gamma);
    }
  }

  void apply_blocks(const double* in, double* out) const {
    for (int i = 0; i < size_; i += 2) apply_pair(&blocks_[2 * i], in + i, out + i);
  }

 private:
  /// out = `reaction` + the diffusion of c. Returns a callback's status.
  template <class Reaction>
  __attribute__((flatten)) int sweep(const double* c, double* __restrict out, Reaction reaction) {
    const int width = width_;
    const double spread = spread_;
    if (!shift(c + size_ - width, above_, halo_.data(), below_) || !shift(c, below_, &halo_[width], above_))
      return -1;
    for (int start = 0; start < size_; start += width) {
      const double* line = c + start;
      const double* south = start > 0 ? line - width : halo_.data();
      const double* north = start < size_ - width ? line + width : &halo_[width];
      const auto visit = [&](int x, int west, int east) {
        TAUT_UNROLL
        for (int k = 0; k < 2; ++k) {
          const double around = line[west + k] + line[east + k] + south[x + k] + north[x + k];
          out[start + x + k] = reaction(start + x, k) + spread * (around - 4 * line[x + k]);
        }
      };
      // With the edges peeled off, the inner loop has no branch and is vectorized.
      visit(0, width - 2, 2);
      for (int x = 2; x < width - 2; x += 2) visit(x, x - 2, x + 2);
      visit(width - 2, width - 4, 0);
    }
    return 0;
  }

  bool shift(const double* line, int to, double* halo, int from) const {
    return MPI_Sendrecv(line, width_, MPI_DOUBLE, to, 0, halo, width_, MPI_DOUBLE, from, 0, comm_,
                        MPI_STATUS_IGNORE) == MPI_SUCCESS;
  }

  MPI_Comm comm_;
  int width_;
  int size_;
  double spread_;
  int below_ = 0;
  int above_ = 0;
  std::vector<double> halo_;
  std::vector<double> blocks_;
};

Strip& self(void* user) { return *static_cast<Strip*>(user); }
double* data(N_Vector vector) { return NV_DATA_P(vector); }

int rhs(double /*t*/, N_Vector y, N_Vector dy, void* user) { return self(user).rhs(data(y), data(dy)); }

int product(N_Vector v, N_Vector out, double /*t*/, N_Vector y, N_Vector /*f*/, void* user,
            N_Vector /*work*/) {
  return self(user).product(data(y), data(v), data(out));
}

int prepare(double /*t*/, N_Vector y, N_Vector /*f*/, int /*may_reuse*/, int* renewed, double gamma,
            void* user) {
  self(user).invert_blocks(data(y), gamma);
  *renewed = SUNTRUE;
  return 0;
}

int precondition(double /*t*/, N_Vector /*y*/, N_Vector /*f*/, N_Vector r, N_Vector z, double /*gamma*/,
                 double /*tolerance*/, int /*side*/, void* user) {
  self(user).apply_blocks(data(r), data(z));
  return 0;
}

}  // namespace

Trajectory parallel_grid(MPI_Comm comm, int points, const Task& task, const Setup& setup) {
  const auto size = static_cast<int>(task.y0.size());
  Strip strip(comm, points, size, task.p.at(0));
  const auto y = own(N_VNew_Parallel(comm, size, 2 * points * points, context()));
  check(N_VEnableFusedOps_Parallel(y.get(), SUNTRUE));
  std::ranges::copy(task.y0, data(y.get()));
  const auto linear = krylov(setup, y.get());
  const std::unique_ptr<void, void (*)(void*)> owner(CVodeCreate(CV_BDF, context()),
                                                     [](void* made) { CVodeFree(&made); });
  void* memory = owner.get();
  check(CVodeInit(memory, rhs, task.t0, y.get()));
  check(CVodeSetUserData(memory, &strip));
  check(CVodeSStolerances(memory, task.rtol, task.atol.at(0)));
  check(CVodeSetMaxNumSteps(memory, 1'000'000));
  check(CVodeSetMaxErrTestFails(memory, 30));
  check(CVodeSetMaxConvFails(memory, 30));
  check(CVodeSetLinearSolver(memory, linear.get(), nullptr));
  check(CVodeSetJacTimes(memory, nullptr, product));
  if (setup.block_jacobi) check(CVodeSetPreconditioner(memory, prepare, precondition));

  double reached = 0;
  if (CVode(memory, task.save_at.back(), y.get(), &reached, CV_NORMAL) < 0) return {};
  long steps = 0;
  long iterations = 0;
  check(CVodeGetNumSteps(memory, &steps));
  check(CVodeGetNumLinIters(memory, &iterations));
  return {.size = task.y0.size(),
          .t = {reached},
          .values = {data(y.get()), data(y.get()) + size},
          .steps = steps,
          .linear_iterations = iterations};
}

}  // namespace peers
