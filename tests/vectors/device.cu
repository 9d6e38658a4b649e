#include <taut/gpu/cuda_space.cuh>

#include <thread>

#include "suite.hpp"

using taut::CudaSpace;
using DeviceVector = taut::Vector<double, CudaSpace>;

TEST_CASE_TEMPLATE("device vectors agree with plain loops", T, float, double, std::complex<float>,
                   std::complex<double>) {
  for (const int size : {0, 1, 31, 255, 256, 257, 1025, 8191, 600'001}) suite::properties<T>(CudaSpace(size));
}

TEST_CASE("worked cases and bad input") { suite::worked_cases<CudaSpace>(); }

TEST_CASE("threads reduce at once, each on a stream of its own") {
  constexpr int size = 100'003;
  std::vector<int> wrong(4);
  const auto work = [&wrong](int id) {
    cudaStream_t stream = nullptr;
    taut::cuda::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    DeviceVector x(CudaSpace(size, stream));
    for (int k = id; k < 2000; k += 4) {
      fill(x, k);
      wrong[id] += norm_1(x) == 1.0 * k * size ? 0 : 1;
    }
    taut::cuda::check(cudaStreamDestroy(stream), "ending a stream");
  };
  std::vector<std::thread> threads;
  for (int id = 0; id < 4; ++id) threads.emplace_back(work, id);
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == std::vector<int>(4));
}

struct Increment {
  double* x;
  TAUT_FN void operator()() const { *x += 1; }
};

TEST_CASE("once runs one time, in order with passes") {
  DeviceVector x{1, 2};
  x.space().once(Increment{x.data()});
  scale(3, x);
  CHECK(to_host(x) == std::vector<double>{6, 6});
}

TEST_CASE("exhausted memory is an error, after which the GPU still works") {
  using Array = taut::DeviceArray<double>;
  CHECK_THROWS_WITH_AS(Array{std::size_t{1} << 37U}, doctest::Contains("out of memory"), taut::DeviceError);
  CHECK(norm_2(DeviceVector{3, 4}) == 5);
}
