// The bandwidth of long vector operations beside that of a copy, and the latency of short ones.
#include "../gpu_timing.hpp"

#include <taut/gpu/cuda_space.cuh>
#include <taut/linalg/vector_operations.hpp>

#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

namespace {

using taut::CudaSpace;
using taut::cuda::check;
using DeviceVector = taut::Vector<double, CudaSpace>;

DeviceVector random_vector(int size, double lowest, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(size);
  std::ranges::generate(values, [&] { return std::uniform_real_distribution(lowest, 1.0)(random); });
  return DeviceVector(values);
}

void time_operations(int size) {
  const DeviceVector x = random_vector(size, -1, 1);
  const DeviceVector atol = random_vector(size, 1e-3, 2);
  DeviceVector y(x.space());
  const double bytes = 1.0 * size * sizeof(double);
  const double copy_time = device_microseconds([&] {
    check(cudaMemcpyAsync(y.data(), x.data(), size * sizeof(double), cudaMemcpyDeviceToDevice,
                          x.space().stream()),
          "copying");
  });
  const auto report = [&](const char* name, int vectors, double time) {
    std::printf("%-36s %9.1f %7.0f %7.0f%%\n", name, time, vectors * bytes / time * 1e-3,
                50 * vectors * copy_time / time);
  };

  std::printf("\n%-9d %-26s %9s %7s %8s\n", size, "doubles", "us", "GB/s", "of copy");
  report("cudaMemcpy", 2, copy_time);
  report("event scan, no sign changes", 2, device_microseconds([&] { scan_events(x, y); }));
  report("copy", 2, device_microseconds([&] { copy(x, y); }));
  report("axpy", 3, device_microseconds([&] { axpy(0.25, x, 0.5, y); }));
  report("dot", 2, device_microseconds([&] { dot(x, y); }));
  report("weighted norm, one atol", 2,
         device_microseconds([&] { weighted_squared_norm(x, y, 1e-6, 1e-10); }));
  report("weighted norm, atol for each", 3,
         device_microseconds([&] { weighted_squared_norm(x, y, 1e-6, atol); }));
  report("event scan, half the signs change", 2, device_microseconds([&] { scan_events(x, atol); }));

  std::printf("%-36s %9.1f\n", "allocate and release",
              device_microseconds([&] { x.space().allocate<double>(); }));
  std::printf("%-36s %9.1f\n", "cudaMalloc and cudaFree", device_microseconds([&] {
                void* memory = nullptr;
                check(cudaMalloc(&memory, size * sizeof(double)), "allocating");
                check(cudaFree(memory), "freeing");
              }));
}

}  // namespace

int main() {
  if (!taut::gpu_available()) {
    std::puts("skipped: no GPU");
    return 0;
  }
  for (const int size : {1 << 24, 1 << 18, 1 << 8}) time_operations(size);
}
