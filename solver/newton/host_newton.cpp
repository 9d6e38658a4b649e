#include <taut/linalg/host_space.hpp>
#include <taut/solver/newton/dense_jacobian.hpp>
#include <taut/solver/newton/make_newton.hpp>
#include <taut/solver/newton/small_lu.hpp>

#include <stdexcept>

namespace taut::detail {
namespace {

class DenseNewton final : public ErasedNewton<HostSpace> {
 public:
  explicit DenseNewton(Linearization<HostSpace> model)
      : model_(std::move(model)), jacobian_(model_), lu_(model_.space().size()) {}
  std::unique_ptr<ErasedNewton> clone() const override { return std::make_unique<DenseNewton>(*this); }
  void linearize(const double* p, const Point<double>& at, Stats& stats) override {
    model_.move_to(p, at, stats);
    jacobian_.assemble(model_, stats);
    ++stats.jacobians;
  }
  bool factor(double gamma, Stats& stats) override {
    jacobian_.combine(gamma, lu_.matrix());
    ++stats.factorizations;
    stats.linear_solver = LinearSolver::dense;
    return lu_.factor();
  }
  bool solve(double* b, const Accuracy<double>& /*accuracy*/, Stats& /*stats*/) override {
    lu_.solve(b);
    return true;
  }
  Reuse reuse() const override { return Reuse::jacobian; }

 private:
  Linearization<HostSpace> model_;
  DenseJacobian<HostSpace> jacobian_;
  SmallLu lu_;
};

}  // namespace

template <Space S>
std::unique_ptr<ErasedNewton<S>> choose_newton(const S& space, std::unique_ptr<ModelPasses<S>> passes,
                                               const NewtonSetup& setup) {
  return std::make_unique<DenseNewton>(Linearization<S>(space, std::move(passes), setup));
}

template std::unique_ptr<ErasedNewton<HostSpace>> choose_newton(const HostSpace&,
                                                                std::unique_ptr<ModelPasses<HostSpace>>,
                                                                const NewtonSetup&);

}  // namespace taut::detail

namespace taut::detail {
double& sparse_entry(SparseEntries&, int, int) { throw std::logic_error("no sparse storage"); }
void refuse_entry(std::ptrdiff_t, std::ptrdiff_t, int) { throw std::out_of_range("J(i, j)"); }
}  // namespace taut::detail
