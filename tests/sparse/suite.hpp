// The tests that every space passes. The file that includes this names the space `Tested`.
#pragma once

#include "preconditioner_suite.hpp"

namespace sparse_test {

TEST_CASE("products match the triplets' own") {
  check_products<double, Tested>();
  check_products<float, Tested>();
}

TEST_CASE("a borrowed matrix follows its arrays") { check_borrowing<Tested>(); }
TEST_CASE("a copy has values of its own") { check_copies<Tested>(); }
TEST_CASE("bad indices and sizes are refused") { check_refusals<Tested>(); }

TEST_CASE("block Jacobi and multigrid invert cells that do not touch") {
  check_exact_on_separate_cells<Tested>(taut::block_jacobi);
  check_exact_on_separate_cells<Tested>(taut::multigrid);
}

TEST_CASE("preconditioners repeat, update and clone to the bit") {
  check_contract<Tested>(taut::block_jacobi);
  check_contract<Tested>(taut::multigrid);
}

TEST_CASE("preconditioners stay finite on singular matrices") {
  check_finite_on_any_matrix<Tested>(taut::block_jacobi);
  check_finite_on_any_matrix<Tested>(taut::multigrid);
}

TEST_CASE("multigrid converges whatever the grid, the step and the rows' scale") {
  check_multigrid_converges<Tested>();
}

}  // namespace sparse_test
