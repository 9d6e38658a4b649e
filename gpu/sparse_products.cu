#include <taut/gpu/cuda_space.cuh>
#include <taut/gpu/cusparse_plan.hpp>

#include <chrono>
#include <map>
#include <optional>

namespace taut::detail {
namespace {

template <class T>
struct ScaleOutput {
  Accumulator<T> beta;
  T* y;
  __device__ void operator()(int i) const { y[i] = beta == 0 ? 0 : beta * static_cast<Accumulator<T>>(y[i]); }
};

// Which of cuSPARSE's algorithms is quickest depends on the rows' lengths, the type, the number of vectors
// and the card. So the first product of each kind times them all, writing to scratch memory.
template <class T>
int quickest_algorithm(const CsrMatrix<T, CudaSpace>& a, SparseProduct<T> trial) {
  const std::vector<int> algorithms = cuda::sparse_algorithms(trial.layout);
  int quickest = algorithms.front();
  if (algorithms.size() == 1) return quickest;

  const cudaStream_t stream = a.space().stream();
  DeviceArray<T> scratch(static_cast<std::size_t>(a.rows()) * trial.count, stream);
  trial.beta = 0;
  trial.y = scratch.data();
  auto least = std::chrono::steady_clock::duration::max();
  for (const int algorithm : algorithms) {
    try {
      cuda::CusparsePlan<T> plan(a.pattern(), a.view(), trial, algorithm, stream);
      for (int round = 0; round < 3; ++round) {
        const auto start = std::chrono::steady_clock::now();
        plan.run(trial);
        plan.run(trial);
        cuda::check(cudaStreamSynchronize(stream), "multiplying by a sparse matrix");
        const auto time = std::chrono::steady_clock::now() - start;
        if (time < least) quickest = algorithm;
        least = std::min(least, time);
      }
    } catch (const DeviceError&) {
      // The later algorithms may refuse a type, or want more memory than is free.
      if (algorithm == algorithms.front()) throw;
    }
  }
  return quickest;
}

template <class T>
class Plans {
 public:
  void run(const CsrMatrix<T, CudaSpace>& a, const SparseProduct<T>& product) {
    const Kind kind{product.layout, product.count};
    if (!plan_ || kind != kind_) {
      if (!algorithms_.contains(kind)) algorithms_.emplace(kind, quickest_algorithm(a, product));
      plan_.emplace(a.pattern(), a.view(), product, algorithms_.at(kind), a.space().stream());
      kind_ = kind;
    }
    plan_->run(product);
  }

 private:
  using Kind = std::pair<SparseLayout, int>;

  std::map<Kind, int> algorithms_;
  Kind kind_;
  std::optional<cuda::CusparsePlan<T>> plan_;
};

}  // namespace

template <class T, Space S>
void compute(const CsrMatrix<T, S>& a, const SparseProduct<T>& product) {
  if (a.nonzeros() == 0 || product.count == 0) {
    const int length = product.layout == SparseLayout::transposed_vector ? a.columns() : a.rows();
    return a.space().resized(length * product.count).for_each(ScaleOutput<T>{product.beta, product.y});
  }
  std::shared_ptr<void>& kept = a.product_plan().kept;
  if (!kept) kept = std::make_shared<Plans<T>>();
  static_cast<Plans<T>*>(kept.get())->run(a, product);
}

template void compute(const CsrMatrix<double, CudaSpace>&, const SparseProduct<double>&);
template void compute(const CsrMatrix<float, CudaSpace>&, const SparseProduct<float>&);
template void compute(const CsrMatrix<__half, CudaSpace>&, const SparseProduct<__half>&);
template void compute(const CsrMatrix<__nv_bfloat16, CudaSpace>&, const SparseProduct<__nv_bfloat16>&);

}  // namespace taut::detail
