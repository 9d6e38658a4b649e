// A thread takes a member, or one row of a member that is written by rows.
#include <peers/cuda_cvode.hpp>
#include <peers/cuda_driver.cuh>
#include <peers/derivatives.hpp>

#include <sunlinsol/sunlinsol_cusolversp_batchqr.h>
#include <sunmatrix/sunmatrix_cusparse.h>

namespace peers {
namespace {

template <class M>
struct Members {
  static constexpr int n = M::size;
  static constexpr int threads_each = ByRows<M> ? n : 1;
  M model;
  int parameters;
  const double* p;
  double t;
  const double* y;

  __device__ Numbers p_of(int m) const { return {p + static_cast<std::size_t>(m) * parameters, parameters}; }
};

template <class M>
struct Rates : Members<M> {
  double* out;
  __device__ void operator()(int k) const {
    constexpr int n = M::size;
    if constexpr (ByRows<M>) {
      out[k] = this->model.row(k % n, this->t, Numbers(this->y + k / n * n, n), this->p_of(k / n));
    } else {
      double dy[n];
      this->model.rhs(this->t, Numbers(this->y + k * n, n), this->p_of(k), taut::View<double>(dy, n));
      for (int i = 0; i < n; ++i) out[k * n + i] = dy[i];
    }
  }
};

struct Store {
  int n;
  const int* slots;  // where entry (i, j) lies among a block's values
  double* block;
  TAUT_HD void operator()(int i, int j, double value) const { block[slots[i * n + j]] = value; }
};

template <class M>
struct Jacobians : Members<M> {
  int block_entries;
  const int* slots;
  double* values;
  __device__ void operator()(int k) const {
    constexpr int n = M::size;
    const int m = k / this->threads_each;
    const Store store{n, slots, values + static_cast<std::size_t>(m) * block_entries};
    const double* state = this->y + m * n;
    if constexpr (ByRows<M>) {
      for (int i = 0; i < n; ++i)
        store(i, k % n, partial(this->model, i, k % n, this->t, state, this->p_of(m)));
    } else {
      for_each_partial(this->model, this->t, state, this->p_of(m), store);
    }
  }
};

struct Mark {
  int n;
  int* present;
  TAUT_HD void operator()(int i, int j, double /*value*/) const { present[i * n + j] = 1; }
};

/// One member's pattern, with the diagonal.
template <class M>
Pattern block_pattern(const M& model, const Task& task, int parameters) {
  constexpr int n = M::size;
  std::vector<int> present(n * n);
  for_each_partial(model, task.t0, task.y0.data(), Numbers(task.p.data(), parameters),
                   Mark{n, present.data()});
  Pattern pattern;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      if (i == j || present[i * n + j] != 0) pattern.columns.push_back(j);
    }
    pattern.starts.push_back(static_cast<int>(pattern.columns.size()));
  }
  return pattern;
}

std::vector<int> slots_of(const Pattern& pattern, int n) {
  std::vector<int> slots(n * n);
  for (int i = 0; i < n; ++i) {
    for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) slots[i * n + pattern.columns[k]] = k;
  }
  return slots;
}

template <class M>
struct User {
  M model;
  int members;
  int parameters;
  Deadline deadline;
  taut::DeviceArray<double> p;
  taut::DeviceArray<int> slots;

  int threads() const { return members * Members<M>::threads_each; }
  Members<M> at(double t, N_Vector y) const { return {model, parameters, p.data(), t, on_device(y)}; }

  static int rhs(double t, N_Vector y, N_Vector dy, void* data) {
    const User& user = *static_cast<User*>(data);
    return user.deadline.passed() ? -1 : launch(user.threads(), Rates<M>{user.at(t, y), on_device(dy)});
  }

  static int jacobian(double t, N_Vector y, N_Vector /*f*/, SUNMatrix matrix, void* data, N_Vector /*work*/,
                      N_Vector /*work*/, N_Vector /*work*/) {
    const User& user = *static_cast<User*>(data);
    return launch(user.threads(), Jacobians<M>{user.at(t, y), SUNMatrix_cuSparse_BlockNNZ(matrix),
                                               user.slots.data(), SUNMatrix_cuSparse_Data(matrix)});
  }
};

/// Made once, like the CUDA context, so that only the first call pays for them.
struct Libraries {
  cusparseHandle_t sparse = nullptr;
  cusolverSpHandle_t solver = nullptr;

  static const Libraries& get() {
    static const Libraries libraries = [] {
      Libraries made;
      check(cusparseCreate(&made.sparse));
      check(cusolverSpCreate(&made.solver));
      return made;
    }();
    return libraries;
  }
};

}  // namespace

template <class M>
Trajectory cuda_ensemble(const M& model, const Task& task, std::size_t members) {
  constexpr int n = M::size;
  const int count = static_cast<int>(members);
  const int parameters = static_cast<int>(task.p.size() / members);
  Pattern pattern = block_pattern(model, task, parameters);
  User<M> user{
      model, count, parameters, Deadline(task.time_limit), uploaded(task.p), uploaded(slots_of(pattern, n))};
  std::vector<double> y0;
  y0.reserve(members * n);
  for (int m = 0; m < count; ++m) y0.insert(y0.end(), task.y0.begin(), task.y0.end());

  const CudaCvode cvode(y0, task, Setup{}, User<M>::rhs, &user);
  const Libraries& libraries = Libraries::get();
  const auto matrix =
      own(SUNMatrix_cuSparse_NewBlockCSR(count, n, n, pattern.starts.back(), libraries.sparse, context()));
  check(SUNMatrix_cuSparse_SetFixedPattern(matrix.get(), SUNTRUE));
  check(
      SUNMatrix_cuSparse_CopyToDevice(matrix.get(), nullptr, pattern.starts.data(), pattern.columns.data()));
  check(cudaDeviceSynchronize());
  const auto linear = own(SUNLinSol_cuSolverSp_batchQR(cvode.y(), matrix.get(), libraries.solver, context()));
  check(CVodeSetLinearSolver(cvode.memory(), linear.get(), matrix.get()));
  check(CVodeSetJacFn(cvode.memory(), User<M>::jacobian));
  return cvode.finish(task.save_at.back());
}

template Trajectory cuda_ensemble(const taut::problems::Robertson&, const Task&, std::size_t);
template Trajectory cuda_ensemble(const taut::problems::Pollu&, const Task&, std::size_t);
template Trajectory cuda_ensemble(const taut::problems::Coagulation<64>&, const Task&, std::size_t);
template Trajectory cuda_ensemble(const taut::problems::Coagulation<128>&, const Task&, std::size_t);

}  // namespace peers
