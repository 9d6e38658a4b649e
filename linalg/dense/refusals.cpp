#include <taut/linalg/dense/refusals.hpp>

#include <fmt/core.h>

#include <string>

namespace taut::dense {
namespace {

std::string name_matrices(const std::vector<int>& matrices) {
  if (matrices.size() == 1) return fmt::format("matrix {}", matrices.front());
  return fmt::format("matrix {} (and {} more)", matrices.front(), matrices.size() - 1);
}

}  // namespace

MatrixShape check_square(const char* operation, MatrixShape a) {
  if (a.rows == a.cols) return a;
  throw InputError(fmt::format("{} needs a square matrix, not {} x {}; use Qr::solve or Svd::solve",
                               operation, a.rows, a.cols));
}

void check_tall(MatrixShape a) {
  if (a.rows >= a.cols) return;
  throw InputError(fmt::format(
      "Qr::solve: a {} x {} matrix has more unknowns than equations; Svd::solve gives the shortest solution",
      a.rows, a.cols));
}

void check_right_hand_side(const char* operation, MatrixShape a, MatrixShape b) {
  if (a.rows == b.rows && a.count == b.count) return;
  throw InputError(
      fmt::format("{}: B has {} rows and a batch of {}; give it {} rows and a batch of {}, as A has",
                  operation, b.rows, b.count, a.rows, a.count));
}

void check_cutoff(double cutoff) {
  if (cutoff >= 0 && cutoff <= 1) return;
  throw InputError(
      fmt::format("the cutoff is {}; give a fraction of the largest singular value, from 0 to 1", cutoff));
}

void refuse_singular(const char* operation, const std::vector<int>& matrices) {
  throw InputError(fmt::format(
      "{}: {} is singular or not finite; Svd::solve takes singular matrices, and solve_in_place solves the "
      "rest of a batch",
      operation, name_matrices(matrices)));
}

void refuse_failed_svd(const std::vector<int>& matrices) {
  throw InputError(
      fmt::format("Svd::solve: {} is not finite or did not converge; look for NaN and infinity in it",
                  name_matrices(matrices)));
}

}  // namespace taut::dense
