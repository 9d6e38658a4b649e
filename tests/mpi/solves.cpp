// Distributed solves against closed forms and serial solves.
#include "ring.hpp"

#include <taut/linalg/vector_operations.hpp>

namespace ring {
namespace {

using taut::Method;
using taut::Options;
using taut::Problem;

Problem<Cells> diffusion(const Arc& arc, double rate, double reaction = 0) {
  return {Cells{arc}, arc.wave(), {0, 1}, {rate, 0, reaction}};
}

/// The error in `diffusion` at t = 1, without a reaction.
double error_of(const taut::Solution& solution, const Arc& arc, double rate) {
  Values exact = arc.wave();
  for (double& u : exact) u *= std::exp(-rate * arc.eigenvalue());
  return solution.components() == exact.size() ? distance(solution.state(solution.t.size() - 1), exact)
                                               : HUGE_VAL;
}

TEST_CASE("a space sums over all ranks, and fetches ghosts in any order") {
  for (const Arc& part : arcs(7)) {
    taut::mpi::Team team(MPI_COMM_WORLD);
    team.run([&] {
      const std::vector<long long> ghosts{6, 0, 3, 6};
      const taut::mpi::DistributedSpace space(team, taut::HostSpace(part.size), ghosts);
      CHECK(space.offset() == part.first);
      CHECK(space.global_size() == 7);
      taut::Vector<double, taut::mpi::DistributedSpace<taut::HostSpace>> x(space);
      for (int i = 0; i < part.size; ++i) x.data()[i] = part.first + i;
      const long long before = team.traffic().reductions;
      CHECK(taut::dot(x, x) == 91);
      CHECK(team.traffic().reductions == before + 1);
      space.exchange({x.data()});
      CHECK(Values(x.data() + part.size, x.data() + part.size + 4) == Values{6, 0, 3, 6});
    });
  }
}

TEST_CASE("every method follows a decaying wave, however the ring is split") {
  for (const Method method : {Method::automatic, Method::tr_bdf2, Method::esdirk4, Method::rodas5p,
                              Method::radau5, Method::tsit5, Method::imex4}) {
    for (const Arc& part : arcs(31)) {
      CAPTURE(std::string(name(method)));
      const auto s = solve(diffusion(part, 30), {.rtol = 1e-6, .atol = 1e-8}, method);
      CHECK(error_of(s, part, 30) < 3e-5);
      CHECK(same_on_all(s));
      CHECK(s.share.first == part.first);
      CHECK(s.share.total == 31);
    }
  }
}

TEST_CASE("every Krylov method and preconditioner agrees with a serial solve") {
  using enum taut::Preconditioner;
  const Options tight{.rtol = 1e-10, .atol = 1e-12, .save_at = {0.1, 1}};
  const taut::Solution serial = solve_alone(diffusion({60}, 200, 5), tight);
  for (const auto solver : {taut::LinearSolver::gmres, taut::LinearSolver::bicgstab}) {
    for (const auto preconditioner : {none, block_jacobi, ilu, multigrid}) {
      for (const auto products : {taut::Products::assembled, taut::Products::matrix_free}) {
        const Arc part = arc(60, solver == taut::LinearSolver::gmres ? 1 : -1);
        const auto s =
            solve(diffusion(part, 200, 5),
                  {.atol = 1e-8, .save_at = tight.save_at, .linear = {solver, preconditioner, products}});
        CHECK(distance(s, serial) < 1e-5);
        CHECK(s.stats.linear_solver == solver);
        CHECK(s.stats.preconditioner == preconditioner);
        CHECK(same_on_all(s));
      }
    }
  }
}

TEST_CASE("products are exact across ranks: without a preconditioner, the work is a serial solve's") {
  for (const auto products : {taut::Products::assembled, taut::Products::matrix_free}) {
    const Options options{.atol = 1e-8,
                          .save_at = {1},
                          .linear = {taut::LinearSolver::gmres, taut::Preconditioner::none, products}};
    const taut::Solution serial = solve_alone(diffusion({24}, 5, 5), options);
    const auto s = solve(diffusion(arc(24), 5, 5), options);
    CHECK(s.stats.steps == serial.stats.steps);
    CHECK(s.stats.linear_iterations == serial.stats.linear_iterations);
    CHECK(distance(s, serial) < 1e-10);
  }
}

TEST_CASE("the ranks climb the ladder together under strong diffusion") {
  const Arc part = arc(6000, 2);
  const auto s = solve(diffusion(part, 1e6), {.rtol = 1e-7, .atol = 1e-9, .save_at = {1}});
  CHECK(error_of(s, part, 1e6) < 1e-5);
  CHECK(s.stats.preconditioner != taut::Preconditioner::none);
  CHECK(same_on_all(s));
}

TEST_CASE("a solve repeats to the bit, and counts its traffic") {
  const Arc part = arc(30);
  const auto first = solve(diffusion(part, 30), {.save_at = {1}}, Method::tsit5);
  const auto second = solve(diffusion(part, 30), {.save_at = {1}}, Method::tsit5);
  CHECK(distance(first.state(0), second.state(0)) == 0);
  // The trial run and the output take one exchange each. Each carries one value to either side.
  CHECK(first.traffic.exchanges == first.stats.rhs_calls + 2);
  CHECK(first.traffic.bytes_sent == 16 * first.traffic.exchanges);
  CHECK(first.traffic.reductions > first.stats.steps);
}

TEST_CASE("solves on parts of a communicator, and the caller's own messages, do not meet") {
  MPI_Comm half = MPI_COMM_NULL;
  taut::mpi::check(MPI_Comm_split(MPI_COMM_WORLD, rank() % 2, 0, &half));
  const int total = 20 + rank() % 2;
  const taut::mpi::Share share = taut::mpi::split(half, total);
  const Arc part{total, static_cast<int>(share.first), share.count, 1};
  double letter = 0;
  int arrived = 0;
  MPI_Request pending = MPI_REQUEST_NULL;
  taut::mpi::check(MPI_Irecv(&letter, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &pending));
  CHECK(error_of(solve(diffusion(part, 30), {}, Method::bdf, half), part, 30) < 1e-5);
  taut::mpi::check(MPI_Test(&pending, &arrived, MPI_STATUS_IGNORE));
  CHECK(arrived == 0);
  taut::mpi::check(MPI_Cancel(&pending));
  taut::mpi::check(MPI_Wait(&pending, MPI_STATUS_IGNORE));
  taut::mpi::check(MPI_Comm_free(&half));
}

Problem<Cells> firing(const Arc& part) {
  Values u = part.wave();
  for (double& x : u) x = 0.4 + 0.4 * x;
  return {Cells{part, part.size}, u, {0, 3}, {0.05, 1, 0}};
}

TEST_CASE("events are numbered through the ranks, and handlers and outputs see ghosts") {
  const Options options{
      .rtol = 1e-9, .atol = 1e-11, .save_at = {0.05, 0.15, 3}, .jumps = {0.1}, .dense = true};
  const taut::Solution serial = solve_alone(firing({13}), options);
  CHECK(serial.events.size() > 3);
  for (const Arc& part : arcs(13)) {
    const auto s = solve(firing(part), options);
    CHECK(s.status == taut::Status::stopped_by_event);
    CHECK(distance(s, serial) < 1e-6);
    CHECK(same_on_all(s));
    CHECK(s.events.size() == serial.events.size());
    for (std::size_t k = 0; k < std::min(s.events.size(), serial.events.size()); ++k) {
      CHECK(s.events[k].index == serial.events[k].index);
      CHECK(s.events[k].t == doctest::Approx(serial.events[k].t).epsilon(1e-7));
    }
    CHECK(distance(s.at(0.07), serial.at(0.07), part.first) < 1e-7);
    if (part.size > 0)
      CHECK(s.out(1, 0) == doctest::Approx(serial.y(1, part.first) - serial.y(1, (part.first + 12) % 13)));
  }
}

TEST_CASE("events that fire at once on several ranks are all handled, in order") {
  for (const Arc& part : arcs(6)) {
    const auto s = solve({Cells{part, part.size}, Values(part.size, 0.5), {0, 1}, {0, 1, 0}}, {});
    Values fired;
    for (const taut::Event& event : s.events) fired.push_back(event.index);
    CHECK(fired == Values{0, 1, 2, 3, 4, 5});
  }
}

TEST_CASE("tolerances and nonnegative components are each rank's own") {
  for (const Arc& part : arcs(9)) {
    // The last point is held at zero while the others sink.
    Options options{.atol = Values(part.size, 1e-3), .save_at = {0.05}};
    if (part.owns(8)) options.nonnegative = {8 - part.first};
    const auto s =
        solve({Cells{part}, Values(part.size, 0.02), {0, 0.05}, {0, -1, 0}}, options, Method::tsit5);
    for (int i = 0; i < part.size; ++i) CHECK(s.y(0, i) == doctest::Approx(part.first + i == 8 ? 0 : -0.03));
  }
}

TEST_CASE("an observer or a progress function on one rank stops all") {
  for (int watcher = 0; watcher < ranks(); ++watcher) {
    Options observed{.save_at = {0.25, 0.5, 1}};
    Options followed;
    if (rank() == watcher) {
      observed.observer = [](const taut::Row& row) { return row.t < 0.5 ? taut::resume : taut::stop; };
      followed.progress = [](double done) { return done < 0.5 ? taut::resume : taut::stop; };
    }
    for (const Options& options : {observed, followed}) {
      const auto s = solve(diffusion(arc(12, 0), 3), options);
      CHECK(s.status == taut::Status::cancelled);
      CHECK(s.t.back() >= 0.5);
      CHECK(s.t.back() < 0.8);
      CHECK(same_on_all(s));
    }
  }
}

TEST_CASE("a state is gathered on one rank or on all") {
  const Values whole = Arc{10}.wave();
  for (const Arc& part : arcs(10)) {
    CHECK(taut::mpi::gather(MPI_COMM_WORLD, part.wave(), taut::mpi::everyone) == whole);
    CHECK(taut::mpi::gather(MPI_COMM_WORLD, part.wave(), ranks() - 1) ==
          (rank() == ranks() - 1 ? whole : Values{}));
  }
}

}  // namespace
}  // namespace ring
