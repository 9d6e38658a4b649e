#pragma once

#include <taut/linalg/portability.hpp>

#include <cstddef>

namespace taut {

namespace newton {
class SparseEntries;
double& sparse_entry(SparseEntries& entries, int i, int j);
[[noreturn]] void refuse_entry(std::ptrdiff_t i, std::ptrdiff_t j, int size);
}  // namespace newton

/// What a model's own `jacobian` writes to: `J(i, j)` is df[i]/dy[j], and starts at zero.
class Jacobian {
 public:
  Jacobian(int size, double* column_major) : size_(size), dense_(column_major) {}
  Jacobian(int size, newton::SparseEntries& entries) : size_(size), sparse_(&entries) {}

  TAUT_HD double& operator()(std::ptrdiff_t i, std::ptrdiff_t j) const {
#ifndef __CUDA_ARCH__
    if (i < 0 || j < 0 || i >= size_ || j >= size_) newton::refuse_entry(i, j, size_);
    if (sparse_ != nullptr) return newton::sparse_entry(*sparse_, static_cast<int>(i), static_cast<int>(j));
#endif
    return dense_[i + j * size_];
  }

 private:
  int size_;
  double* dense_ = nullptr;
  newton::SparseEntries* sparse_ = nullptr;
};

}  // namespace taut
