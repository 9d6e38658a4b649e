#pragma once

#include <concepts>

struct CUstream_st;

namespace taut {

struct Cpu {};

struct Gpu {
  CUstream_st* stream = nullptr;
  bool has_stream = false;  ///< or else the calling thread's own stream is used

  /// The GPU, with all work queued on the caller's stream.
  static constexpr Gpu on(CUstream_st* callers) { return {callers, true}; }
};

inline constexpr Cpu cpu;
inline constexpr Gpu gpu;

template <class T>
concept Device = std::same_as<T, Cpu> || std::same_as<T, Gpu>;

}  // namespace taut
