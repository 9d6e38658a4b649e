// The integrator inside your own kernel: each thread follows a droplet until it has slowed down.
#include <cstdio>
#include <taut/taut.hpp>

struct Droplet {
  static constexpr int size = 2;  // distance and speed
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = y[1];
    dy[1] = -p[0] * y[1] * (1 + y[1]);
  }
};

__global__ void follow(double* distances, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  double y[] = {0, 1};
  double drag[] = {1.0 + i};
  const taut::Report report =
      taut::advance_in_thread(Droplet{}, taut::rodas5p, y, {drag, 1}, {0, 20}, 1e-6, 1e-12);
  distances[i] = taut::ok(report.status) ? y[0] : NAN;
}

int main() {
  if (!taut::gpu_available()) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  constexpr int count = 1000;
  taut::DeviceArray<double> distances(count);
  follow<<<(count + 31) / 32, 32>>>(distances.data(), count);
  std::vector<double> host(count);
  taut::cuda::check(cudaGetLastError(), "launching the kernel");
  taut::cuda::check(cudaMemcpy(host.data(), distances.data(), count * sizeof(double), cudaMemcpyDeviceToHost),
                    "fetching the distances");
  for (const int i : {0, count - 1}) std::printf("drag %d: %.4g\n", 1 + i, host[i]);  // log(2) / drag
}

// Output:
// drag 1: 0.6931
// drag 1000: 0.0006931
