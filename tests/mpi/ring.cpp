#include "ring.hpp"

#include <taut/solver/solve.hpp>

#include <numbers>

namespace ring {

int rank() { return static_cast<int>(taut::mpi::split(MPI_COMM_WORLD, ranks()).first); }

int ranks() {
  int count = 0;
  taut::mpi::check(MPI_Comm_size(MPI_COMM_WORLD, &count));
  return count;
}

std::vector<long long> Arc::ghosts() const {
  std::vector<long long> points;
  for (int k = 0; k < 2 * reach; ++k) {
    const int point = k < reach ? first - 1 - k : first + size + k - reach;
    points.push_back((point % total + total) % total);
  }
  return points;
}

Values Arc::wave(double offset) const {
  Values values(size);
  for (int i = 0; i < size; ++i)
    values[i] = offset + std::cos(2 * std::numbers::pi * (first + i + 0.3) / total);
  return values;
}

double Arc::eigenvalue() const { return std::pow(2 * std::sin(std::numbers::pi / total), 2); }

Arc arc(int total, int idle) {
  const bool skips = idle >= 0 && ranks() > 1;
  const auto edge = [&](int r) {
    return total * (r - (skips && r > idle ? 1 : 0)) / (ranks() - (skips ? 1 : 0));
  };
  const int size = edge(rank() + 1) - edge(rank());
  return {total, edge(rank()), size, size > 0 ? 1 : 0};
}

std::vector<Arc> arcs(int total) {
  std::vector<Arc> all{arc(total)};
  for (int idle = 0; idle < ranks() && ranks() > 1; ++idle) all.push_back(arc(total, idle));
  return all;
}

taut::mpi::LocalSolution solve(const taut::Problem<Cells>& problem, const taut::Options& options,
                               taut::Method method, MPI_Comm comm) {
  return taut::mpi::solve(comm, problem, method, options);
}

taut::Solution solve_alone(const taut::Problem<Cells>& problem, const taut::Options& options,
                           taut::Method method) {
  return taut::solve(problem, method, options);
}

double distance(std::span<const double> slice, std::span<const double> whole, long long first) {
  double largest = first + std::ssize(slice) <= std::ssize(whole) ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < slice.size() && std::isfinite(largest); ++i)
    largest = taut::Larger{}(largest, std::abs(slice[i] - whole[first + i]));
  return std::isnan(largest) ? HUGE_VAL : largest;
}

double distance(const taut::mpi::LocalSolution& part, const taut::Solution& whole) {
  if (part.t.empty() || part.t.size() != whole.t.size() || std::ssize(part.state(0)) != part.share.count)
    return HUGE_VAL;
  double largest = distance(part.t, whole.t);
  for (std::size_t k = 0; k < part.t.size(); ++k)
    largest = std::max(largest, distance(part.state(k), whole.state(k), part.share.first));
  return largest;
}

bool same_on_all(const Values& values) {
  Values repeated;
  for (int r = 0; r < ranks(); ++r) repeated.insert(repeated.end(), values.begin(), values.end());
  return taut::mpi::gather(MPI_COMM_WORLD, values, taut::mpi::everyone) == repeated;
}

bool same_on_all(const std::string& text) { return same_on_all(Values(text.begin(), text.end())); }

bool same_on_all(const taut::Solution& solution) {
  const taut::Stats& stats = solution.stats;
  Values all = solution.t;
  for (const taut::Event& event : solution.events) all.insert(all.end(), {event.t, 1.0 * event.index});
  for (const long long count : {stats.steps, stats.rejected_steps, stats.rhs_calls, stats.jacobians,
                                stats.factorizations, stats.newton_iterations, stats.linear_iterations})
    all.push_back(static_cast<double>(count));
  all.insert(all.end(), {static_cast<double>(solution.status), static_cast<double>(stats.preconditioner)});
  return same_on_all(all);
}

bool has(const std::string& message, const std::string& part) {
  if (message.find(part) != std::string::npos) return true;
  MESSAGE(message);
  return false;
}

std::string on_rank(int culprit) { return ranks() > 1 ? "on rank " + std::to_string(culprit) + ": " : ""; }

}  // namespace ring
