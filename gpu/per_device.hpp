#pragma once

#include <taut/gpu/runtime.hpp>

#include <map>

namespace taut::cuda {

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "choosing a GPU");
  return device;
}

/// The calling thread's own T for the current device, made on first use.
template <class T>
T& per_thread_and_device() {
  thread_local std::map<int, T> instances;
  return instances[current_device()];
}

}  // namespace taut::cuda
