// The errors of the dense factorizations. Each throws an InputError.
#pragma once

#include <taut/linalg/dense/matrix.hpp>

#include <vector>

namespace taut::dense {

/// Gives its shape back.
MatrixShape check_square(const char* operation, MatrixShape a);
void check_tall(MatrixShape a);
void check_right_hand_side(const char* operation, MatrixShape a, MatrixShape b);
void check_cutoff(double cutoff);

[[noreturn]] void refuse_singular(const char* operation, const std::vector<int>& matrices);
[[noreturn]] void refuse_failed_svd(const std::vector<int>& matrices);

}  // namespace taut::dense
