// Whatever goes wrong on one rank is the same error on all. A deadlock shows as a time-out.
#include "ring.hpp"

#include <cstdlib>
#include <new>

namespace {

/// The allocation that brings this to zero fails.
long long allocations_left = 0;

}  // namespace

// Inlined, these would look to the compiler like a mismatch of `new` and `free`.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  const bool fails = allocations_left == 1;
  if (allocations_left > 0) --allocations_left;
  void* memory = fails ? nullptr : std::malloc(bytes + 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes + 1);
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

namespace ring {
namespace {

using taut::InputError;
using taut::Options;
using taut::Problem;
using taut::SolveError;
using taut::mpi::RankError;

/// A short solve in which every member of the model is called.
Problem<Cells> busy(const Arc& part) {
  return {Cells{part, part.size, 1.01}, part.wave(), {0, 0.05}, {0.1, 1, 0}};
}
const Options rough{.rtol = 1e-2, .atol = 1e-2, .jumps = {0.04}};

TEST_CASE("an exception from any call of any member, or of an observer, reaches all ranks") {
  for (const std::string member : {"row", "event", "on_event", "on_jump", "output", "observer", "progress"}) {
    CAPTURE(member);
    for (int culprit = 0; culprit < ranks(); ++culprit) {
      int call = 1;
      for (;; call += 1 + call / 3) {
        int calls = 0;
        Problem problem = busy(arc(9));
        const auto spy = problem.model.spy = [&](const char* called) {
          if (rank() == culprit && called == member && ++calls == call)
            throw std::domain_error("no such state");
        };
        Options options = rough;
        options.observer = [&](const taut::Row&) { return spy("observer"), taut::resume; };
        options.progress = [&](double) { return spy("progress"), taut::resume; };
        const std::string message = message_of<RankError>([&] { solve(problem, options); });
        if (message == "nothing was thrown") break;
        CHECK(message == on_rank(culprit) + "no such state");
      }
      CHECK(call > 1);
    }
  }
}

TEST_CASE("a failure leaves no long message waiting") {
  for (int culprit = 0; culprit < ranks(); ++culprit) {
    Arc part = arc(9);
    part.reach = 50'000;
    Problem problem = busy(part);
    int calls = 0;
    problem.model.spy = [&](const char* /*member*/) {
      if (rank() == culprit && ++calls > 20) throw 7;
    };
    CHECK(
        has(message_of<RankError>([&] { solve(problem, {}, taut::tsit5); }), on_rank(culprit) + "something"));
  }
}

TEST_CASE("the lowest rank's exception is the one reported, and each rank keeps its own") {
  try {
    taut::mpi::together(MPI_COMM_WORLD, [] {
      if (rank() > 0 || ranks() == 1) throw std::out_of_range(std::to_string(rank()));
    });
    CHECK(false);
  } catch (const RankError& error) {
    const int culprit = std::min(1, ranks() - 1);
    CHECK(error.rank() == culprit);
    CHECK(error.what() == on_rank(culprit) + std::to_string(culprit));
    CHECK((error.cause() != nullptr) == (rank() >= culprit));
    if (error.cause()) CHECK_THROWS_AS(std::rethrow_exception(error.cause()), std::out_of_range);
  }
}

TEST_CASE("another solve's error within an observer is not taken for this one's") {
  Options options = rough;
  if (rank() == 0)
    options.observer = [](const taut::Row&) -> taut::Action { throw SolveError("inner", 0, {}); };
  CHECK(message_of<RankError>([&] { solve(busy(arc(9)), options); }) == on_rank(0) + "inner");
}

TEST_CASE("any allocation may fail on one rank, also while a failure is being worded") {
  const Problem problem = busy(arc(9));
  Options options = rough;
  options.max_steps = 2;
  const int culprit = ranks() - 1;
  int allocation = 1;
  for (;; ++allocation) {
    std::string message;
    try {
      allocations_left = rank() == culprit ? allocation : 0;
      solve(problem, options);
    } catch (const std::exception& error) {
      allocations_left = 0;
      message = error.what();
    }
    if (message.starts_with("2 steps reached")) break;
    CHECK(has(message, on_rank(culprit) + "memory ran out"));
  }
  CHECK(allocation > 100);
}

TEST_CASE("bad input on one rank is refused on all") {
  const int culprit = ranks() - 1;
  const auto refusal = [&](const std::function<void(Problem<Cells>&, Options&)>& spoil) {
    Problem problem = busy(arc(9));
    Options options = rough;
    if (rank() == culprit) spoil(problem, options);
    return message_of<InputError>([&] { solve(problem, options); });
  };
  const std::string there = on_rank(culprit);
  CHECK(has(refusal([](auto& problem, auto&) { problem.y0[1] = NAN; }), there + "y0[1] is nan"));
  CHECK(has(refusal([](auto& problem, auto&) { problem.y0.pop_back(); }), there + "y0 has"));
  CHECK(
      has(refusal([](auto& problem, auto&) { problem.model.size = -1; }), there + "the model's size is -1"));
  CHECK(has(refusal([](auto& problem, auto&) { problem.model.total = 10; }), there + "ghosts()["));
  CHECK(has(refusal([](auto& problem, auto&) { problem.model.events = 20; }), there + "the model uses y["));
  CHECK(has(refusal([](auto&, auto& options) { options.atol = -1; }), there + "atol is -1"));
  CHECK(has(refusal([](auto&, auto& options) { options.nonnegative = {9}; }), there + "nonnegative lists"));
  if (ranks() == 1) return;
  CHECK(refusal([](auto& problem, auto&) { problem.t1 = 1; }) ==
        "the ranks differ in the interval; give all the same");
  CHECK(has(refusal([](auto& problem, auto&) { problem.p.push_back(0); }),
            "differ in the number of parameters"));
  CHECK(has(refusal([](auto&, auto& options) { options.rtol = 1e-3; }), "differ in Options::rtol"));
  CHECK(has(refusal([](auto&, auto& options) { options.save_at = {0}; }), "differ in Options::save_at"));
  CHECK(has(refusal([](auto&, auto& options) { options.jumps = {0.03}; }), "differ in Options::jumps"));
  CHECK(has(refusal([](auto&, auto& options) { options.dense = true; }), "differ in Options::dense"));
  CHECK(has(message_of<InputError>(
                [] { solve(busy(arc(9)), {}, rank() == 0 ? taut::Method::bdf : taut::Method::tsit5); }),
            "differ in the method"));
  CHECK(has(message_of<InputError>([] { taut::mpi::gather(MPI_COMM_WORLD, Values{1}, rank()); }),
            "different roots"));
}

TEST_CASE("what no rank can do is refused without naming one") {
  const auto refusal = message_of<InputError>;
  CHECK(refusal([] {
          solve(busy(arc(9)), {.linear = {taut::LinearSolver::sparse}});
        }).starts_with("a direct linear"));
  CHECK(refusal([] { solve(busy({0}), {}); }).starts_with("the model's size is 0"));
  CHECK(
      refusal([] { solve(busy(arc(9)), {}, taut::bdf, MPI_COMM_NULL); }).starts_with("the communicator is"));
  CHECK(refusal([] { taut::mpi::gather(MPI_COMM_WORLD, Values{1}, ranks()); }).starts_with("the root is"));
  CHECK(has(refusal([] { taut::mpi::split(MPI_COMM_WORLD, -1); }), "cannot be split"));
}

/// Checks that all ranks fail alike and keep their rows, and returns the message.
std::string failure_of(const Problem<Cells>& problem, const Options& options, taut::Status expected) {
  return message_of<SolveError>([&] {
    try {
      solve(problem, options);
    } catch (const SolveError& error) {
      CHECK(error.status() == expected);
      CHECK(same_on_all(Values{error.t()}));
      CHECK(same_on_all(error.partial()));
      CHECK(distance(error.partial().state(0), problem.y0) == 0);
      throw;
    }
  });
}

TEST_CASE("a solve that cannot go on names the component in the whole state") {
  for (const Arc& part : arcs(9)) {
    // u' = u^3 blows up first at point 7.
    Values u(part.size, 0.1);
    if (part.owns(7)) u[7 - part.first] = 1;
    CHECK(
        has(failure_of({Cells{part}, u, {0, 1}, {0.01, 0, -1}}, {.rtol = 1e-2}, taut::Status::step_too_small),
            "where y[7] = "));
    // The root in event function 7 is the first to lose its meaning.
    if (part.owns(7)) u[7 - part.first] = -9.5;
    CHECK(has(failure_of({Cells{part, part.size}, u, {0, 1}, {0, -1, 0}}, {}, taut::Status::event_not_finite),
              "g[7] is not finite"));
  }
}

TEST_CASE("memory for the output may run out on one rank alone") {
  for (const bool dense : {false, true}) {
    const Arc part = arc(90, 0);
    Options options{.dense = dense, .max_output_bytes = 8000};
    if (dense) options.save_at = {0, 1};
    CHECK(has(
        failure_of({Cells{part}, part.wave(), {0, 1}, {100, 0, 1}}, options, taut::Status::output_too_large),
        "the output outgrew"));
  }
}

}  // namespace
}  // namespace ring
