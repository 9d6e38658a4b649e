// Points on a ring, of which each rank holds an arc, and the model that most tests run on it.
#pragma once

#include <taut/mpi/solve.hpp>

#include <doctest/doctest.h>

#include <functional>
#include <string>
#include <vector>

namespace ring {

using Values = std::vector<double>;

int rank();
int ranks();

/// The ghosts are the `reach` points before the arc and those after it. A whole ring needs none.
struct Arc {
  int total;
  int first = 0;
  int size = total;
  int reach = 0;

  std::vector<long long> ghosts() const;
  int before(int i) const { return i > 0 ? i - 1 : (reach > 0 ? size : size - 1); }
  int after(int i) const { return i < size - 1 ? i + 1 : (reach > 0 ? size + reach : 0); }
  auto bend(int i, auto u) const { return u[before(i)] - 2 * u[i] + u[after(i)]; }
  bool owns(int point) const { return first <= point && point < first + size; }

  /// offset + cos(2 pi (point + 0.3) / total), at each of its points.
  Values wave(double offset = 0) const;
  /// `bend` of that cosine is minus this times the cosine.
  double eigenvalue() const;
};

/// This rank's arc. The rank `idle` gets no points, unless it is the only one.
Arc arc(int total, int idle = -1);
/// An even split, and one with each rank idle in turn.
std::vector<Arc> arcs(int total);

/// u' = p0 bend(u) + p1 - p2 u^3. A point that rises to `threshold` falls to zero, and kicks the next one.
struct Cells : Arc {
  int events = 0;
  double threshold = 1;
  int outputs = size > 0 ? 1 : 0;
  /// Sees the name of each member that is called.
  std::function<void(const char*)> spy{};

  void note(const char* member) const {
    if (spy) spy(member);
  }

  auto stiff_row(int i, auto /*t*/, auto u, auto p) const { return p[0] * bend(i, u); }
  auto row(int i, auto t, auto u, auto p) const {
    if (i == 0) note("row");
    return stiff_row(i, t, u, p) + p[1] - p[2] * u[i] * u[i] * u[i];
  }
  auto event_row(int k, auto /*t*/, auto u, auto /*p*/) const {
    note("event");
    return sqrt(u[k] + 10) - std::sqrt(threshold + 10);
  }
  int direction(int /*k*/) const { return 1; }
  taut::Action on_event(int point, double /*t*/, taut::View<double> u, taut::View<double> /*p*/) const {
    note("on_event");
    const int next = (point + 1) % total;
    if (owns(next)) u[next - first] += 0.01 * u[before(next - first)];
    if (owns(point)) u[point - first] = 0;
    return owns(point) && point == total - 2 ? taut::stop : taut::resume;
  }
  void on_jump(int /*k*/, double /*t*/, taut::View<double> u, taut::View<double> p) const {
    note("on_jump");
    if (owns(0)) u[0] = u[before(0)] + 0.05;
    p[0] *= 2;
  }
  auto output_row(int /*k*/, auto /*t*/, auto u, auto /*p*/) const {
    note("output");
    return u[0] - u[before(0)];
  }
};

// These compile the solves of Cells once.
taut::mpi::LocalSolution solve(const taut::Problem<Cells>& problem, const taut::Options& options,
                               taut::Method method = taut::Method::automatic, MPI_Comm comm = MPI_COMM_WORLD);
taut::Solution solve_alone(const taut::Problem<Cells>& problem, const taut::Options& options,
                           taut::Method method = taut::Method::automatic);

/// The largest difference of a slice from its part of the whole. Infinite if it is not finite.
double distance(std::span<const double> slice, std::span<const double> whole, long long first = 0);
/// Of all rows, which must be at the same times.
double distance(const taut::mpi::LocalSolution& part, const taut::Solution& whole);

bool same_on_all(const Values& values);
bool same_on_all(const std::string& text);
/// The times, events, status and statistics.
bool same_on_all(const taut::Solution& solution);

/// The message of the error that `work` throws, which is checked to be the same on all ranks.
template <class Error>
std::string message_of(const std::function<void()>& work) {
  std::string message = "nothing was thrown";
  try {
    work();
  } catch (const Error& error) {
    message = error.what();
  }
  CHECK(same_on_all(message));
  return message;
}

/// Prints the message if it lacks the part.
bool has(const std::string& message, const std::string& part);

/// How a message starts that is about one rank.
std::string on_rank(int culprit);

}  // namespace ring
