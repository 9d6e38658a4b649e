#include <peers/host_solver.hpp>

#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunlinsol/sunlinsol_klu.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace peers {

void Equations::event(const Point& /*at*/, double* /*g*/) const {
  throw std::logic_error("the model has no events");
}

void Equations::dense(const Point& /*at*/, double* /*matrix*/) const {
  throw std::logic_error("a grid has no dense matrix");
}

void Equations::entries(const Point& /*at*/, const Pattern& /*where*/, double* /*values*/) const {
  throw std::logic_error("only a grid has a sparse matrix");
}

void Equations::product(const Point& /*at*/, const double* /*v*/, double* /*out*/) const {
  throw std::logic_error("only a grid has products");
}

HostSolver::HostSolver(const Equations& equations, const Setup& setup)
    : equations_(equations), y_(own(N_VNew_Serial(equations.size, context()))) {
  const int n = equations.size;
  check(N_VEnableFusedOps_Serial(y_.get(), SUNTRUE));
  N_VConst(0, y_.get());
  if (setup.linear == Linear::dense) {
    matrix_ = own(SUNDenseMatrix(n, n, context()));
    linear_ = own(SUNLinSol_Dense(y_.get(), matrix_.get(), context()));
  } else if (setup.linear == Linear::band) {
    matrix_ = own(SUNBandMatrix(n, equations.half_bandwidth, equations.half_bandwidth, context()));
    linear_ = own(SUNLinSol_Band(y_.get(), matrix_.get(), context()));
    values_.resize(equations.pattern.columns.size());
  } else if (setup.linear == Linear::klu) {
    constexpr int amd = 0;  // Far less fill on a grid than the default, COLAMD.
    matrix_ = own(SUNSparseMatrix(n, n, equations.pattern.starts.back(), CSR_MAT, context()));
    linear_ = own(SUNLinSol_KLU(y_.get(), matrix_.get(), context()));
    check(SUNLinSol_KLUSetOrdering(linear_.get(), amd));
  } else {
    linear_ = krylov(setup, y_.get());
  }
  if (setup.block_jacobi) {
    for (int i = 0; i < n; ++i) {
      for (int k = 0; k < equations.species; ++k) blocks_.columns.push_back(i - i % equations.species + k);
      blocks_.starts.push_back((i + 1) * equations.species);
    }
    values_.resize(blocks_.columns.size());
  }
}

Trajectory HostSolver::solve(const Task& task) {
  p_ = task.p.data();
  deadline_ = Deadline(task.time_limit);
  std::ranges::copy(task.y0, data(y_.get()));
  if (task.atol.size() > 1) {
    if (!atol_) atol_ = own(N_VClone(y_.get()));
    std::ranges::copy(task.atol, data(atol_.get()));
  }
  Trajectory result{.size = task.y0.size()};
  if (!start(task)) return result;

  auto stop = task.stops.begin();
  if (stop != task.stops.end()) stop_at(*stop);
  std::vector<int> roots(static_cast<std::size_t>(equations_.events));
  double reached = task.t0;
  for (const double t : task.save_at) {
    while (reached != t) {
      const Outcome outcome = advance(t, reached, roots.data());
      if (outcome == Outcome::failed) return result;
      if (outcome == Outcome::stopped && ++stop != task.stops.end()) stop_at(*stop);
      for (int k = 0; outcome == Outcome::root && k < equations_.events; ++k) {
        if (roots[k] == 0) continue;
        result.events.push_back({reached, k});
        if (equations_.react(k, point(reached, y_.get()), data(y_.get())) &&
            !start({.t0 = reached, .rtol = task.rtol, .atol = task.atol})) {
          return result;
        }
      }
    }
    result.t.push_back(t);
    result.values.insert(result.values.end(), data(y_.get()), data(y_.get()) + equations_.size);
  }
  count_work(result);
  return result;
}

double* HostSolver::data(N_Vector vector) { return NV_DATA_S(vector); }

int HostSolver::evaluate(double t, N_Vector y, const double* yp, N_Vector out) const {
  constexpr int clock_is_negligible = 500;
  equations_.evaluate(point(t, y), yp, data(out));
  if (equations_.size >= clock_is_negligible) return deadline_.passed() ? -1 : 0;
  // A trial point outside the model's domain asks for a smaller step.
  return equations_.implicit && std::isnan(data(out)[0]) ? 1 : 0;
}

void HostSolver::fill(const Equations::Point& at, SUNMatrix matrix) {
  const Pattern& pattern = equations_.pattern;
  if (SUNMatGetID(matrix) == SUNMATRIX_DENSE) {
    equations_.dense(at, SM_DATA_D(matrix));
  } else if (SUNMatGetID(matrix) == SUNMATRIX_SPARSE) {
    std::ranges::copy(pattern.starts, SM_INDEXPTRS_S(matrix));
    std::ranges::copy(pattern.columns, SM_INDEXVALS_S(matrix));
    equations_.entries(at, pattern, SM_DATA_S(matrix));
  } else {
    equations_.entries(at, pattern, values_.data());
    for (int i = 0; i < equations_.size; ++i) {
      for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
        SM_ELEMENT_B(matrix, i, pattern.columns[k]) = values_[k];
      }
    }
  }
}

void HostSolver::invert_blocks(const Equations::Point& at, double identity, double scale) {
  equations_.entries(at, blocks_, values_.data());
  if (equations_.species == 1) {
    for (double& value : values_) value = 1 / (identity + scale * value);
    return;
  }
  for (std::size_t k = 0; k < values_.size(); k += 4) invert_pair(&values_[k], identity, scale);
}

void HostSolver::apply_blocks(N_Vector r, N_Vector z) const {
  const double* in = data(r);
  double* out = data(z);
  const auto n = static_cast<std::size_t>(equations_.size);
  if (equations_.species == 1) {
    for (std::size_t i = 0; i < n; ++i) out[i] = values_[i] * in[i];
    return;
  }
  for (std::size_t i = 0; i < n; i += 2) apply_pair(&values_[2 * i], in + i, out + i);
}

std::unique_ptr<Sundials> sundials(const Equations& equations, const Setup& setup) {
  return equations.implicit ? ida(equations, setup) : cvode(equations, setup);
}

}  // namespace peers
