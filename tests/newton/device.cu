#include <taut/gpu/cuda_space.cuh>

#include "chebyshev_suite.hpp"
#include "solves.hpp"

using taut::CudaSpace;

namespace {

__global__ void ring_kernel(ring::Size ring, double t, const double* y, const double* p, double* dy) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < ring.size) dy[i] = ring.f(i, t, y, p);
}

__global__ void diagonal_kernel(int size, double t, const double* y, const double* p, double gamma,
                                const double* r, double* z) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) z[i] = r[i] / (1 + gamma * (2 * p[0] + 3 * (1 + t) * y[i] * y[i]));
}

struct Launched : ring::Size {
  void launch_rhs(double t, const double* y, const double* p, double* dy, cudaStream_t stream) const {
    ring_kernel<<<size / 128 + 1, 128, 0, stream>>>(*this, t, y, p, dy);
  }
};

struct LaunchedPreconditioner : Launched {
  void launch_precondition(double t, const double* y, const double* p, double gamma, const double* r,
                           double* z, cudaStream_t stream) const {
    diagonal_kernel<<<size / 128 + 1, 128, 0, stream>>>(size, t, y, p, gamma, r, z);
  }
};

}  // namespace

TEST_CASE_TEMPLATE("every solver solves every form of model", M, ring::Rows, ring::Whole, ring::Mass,
                   ring::Residual, Launched, ring::WithJacobian<ring::Rows>) {
  check_every_choice<CudaSpace, M>(taut::Differentiable<M>);
}

TEST_CASE("a tiny gamma does not hide algebraic rows") { check_tiny_gamma<CudaSpace>(); }
TEST_CASE("strong diffusion does not hide the error") { check_strong_diffusion<CudaSpace>(); }
TEST_CASE("a stalled iteration fails, unless taut may try something stronger") {
  check_stalling<CudaSpace>();
}
TEST_CASE("a copy is independent, and gives the same bits") { check_copies<CudaSpace>(); }

TEST_CASE_TEMPLATE("a model's own preconditioner is used", M, ring::PreconditionedRows,
                   LaunchedPreconditioner) {
  check_own_preconditioner<CudaSpace, M>();
}

TEST_CASE("what runs only on the CPU is refused") {
  const auto make = [](taut::LinearOptions options) { Fixture<CudaSpace>(ring_of<ring::Rows>(50), options); };
  CHECK_THROWS_AS(make({.solver = taut::LinearSolver::band}), taut::InputError);
  CHECK_THROWS_AS(make({.solver = taut::LinearSolver::sparse}), taut::InputError);
  CHECK_THROWS_AS(make({.preconditioner = taut::Preconditioner::ilu}), taut::InputError);
}

TEST_CASE("every choice of solver solves an ODE and a DAE") {
  check_solves_with_every_choice(taut::gpu, true);
}

TEST_CASE("H20: the default on the GPU is as accurate as a direct solver") {
  const Heat heat{255};
  CHECK(heat.two_modes(0.05)[heat.size / 2] == doctest::Approx(0.372712455).epsilon(1e-8));
  for (const auto exact : {&Heat::two_modes, &Heat::many_modes}) {
    const std::vector<double> start = (heat.*exact)(0);
    const std::vector<double> end = (heat.*exact)(0.05);
    const double direct = final_error(heat, start, end, {taut::LinearSolver::sparse}, taut::cpu);
    CHECK(final_error(heat, start, end, {}, taut::gpu) < 3 * direct);
  }
}

TEST_CASE("a model with its own kernels is solved as one written by rows") {
  const std::vector<double> y0 = random_vector(3000, 1);
  const taut::Options options{.save_at = {1}};
  const auto by_rows = taut::solve(taut::Problem(ring_of<ring::Rows>(3000), y0, {0, 1}, {1e6}), options);
  const auto launched =
      taut::solve(taut::Problem(ring_of<Launched>(3000), y0, {0, 1}, {1e6}), options, taut::gpu);
  double error = 0;
  for (int i = 0; i < 3000; ++i) error = taut::Larger{}(error, std::fabs(launched.y(0, i) - by_rows.y(0, i)));
  CHECK(error < 2e-5);
}

TEST_CASE("Chebyshev's iteration takes over on diffusion") { check_chebyshev_takes_diffusion({}, taut::gpu); }
TEST_CASE("Chebyshev's iteration does no harm on any spectrum") {
  check_chebyshev_on_any_spectrum(taut::gpu);
}
TEST_CASE("a copy made under Chebyshev's iteration gives the same bits") {
  check_chebyshev_copies(taut::gpu);
}
