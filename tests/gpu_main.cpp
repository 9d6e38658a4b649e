#define DOCTEST_CONFIG_IMPLEMENT
#include <taut/gpu/runtime.hpp>

#include <doctest/doctest.h>

#include <cstdio>

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  if (!taut::gpu_available()) {
    std::puts("skipped: no GPU");
    return skipped;
  }
  return doctest::Context(argc, argv).run();
}
