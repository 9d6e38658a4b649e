#include <taut/gpu/cuda_space.cuh>
#include <taut/gpu/cusparse_plan.hpp>

namespace taut::detail {
namespace {

template <class T>
struct ScaleOutput {
  Accumulator<T> beta;
  T* y;
  __device__ void operator()(int i) const { y[i] = beta == 0 ? 0 : beta * static_cast<Accumulator<T>>(y[i]); }
};

int best_algorithm(SparseLayout layout) {
  switch (layout) {
    case SparseLayout::by_columns: return CUSPARSE_SPMM_CSR_ALG1;
    case SparseLayout::by_rows: return CUSPARSE_SPMM_CSR_ALG2;
    default: return CUSPARSE_SPMV_CSR_ALG1;
  }
}

}  // namespace

template <class T, Space S>
void compute(const CsrMatrix<T, S>& a, const SparseProduct<T>& product) {
  if (a.nonzeros() == 0 || product.count == 0) {
    const int length = product.layout == SparseLayout::transposed_vector ? a.columns() : a.rows();
    return a.space().resized(length * product.count).for_each(ScaleOutput<T>{product.beta, product.y});
  }
  using Plan = cuda::CusparsePlan<T>;
  std::shared_ptr<void>& kept = a.product_plan().kept;
  if (!kept || !static_cast<const Plan*>(kept.get())->serves(product)) {
    kept = std::make_shared<Plan>(a.pattern(), a.view(), product, best_algorithm(product.layout),
                                  a.space().stream());
  }
  static_cast<Plan*>(kept.get())->run(product);
}

template void compute(const CsrMatrix<double, CudaSpace>&, const SparseProduct<double>&);
template void compute(const CsrMatrix<float, CudaSpace>&, const SparseProduct<float>&);
template void compute(const CsrMatrix<__half, CudaSpace>&, const SparseProduct<__half>&);
template void compute(const CsrMatrix<__nv_bfloat16, CudaSpace>&, const SparseProduct<__nv_bfloat16>&);

}  // namespace taut::detail
