// Seeds that once failed, and solves from many threads and in great numbers.
#include <stress/trial.hpp>

#include <doctest/doctest.h>
#include <malloc.h>

#include <thread>

// clang-tidy cannot read GCC's omp.h.
extern "C" void omp_set_num_threads(int count);

namespace {

using stress::Ending;
using stress::Trial;

/// The first trials whose steps times size stay within `work`.
std::vector<Trial> cheap_trials(std::size_t count, std::size_t work) {
  std::vector<Trial> trials;
  for (unsigned seed = 0; trials.size() < count; ++seed) {
    Trial trial(seed);
    trial.family.options.max_steps = static_cast<long long>(work / trial.family.floors.size()) + 1;
    // Every tenth may end in an error.
    if (seed % 10 == 0 || ok(trial.run()[0].status)) trials.push_back(std::move(trial));
  }
  return trials;
}

}  // namespace

TEST_CASE("slow modes do not hide behind a preconditioner") {
  for (const unsigned seed : {638, 705, 8220, 13467, 74075, 92720}) checked(Trial(seed));
}

TEST_CASE("the errors of many steps do not add up at a tight tolerance") {
  for (const unsigned seed : {2870, 28214, 72062}) checked(Trial(seed));
}

TEST_CASE("a step is cut back no further than it can be resolved") { checked(Trial(6811)); }

TEST_CASE("a Krylov solve goes on below the rounding of its stiffest component") { checked(Trial(41119)); }

TEST_CASE("a mass matrix that is not diagonal is not taken for a higher index") { checked(Trial(20808)); }

TEST_CASE("sparse LU picks its pivots in the units of the tolerances") { checked(Trial(82598)); }

TEST_CASE("solves from many threads at once give what they give alone") {
  const std::vector<Trial> trials = cheap_trials(60, 2000);
  const auto run_all = [&](std::vector<std::vector<Ending>>& results) {
    for (const Trial& trial : trials) results.push_back(trial.run());
  };
  std::vector<std::vector<Ending>> alone;
  run_all(alone);

  // All threads share the models and the options.
  std::vector<std::vector<std::vector<Ending>>> together(6);
  std::vector<std::jthread> threads;
  for (auto& results : together) threads.emplace_back(run_all, std::ref(results));
  threads.clear();
  for (const auto& results : together) CHECK(results == alone);
}

// The address sanitizer hides the heap from this test, and finds leaks itself.
TEST_CASE("ten thousand solves leak nothing") {
  const std::vector<Trial> trials = cheap_trials(40, 200);
  const auto heap_after = [&](std::size_t solves) {
    // The allocator counts a thread's cache of freed blocks as used until that thread ends.
    std::jthread([&] {
      omp_set_num_threads(1);  // OpenMP's own threads would end some time after this one
      for (std::size_t k = 0; k < solves; ++k) trials[k % trials.size()].run();
    }).join();
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const std::size_t before = heap_after(1000);
  // The smallest block, lost by only one of the trials, would make 8000 bytes.
  CHECK_LT(heap_after(10'000), before + 8000);
}
