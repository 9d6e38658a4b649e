// Ensembles spread over ranks.
#include "ring.hpp"

#include <taut/mpi/ensemble.hpp>

namespace ring {
namespace {

struct Decay {
  int size = 2;
  static constexpr int outputs = 1;
  double row(int i, double /*t*/, std::span<const double> y, std::span<const double> p) const {
    if (p[0] == 99) throw std::domain_error("no such rate");
    return -(i + 1) * p[0] * y[i];
  }
  double output_row(int /*k*/, double /*t*/, std::span<const double> y, std::span<const double> /*p*/) const {
    return y[0] + y[1];
  }
};

/// Member m of all decays at the rate m + 1.
template <class Real = double>
taut::Ensemble<Decay, Real> members(taut::mpi::Share share, int size = 2) {
  taut::Ensemble<Decay, Real> mine(taut::Problem(Decay{size}, Values(size, 1), {0, 1}, {0}), share.count);
  for (int m = 0; m < share.count; ++m) mine.p(m, 0) = static_cast<Real>(share.first + m + 1);
  return mine;
}

TEST_CASE_TEMPLATE("members are solved in place, and gathered in order", Real, double, float) {
  for (const int total : {0, 1, 2, 7}) {
    const taut::mpi::Share share = taut::mpi::split(MPI_COMM_WORLD, total);
    const auto mine =
        taut::mpi::solve(MPI_COMM_WORLD, members<Real>(share), {.rtol = 1e-5, .save_at = {0.5, 1}});
    CHECK(std::ssize(mine) == share.count);
    for (const int root : {ranks() - 1, taut::mpi::everyone}) {
      const auto all = taut::mpi::gather(MPI_COMM_WORLD, mine, root);
      CHECK(std::ssize(all) == (root == rank() || root == taut::mpi::everyone ? total : 0));
      for (int m = 0; m < std::ssize(all); ++m) {
        const double exact = std::exp(-0.5 * (m + 1));
        CHECK(all.ok(m));
        CHECK(all.last_t(m) == 1);
        CHECK(std::abs(all.y(m, 0, 0) - exact) < 1e-4);
        CHECK(std::abs(all.out(m, 0, 0) - exact - exact * exact) < 1e-4);
        CHECK(std::abs(all.last_y(m, 0) - exact * exact) < 1e-4);
      }
    }
  }
}

TEST_CASE("a failed member, and one with times of its own, keep their places") {
  const taut::mpi::Share share = taut::mpi::split(MPI_COMM_WORLD, 6);
  auto mine = members(share);
  if (rank() == 0) mine.y0(1, 0) = NAN;
  if (rank() == ranks() - 1) mine.set_save_at(mine.size() - 1, {0.1, 0.2, 0.3});
  const auto all =
      taut::mpi::gather(MPI_COMM_WORLD, taut::mpi::solve(MPI_COMM_WORLD, mine), taut::mpi::everyone);
  CHECK(all.status(1) == taut::Status::bad_input);
  CHECK(all.rows() == 3);
  CHECK(all.y(5, 2, 0) == doctest::Approx(std::exp(-6 * 0.3)));
  CHECK(all.y(2, 0, 0) == doctest::Approx(std::exp(-3.0)));
  CHECK(all.last_y(2, 0) == all.y(2, 0, 0));
  CHECK(std::isnan(all.y(2, 1, 0)));
}

TEST_CASE("an exception or bad input in one rank's ensemble reaches all") {
  const taut::mpi::Share share = taut::mpi::split(MPI_COMM_WORLD, 6);
  const bool last = rank() == ranks() - 1;
  const std::string there = on_rank(ranks() - 1);
  auto mine = members(share);
  CHECK(message_of<taut::InputError>([&] {
          taut::mpi::solve(MPI_COMM_WORLD, mine, {.rtol = last ? -1 : 1e-6});
        }).starts_with(there + "rtol is -1"));
  if (last) mine.p(1, 0) = 99;
  CHECK(message_of<taut::mpi::RankError>([&] { taut::mpi::solve(MPI_COMM_WORLD, mine); }) ==
        there + "no such rate");
  if (ranks() == 1) return;
  const auto unlike = taut::mpi::solve(MPI_COMM_WORLD, members(share, last ? 3 : 2));
  CHECK(message_of<taut::InputError>([&] {
          taut::mpi::gather(MPI_COMM_WORLD, unlike);
        }).starts_with("the ranks' members differ"));
}

}  // namespace
}  // namespace ring
