#include <linking/models.hpp>

#include <doctest/doctest.h>

#include <numbers>

TEST_CASE("one model solves from a .cpp and a .cu file of the same program") {
  for (const std::vector<double>& results : {decays(), decays_by_nvcc()}) {
    for (const double y : results) CHECK(y == doctest::Approx(1 / std::numbers::e).epsilon(1e-5));
  }
}
