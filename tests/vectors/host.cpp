#include "suite.hpp"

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
