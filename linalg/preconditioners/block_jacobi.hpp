#pragma once

#include <taut/linalg/preconditioners/blocks.hpp>

namespace taut {
namespace detail {

template <int N>
struct InvertCell {
  BlockSize<N> size;
  Cells cells;
  CsrView<double> a;
  double* inverses;

  TAUT_INLINE void operator()(int cell) const {
    double* block = size.block(inverses, cell);
    double scale[BlockSize<N>::capacity];
    for (int k = 0; k < size(); ++k) {
      double* row = size.segment(block, k);
      for (int m = 0; m < size(); ++m) row[m] = 0;
      scale[k] = 0;
      const int i = cells.unknown(cell, k);
      for (int e = a.starts[i]; e < a.starts[i + 1]; ++e) {
        scale[k] += std::abs(a.values[e]);
        if (cells.cell_of(a.indices[e]) == cell) row[cells.species_of(a.indices[e])] = a.values[e];
      }
    }
    invert(size, block, scale);
  }
};

template <int N>
struct SolveCell {
  static constexpr bool elementwise = N > 0;
  BlockSize<N> size;
  Cells cells;
  const double* inverses;
  const double* in;
  double* out;

  TAUT_INLINE void operator()(int cell) const {
    double b[BlockSize<N>::capacity] = {};
    for (int k = 0; k < size(); ++k) b[k] = in[cells.unknown(cell, k)];
    for (int k = 0; k < size(); ++k)
      out[cells.unknown(cell, k)] = row_times(size, size.block(inverses, cell), k, b);
  }

  template <class Run>
  void cases(const Run& run) const {
    with_constant<0, 1>(cells.interleaved ? 1 : 0, [&, this](int interleaved) {
      run(SolveCell{size, {cells.count, N, interleaved != 0}, inverses, in, out});
    });
  }
};

template <class S, int N>
class BlockJacobi final : public SparsePreconditioner<S> {
 public:
  BlockJacobi(const CsrMatrix<double, S>& a, Cells cells)
      : space_(a.space().resized(cells.count)),
        cells_(cells),
        pattern_(a.shared_pattern()),
        inverses_(allocate_doubles(space_, a.rows(), cells.species)) {}

  std::unique_ptr<SparsePreconditioner<S>> clone() const override {
    return std::make_unique<BlockJacobi>(*this);
  }

  void update(const CsrMatrix<double, S>& a) override {
    require_same(a.pattern(), *pattern_);
    space_.for_each(InvertCell<N>{{cells_.species}, cells_, a.view(), inverses_.data()});
  }

  void apply(const double* in, double* out) override {
    space_.for_each(SolveCell<N>{{cells_.species}, cells_, inverses_.data(), in, out});
  }

 private:
  S space_;
  Cells cells_;
  std::shared_ptr<const SparsePattern> pattern_;
  ArrayOf<S, double> inverses_;
};

}  // namespace detail

template <Space S>
std::unique_ptr<SparsePreconditioner<S>> block_jacobi(const CsrMatrix<double, S>& a) {
  return detail::make_for_cells<detail::BlockJacobi>(a);
}

}  // namespace taut
