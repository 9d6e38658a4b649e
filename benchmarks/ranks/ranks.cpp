// The distributed example on one rank and on all, beside a serial solve and CVODE's parallel vector. Rank 0
// climbs the ladders, and tells the others which solves to join.
#include <examples/mpi/strip.hpp>
#include <harness/attempts.hpp>
#include <harness/report.hpp>
#include <peers/parallel_cvode.hpp>
#include <taut/mpi/solve.hpp>
#include <workloads/fftw.hpp>
#include <workloads/spectral.hpp>

#include <fmt/core.h>

#include <thread>

namespace bench {
namespace {

using peers::Linear;
using peers::Trajectory;
using taut::mpi::check;
using Standard = taut::problems::Standard<taut::problems::Brusselator2d>;

struct Order {
  enum Side { dismissed, by_taut, by_cvode };
  Side side = dismissed;
  int points = 0;
  double diffusion = 0;
  double rtol = 0;
  double atol = 0;
  taut::LinearOptions linear{};
  peers::Setup setup{};
};

/// Rank 0's order. The others sleep while they wait, so as not to slow its solves on one core.
Order broadcast(Order order) {
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Ibcast(&order, sizeof order, MPI_BYTE, 0, MPI_COMM_WORLD, &request));
  for (int done = 0; done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    check(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
  }
  return order;
}

/// Times a solve until its last rank has ended. On rank 0, `whole` is then the state at the end.
Run obey(MPI_Comm comm, const Order& order, std::vector<double>& whole) {
  const auto problem = strip_problem(comm, order.points, order.diffusion);
  const std::vector times{problem.t1};
  Run run;
  std::vector<double> mine;
  check(MPI_Barrier(comm));
  if (order.side == Order::by_taut) {
    const taut::Options options{
        .rtol = order.rtol, .atol = order.atol, .save_at = times, .linear = order.linear};
    run = run_taut(
        Cores::all, [&] { return taut::mpi::solve(comm, problem, options); },
        [&](const taut::Solution& solution) {
          mine.assign(solution.state(0).begin(), solution.state(0).end());
          return never;
        });
  } else {
    const peers::Task task{
        .y0 = problem.y0, .p = problem.p, .save_at = times, .rtol = order.rtol, .atol = {order.atol}};
    run = run_peer(
        Cores::all, task, order.setup.name(),
        [&] { return peers::parallel_grid(comm, order.points, task, order.setup); },
        [&](const Trajectory& result) {
          mine = result.values;
          return never;
        });
  }
  check(MPI_Allreduce(MPI_IN_PLACE, &run.seconds, 1, MPI_DOUBLE, MPI_MAX, comm));
  whole = taut::mpi::gather(comm, mine);
  return run;
}

/// One row of the table.
struct Contender {
  std::string name;
  Attempt attempt;
  Run best{};
};

class Contest {
 public:
  Contest(const Settings& settings, int points)
      : settings_(settings),
        standard_(taut::problems::brusselator2d(points)),
        exact_(spectral_solution<Fftw, taut::HostSpace>(standard_)) {}

  Contender serial() const {
    return by_taut("taut::solve", [this](double rtol, double /*time_limit*/) {
      const taut::problems::AnyStandard standard = standard_;
      const taut::Options options{
          .rtol = rtol, .atol = standard_.atol(rtol), .save_at = exact_.t, .linear = settings_.linear};
      return run_taut(
          Cores::all, [&] { return solve(standard, taut::Method::automatic, options); },
          [this](const taut::Solution& solution) { return error(solution); });
    });
  }

  Contender taut_on(MPI_Comm comm) const {
    return by_taut("taut::mpi::solve", attempt(comm, {.side = Order::by_taut, .linear = settings_.linear}));
  }

