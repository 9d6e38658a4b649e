// CVODE and IDA on the host, set up as an expert would, for tests and benchmarks to compare with.
#pragma once

#include <taut/problems/catalogue.hpp>

#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace peers {

/// Where a sparse matrix has entries, by rows.
struct Pattern {
  std::vector<int> starts{0};
  std::vector<int> columns{};
};

/// y' = f(t, y), or F = M y' - f(t, y) = 0. The "matrix" is df/dy for the first, and dF/dy + cj M for the
/// second.
class Equations {
 public:
  struct Point {
    double t;
    const double* y;
    const double* p;
    double cj = 0;
  };

  virtual ~Equations() = default;
  /// f, or F.
  virtual void evaluate(const Point& at, const double* yp, double* out) const = 0;
  /// Runs an ODE's handler of event k on y, which is the state `at`. True if that changed it.
  virtual bool react(int /*k*/, const Point& /*at*/, double* /*y*/) const { return false; }
  // Each of the rest throws where the model has no such thing.
  virtual void event(const Point& at, double* g) const;
  /// For a model of fixed size: writes into a matrix of zeros, by columns.
  virtual void dense(const Point& at, double* matrix) const;
  /// For a grid: the matrix's entries at `where`, and its product with `v`.
  virtual void entries(const Point& at, const Pattern& where, double* values) const;
  virtual void product(const Point& at, const double* v, double* out) const;

  int size = 0;
  int events = 0;
  bool implicit = false;
  // Of a grid:
  int species = 1;
  int half_bandwidth = 0;
  Pattern pattern;
  std::vector<double> differential;  ///< 1 or 0
};

std::unique_ptr<Equations> equations(const taut::problems::AnyStandard& standard);

enum class Linear { dense, band, klu, gmres, bicgstab };

struct Setup {
  Linear linear = Linear::dense;
  int krylov_iterations = 5;
  bool block_jacobi = false;
  // On the GPU only:
  bool grid_stride = false;
  bool fused_vectors = false;  ///< N_VEnableFusedOps, besides CVODE's own fused kernels

  std::string name() const;
};

struct Task {
  std::vector<double> y0{};
  std::vector<double> p{};
  double t0 = 0;
  std::vector<double> save_at{};  ///< the solve ends at the last
  double rtol = 1e-6;
  std::vector<double> atol{};                                   ///< one for all, or one each
  std::vector<double> slope0{};                                 ///< y'(t0) of a DAE; a grid's is computed
  std::vector<double> stops{};                                  ///< times to land on, without a restart
  double first_step = 0;                                        ///< of CVODE; 0 leaves it the choice
  double time_limit = std::numeric_limits<double>::infinity();  ///< in seconds; only large systems heed it
};

/// The solve that reports a standard problem's reference times.
Task task(const taut::problems::AnyStandard& standard, double rtol);

struct Trajectory {
  struct Event {
    double t;
    int index;
  };

  std::size_t size = 0;
  std::vector<double> t{};  ///< the saved times that were reached
  std::vector<double> values{};
  std::vector<Event> events{};
  long long steps = 0;
  long long linear_iterations = 0;
  double next_step = 0;  ///< of CVODE

  double y(std::size_t k, int i) const { return values[k * size + static_cast<std::size_t>(i)]; }
};

/// One CVODE or IDA object, for use by the thread that made it.
class Sundials {
 public:
  virtual ~Sundials() = default;
  /// A solve that fails, or runs out of time, returns the rows that it reached.
  virtual Trajectory solve(const Task& task) = 0;
  /// The handle that SUNDIALS' own functions take.
  virtual void* memory() const = 0;
};

/// CVODE for an ODE and IDA for a DAE.
std::unique_ptr<Sundials> sundials(const Equations& equations, const Setup& setup = {});

/// The final states of many members, with one solver on each core. `task.p` holds each member's parameters in
/// turn, and so does the result's one row. It has no row if a member fails.
Trajectory ensemble_on_all_cores(const Equations& equations, const Task& task, std::size_t members,
                                 const Setup& setup = {});

std::string sundials_version();

}  // namespace peers
