#include <taut/gpu/cuda_space.cuh>
#include <taut/gpu/cusparse_plan.hpp>

#include <algorithm>
#include <optional>

namespace taut::detail {
namespace {

template <class T>
struct ScaleOutput {
  Accumulator<T> beta;
  T* y;
  __device__ void operator()(int i) const { y[i] = beta == 0 ? 0 : beta * static_cast<Accumulator<T>>(y[i]); }
};

/// y = sums + beta y, rounded once.
template <class T>
struct RoundSums {
  const Accumulator<T>* sums;
  Accumulator<T> beta;
  T* y;
  __device__ void operator()(int i) const {
    y[i] = beta == 0 ? sums[i] : sums[i] + beta * static_cast<Accumulator<T>>(y[i]);
  }
};

/// Whether one row is so long that the rest would finish before it, unless it is split.
bool has_outsize_row(const SparsePattern& pattern) {
  const int outsize = std::max(64, pattern.nonzeros() / 4096);
  return std::ranges::adjacent_find(pattern.starts(), [outsize](int start, int end) {
           return end - start > outsize;
         }) != pattern.starts().end();
}

// The quickest in bench_sparse_products. Only ALG3 keeps whole sums in float: the others add parts of a row
// in the type of the output.
template <class T>
int choose_algorithm(const SparsePattern& pattern, SparseLayout layout, int count) {
  if (layout == SparseLayout::vector) return CUSPARSE_SPMV_CSR_ALG1;
  if (layout == SparseLayout::transposed_vector) return CUSPARSE_SPMV_ALG_DEFAULT;
  const bool uneven = has_outsize_row(pattern);
  if (!std::same_as<T, Accumulator<T>>) return uneven ? CUSPARSE_SPMM_CSR_ALG2 : CUSPARSE_SPMM_CSR_ALG3;
  if (layout == SparseLayout::by_columns) return CUSPARSE_SPMM_CSR_ALG1;
  if (!uneven && pattern.nonzeros() / pattern.rows() >= 64) return CUSPARSE_SPMM_CSR_ALG3;
  return count < 8 ? CUSPARSE_SPMM_CSR_ALG1 : CUSPARSE_SPMM_CSR_ALG2;
}

/// One kind of product with one matrix.
template <class T>
class Plan {
 public:
  Plan(const CsrMatrix<T, CudaSpace>& a, const SparseProduct<T>& product)
      : layout_(product.layout), count_(product.count) {
    const int algorithm = choose_algorithm<T>(a.pattern(), layout_, count_);
    if (!std::same_as<T, Sum> && algorithm == CUSPARSE_SPMM_CSR_ALG2) {
      sums_ = Vector<Sum, CudaSpace>(a.space().resized(a.rows() * count_));
      summing_.emplace(a.pattern(), a.view(), into_sums(product), algorithm, a.space().stream());
    } else {
      direct_.emplace(a.pattern(), a.view(), product, algorithm, a.space().stream());
    }
  }

  bool serves(const SparseProduct<T>& product) const {
    return product.layout == layout_ && product.count == count_;
  }

  void run(const SparseProduct<T>& product) {
    if (direct_) return direct_->run(product);
    summing_->run(into_sums(product));
    sums_.space().for_each(RoundSums<T>{sums_.data(), product.beta, product.y});
  }

 private:
  using Sum = Accumulator<T>;

  SparseProduct<T, Sum> into_sums(const SparseProduct<T>& product) {
    return {layout_, count_, product.alpha, product.x, 0, sums_.data()};
  }

  SparseLayout layout_;
  int count_;
  Vector<Sum, CudaSpace> sums_;
  std::optional<cuda::CusparsePlan<T>> direct_;
  std::optional<cuda::CusparsePlan<T, Sum>> summing_;
};

}  // namespace

template <class T, Space S>
void compute(const CsrMatrix<T, S>& a, const SparseProduct<T>& product) {
  if (a.nonzeros() == 0 || product.count == 0) {
    const int length = product.layout == SparseLayout::transposed_vector ? a.columns() : a.rows();
    return a.space().resized(length * product.count).for_each(ScaleOutput<T>{product.beta, product.y});
  }
  std::shared_ptr<void>& kept = a.product_plan().kept;
  const auto plan = [&] { return static_cast<Plan<T>*>(kept.get()); };
  if (!kept || !plan()->serves(product)) {
    kept.reset();  // first, so that two workspaces need not fit at once
    kept = std::make_shared<Plan<T>>(a, product);
  }
  plan()->run(product);
}

template void compute(const CsrMatrix<double, CudaSpace>&, const SparseProduct<double>&);
template void compute(const CsrMatrix<float, CudaSpace>&, const SparseProduct<float>&);
template void compute(const CsrMatrix<__half, CudaSpace>&, const SparseProduct<__half>&);
template void compute(const CsrMatrix<__nv_bfloat16, CudaSpace>&, const SparseProduct<__nv_bfloat16>&);

}  // namespace taut::detail
