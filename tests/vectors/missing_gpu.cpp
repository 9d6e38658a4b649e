// CTest hides any GPU from this program.
#include <taut/gpu/runtime.hpp>

#include <doctest/doctest.h>

TEST_CASE("without a GPU, device memory is refused with advice") {
  REQUIRE_FALSE(taut::gpu_available());
  CHECK_THROWS_WITH_AS(taut::DeviceArray<double>{1}, doctest::Contains("no usable GPU"), taut::DeviceError);
  CHECK_THROWS_WITH_AS(taut::cuda::next_mailbox(), doctest::Contains("nvidia-smi"), taut::DeviceError);
}
