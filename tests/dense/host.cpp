#include <taut/linalg/host_space.hpp>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

using TestSpace = taut::HostSpace;

#include "edge_cases.hpp"
#include "suite.hpp"

namespace {
std::atomic<int> arrays_allocated = 0;
}

// Every HostArray comes through here.
__attribute__((noinline)) void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++arrays_allocated;
  void* memory = nullptr;
  if (posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes) != 0) throw std::bad_alloc();
  return memory;
}
__attribute__((noinline)) void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

TEST_CASE_TEMPLATE("factoring and solving again allocates no storage", Factors, taut::Lu<double>,
                   taut::Qr<double>, taut::Svd<double>) {
  const auto a = suite::narrow<double>(oracle::random({40, 40, 2}, false, 9));
  auto b = suite::narrow<double>(oracle::random({40, 1, 2}, false, 10));
  Factors factors(a);
  factors.solve_in_place(b.data());
  const int before = arrays_allocated;
  factors.factor(a);
  factors.solve_in_place(b.data());
  CHECK(before > 0);
  CHECK(arrays_allocated == before);
}
