#include <taut/linalg/krylov.hpp>

#include "suite.hpp"

namespace {

/// Counts its visits, and measures x.
struct Tally {
  static constexpr bool elementwise = true;
  const double* x;
  double* visits;
  taut::Magnitude operator()(int i) const {
    visits[i] += 1;
    return taut::Magnitude::of(x[i]);
  }
};

struct AddIndex {
  double* sums;
  static int compute(int i) { return i; }
  void sink(int i, int computed) const { sums[i] += computed; }
};

}  // namespace

TEST_CASE("elementwise and paired passes reach each component once") {
  for (const int size : {0, 1, 2, 3, 4, 7, 33, 32'768, 50'001}) {
    INFO("size ", size);
    const taut::HostSpace space(size);
    std::vector<double> x(size);
    std::vector<double> visits(size + 1);
    std::vector<double> expected(size + 1);
    double squares = 0;
    for (int i = 0; i < size; ++i) {
      x[i] = size - i;
      squares += x[i] * x[i];
      expected[i] = 2 + i;
    }
    const Tally tally{x.data(), visits.data()};
    space.for_each(tally);
    space.for_each(AddIndex{visits.data()});
    const taut::Magnitude found = space.reduce(taut::Magnitude{}, taut::Merge{}, tally);
    CHECK(visits == expected);
    CHECK(found.squares == squares);
    CHECK(found.largest_square == 1.0 * size * size);
    if (size == 0) continue;
    x[size / 2] = std::nan("");
    CHECK(std::isnan(space.reduce(taut::Magnitude{}, taut::Merge{}, tally).squares));
  }
}

TEST_CASE("a reduction gives the same bits on narrow and on wide registers") {
  std::vector<double> x(1003);
  std::vector<double> visits(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::tan(static_cast<double>(i));
  const taut::detail::FoldElements<taut::Magnitude, taut::Merge, Tally> loop{
      0, 1003, {}, {}, {x.data(), visits.data()}};
  CHECK(taut::detail::run_narrow(loop).squares == taut::detail::run_vectorized(loop).squares);
}

TEST_CASE_TEMPLATE("host vectors agree with plain loops", T, float, double, std::complex<float>,
                   std::complex<double>) {
  for (const int size : {0, 1, 7, 8191, 8192, 50'001}) suite::properties<T>(taut::HostSpace(size));
}

TEST_CASE("fixed vectors agree with plain loops") {
  suite::properties<double>(taut::FixedSpace<0>{});
  suite::properties<float>(taut::FixedSpace<1>{});
  suite::properties<double>(taut::FixedSpace<5>{});
  suite::properties<std::complex<double>>(taut::FixedSpace<3>{});
}

TEST_CASE_TEMPLATE("worked cases and bad input", S, taut::HostSpace, taut::FixedSpace<1>) {
  suite::worked_cases<S>();
}
