// Timing by the host's clock, so that launching and waiting for a result count.
#pragma once

#include <taut/gpu/runtime.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

inline taut::DeviceArray<double> uploaded(const std::vector<double>& host) {
  taut::DeviceArray<double> device(host.size());
  taut::cuda::copy(device.data(), host.data(), host.size() * sizeof(double), cudaStreamPerThread, true);
  return device;
}

/// The time of `calls` calls, until the device is idle, for each call.
template <class F>
double microseconds_each(int calls, const F& f) {
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < calls; ++k) f();
  taut::cuda::check(cudaStreamSynchronize(cudaStreamPerThread), "timing");
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
}

/// The median of five batches of about 2 ms, after a warm-up.
template <class F>
double device_microseconds(const F& f) {
  microseconds_each(1, f);
  const int calls = 1 + static_cast<int>(2000 / microseconds_each(1, f));
  std::array<double, 5> times{};
  for (double& time : times) time = microseconds_each(calls, f);
  std::ranges::sort(times);
  return times[times.size() / 2];
}
