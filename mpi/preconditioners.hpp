// The sparse preconditioners, for a rank's rows of a matrix: each ignores the columns of the ghosts.
#pragma once

#include <taut/linalg/cloned.hpp>
#include <taut/linalg/preconditioner.hpp>
#include <taut/linalg/vector_passes.hpp>
#include <taut/mpi/space.hpp>
#include <taut/solver/newton/linearization.hpp>

namespace taut::mpi {

template <Space S>
using Rows = CsrMatrix<double, DistributedSpace<S>>;

template <Space S>
using RowsPreconditioner = SparsePreconditioner<DistributedSpace<S>>;

template <Space S>
class LocalPreconditioner final : public RowsPreconditioner<S> {
 public:
  template <class Make>
  LocalPreconditioner(const Rows<S>& a, const Make& make) {
    const SparsePattern& pattern = a.pattern();
    std::vector<int> starts{0};
    std::vector<int> columns;
    std::vector<int> slots;
    for (int i = 0; i < a.rows(); ++i) {
      for (int k = pattern.starts()[i]; k < pattern.starts()[i + 1] && pattern.indices()[k] < a.rows(); ++k) {
        columns.push_back(pattern.indices()[k]);
        slots.push_back(k);
      }
      starts.push_back(static_cast<int>(columns.size()));
    }
    const S& local = a.space().local();
    block_ =
        CsrMatrix<double, S>(SparsePattern(a.rows(), a.rows(), std::move(starts), std::move(columns)), local);
    slots_ = detail::upload(local, slots);
    take_block(a);
    if (a.rows() > 0) of_block_ = make(block_);
  }

  std::unique_ptr<RowsPreconditioner<S>> clone() const override {
    return std::make_unique<LocalPreconditioner>(*this);
  }

  void update(const Rows<S>& a) override {
    take_block(a);
    if (of_block_) of_block_->update(block_);
  }

  void apply(const double* in, double* out) override {
    if (of_block_) of_block_->apply(in, out);
  }

 private:
  void take_block(const Rows<S>& a) {
    using Gather = vector_pass::Move<double, const double*, const int*, vector_pass::InOrder>;
    block_.space()
        .resized(block_.nonzeros())
        .for_each(Gather{a.values(), slots_.data(), block_.values(), {}});
  }

  CsrMatrix<double, S> block_;
  ArrayOf<S, int> slots_;
  detail::Cloned<SparsePreconditioner<S>> of_block_;  // null on a rank with no components
};

// The Krylov stage finds these in place of taut's own.

template <Space S>
std::unique_ptr<RowsPreconditioner<S>> block_jacobi(const Rows<S>& a) {
  return std::make_unique<LocalPreconditioner<S>>(a, taut::block_jacobi<S>);
}

template <Space S>
std::unique_ptr<RowsPreconditioner<S>> multigrid(const Rows<S>& a) {
  return std::make_unique<LocalPreconditioner<S>>(a, taut::multigrid<S>);
}

inline std::unique_ptr<RowsPreconditioner<HostSpace>> incomplete_lu(const Rows<HostSpace>& a) {
  return std::make_unique<LocalPreconditioner<HostSpace>>(a, taut::incomplete_lu);
}

}  // namespace taut::mpi