  Contender cvode() const {
    std::vector<peers::Setup> setups{{Linear::gmres}, {Linear::bicgstab, 20}, {Linear::gmres, 5, true}};
    setups.resize(settings_.runs("sundials") ? std::min<std::size_t>(setups.size(), settings_.setups) : 0);
    Contender fastest{"CVODE", {}};
    for (const peers::Setup& setup : setups) {
      const Attempt with_setup = attempt(MPI_COMM_WORLD, {.side = Order::by_cvode, .setup = setup});
      const Run run = cheapest(with_setup, {settings_.error}, ladder())[0];
      if (run.seconds < fastest.best.seconds) fastest = {fastest.name, with_setup, run};
    }
    return fastest;
  }

 private:
  Ladder ladder() const { return {300 * settings_.error, 1e-11, settings_.time_limit, settings_.verbose}; }

  template <class Solution>
  double error(const Solution& solution) const {
    return field_error(solution, exact_, standard_.floor_of(0));
  }

  Contender by_taut(const std::string& name, const Attempt& solve) const {
    if (!settings_.runs("taut")) return {name, solve};
    return {name, solve, cheapest(solve, {settings_.error}, ladder().narrowed(settings_))[0]};
  }

  Attempt attempt(MPI_Comm comm, Order order) const {
    order.points = standard_.problem.model.points;
    order.diffusion = standard_.problem.p[0];
    return [this, comm, order](double rtol, double /*time_limit*/) mutable {
      order.rtol = rtol;
      order.atol = standard_.atol(rtol)[0];
      if (comm != MPI_COMM_SELF) broadcast(order);
      Trajectory found{exact_.size, exact_.t};
      Run run = obey(comm, order, found.values);
      if (found.values.size() == found.size) run.error = error(found);
      run.rtol = rtol;
      return run;
    };
  }

  const Settings& settings_;
  Standard standard_;
  Trajectory exact_;
};

void over_ranks(const Settings& settings) {
  int ranks = 0;
  check(MPI_Comm_size(MPI_COMM_WORLD, &ranks));
  if (ranks < 2) throw std::runtime_error("this workload needs two ranks or more: run `./dev bench ranks`");
  const Table table({"points", "solver          ", "ranks", "set-up                ", "time    ", "error  ",
                     "work                ", "ratio  ", "target     "});
  for (const int points : settings.sizes_or({256, 512})) {
    if (points < ranks) throw std::runtime_error("each rank needs a line of the grid: raise --size");
    const Contest contest(settings, points);
    Contender all = contest.taut_on(MPI_COMM_WORLD);
    Contender one = contest.taut_on(MPI_COMM_SELF);
    Contender serial = contest.serial();
    Contender cvode = contest.cvode();
    std::vector<Entrant> entrants;
    for (Contender* each : {&all, &one, &serial, &cvode}) entrants.push_back({each->attempt, &each->best});
    retime(entrants, 5);
    const auto row = [&](const Contender& contender, int on, double target) {
      const Run& run = contender.best;
      if (!run.finished())
        return table.row({std::to_string(points), contender.name, "-", "not run, or failed"});
      const double times = ratio(run, all.best);
      table.row({std::to_string(points), contender.name, std::to_string(on), run.setup, duration(run),
                 fmt::format("{:.1e}", run.error), work(run), ratio_text(times),
                 target > 0 ? fmt::format("{:.3g}x {}", target, times >= target ? "met" : "MISSED") : ""});
    };
    row(all, ranks, 0);
    row(one, 1, 0.8 * ranks);
    row(serial, 1, 0);
    row(cvode, ranks, 2);
  }
}

}  // namespace

std::vector<Workload> workloads() { return {{"ranks", "brusselator2d over MPI ranks", over_ranks}}; }

}  // namespace bench

int main(int argc, char** argv) {
  using bench::Order;
  using taut::mpi::check;
  check(MPI_Init(&argc, &argv));
  omp_set_num_threads(1);
  int rank = 0;
  int status = 0;
  check(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  if (rank == 0) {
    status = bench::run_command(argc, argv);
    bench::broadcast({});
  } else {
    std::vector<double> nothing;
    for (Order order; (order = bench::broadcast({})).side != Order::dismissed;)
      bench::obey(MPI_COMM_WORLD, order, nothing);
  }
  check(MPI_Finalize());
  return status;
}
