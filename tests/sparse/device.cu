#include <taut/gpu/cuda_space.cuh>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

using Tested = taut::CudaSpace;
#include "suite.hpp"

namespace sparse_test {

TEST_CASE("16-bit products are summed in float") {
  check_products<__half, Tested>();
  check_products<__nv_bfloat16, Tested>();
}

TEST_CASE("the device's multigrid agrees with the host's") {
  const Diffusion problem{.side = 150, .species = 2, .reaction = 0.01};
  const Values b = random_values(problem.size(), 1);
  const auto on_host = taut::multigrid(square<taut::HostSpace>(problem.size(), problem.triplets()));
  const auto on_device = taut::multigrid(square<Tested>(problem.size(), problem.triplets()));
  CHECK(relative_error(applied(*on_device, b), applied(*on_host, b)) < 1e-9);
}

}  // namespace sparse_test
