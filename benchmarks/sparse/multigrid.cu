// What multigrid costs on the GPU, for two species that react and spread over a periodic square.
#include "../gpu_timing.hpp"

#include <taut/gpu/cuda_space.cuh>
#include <taut/linalg/preconditioner.hpp>

#include <cstdio>

namespace {

taut::CsrMatrix<double, taut::CudaSpace> newton_matrix(int side) {
  constexpr double diffusion = 1e4;
  const auto at = [&](int x, int y, int k) {
    return 2 * ((x + side) % side + side * ((y + side) % side)) + k;
  };
  std::vector<taut::Triplet<double>> a;
  for (int i = 0; i < 2 * side * side; ++i) {
    const int x = i / 2 % side;
    const int y = i / 2 / side;
    const int k = i % 2;
    a.insert(a.end(), {{i, i, 1.1 + 4 * diffusion}, {i, at(x, y, 1 - k), -0.1}});
    for (const int j : {at(x - 1, y, k), at(x + 1, y, k), at(x, y - 1, k), at(x, y + 1, k)})
      a.push_back({i, j, -diffusion});
  }
  return taut::CsrMatrix<double, taut::CudaSpace>::from_triplets(2 * side * side, 2 * side * side, a);
}

}  // namespace

int main() {
  std::printf(" side  set-up ms  update us   apply us\n");
  for (const int side : {64, 256, 1024}) {
    const auto a = newton_matrix(side);
    std::unique_ptr<taut::SparsePreconditioner<taut::CudaSpace>> multigrid;
    const double set_up = microseconds_each(1, [&] { multigrid = taut::multigrid(a); });
    const taut::Vector<double, taut::CudaSpace> in(std::vector<double>(a.rows(), 0.3));
    taut::Vector<double, taut::CudaSpace> out(a.space());
    std::printf("%5d %10.1f %10.1f %10.1f\n", side, set_up / 1000,
                device_microseconds([&] { multigrid->update(a); }),
                device_microseconds([&] { multigrid->apply(in.data(), out.data()); }));
  }
}
