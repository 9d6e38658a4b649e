// cuSPARSE's generic products, analysed once and run many times. For the library and its benchmarks only.
#pragma once

#include <taut/gpu/runtime.hpp>
#include <taut/linalg/sparse_products.hpp>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cusparse.h>

#include <memory>
#include <string>
#include <type_traits>

namespace taut::cuda {

inline void check(cusparseStatus_t status, const char* doing) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) check(cudaErrorMemoryAllocation, doing);
  throw DeviceError(std::string("cuSPARSE failed while ") + doing + ": " + cusparseGetErrorString(status));
}

template <class T>
inline constexpr cudaDataType sparse_data_type = std::same_as<T, double>   ? CUDA_R_64F
                                                 : std::same_as<T, float>  ? CUDA_R_32F
                                                 : std::same_as<T, __half> ? CUDA_R_16F
                                                                           : CUDA_R_16BF;

/// The matrix has at least one entry, and its arrays outlive the plan.
template <class T, class Output = T>
class CusparsePlan {
 public:
  using Layout = detail::SparseLayout;
  using Product = detail::SparseProduct<T, Output>;

  /// `algorithm` is a cusparseSpMVAlg_t for one vector, and otherwise a cusparseSpMMAlg_t.
  CusparsePlan(const SparsePattern& pattern, CsrView<T> a, const Product& product, int algorithm,
               cudaStream_t stream)
      : layout_(product.layout), count_(product.count), algorithm_(algorithm) {
    check(cusparseCreate(into(handle_)), "starting");
    check(cusparseSetStream(handle_.get(), stream), "starting");
    check(cusparseCreateConstCsr(into(matrix_), pattern.rows(), pattern.columns(), pattern.nonzeros(),
                                 a.starts, a.indices, a.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, sparse_data_type<T>),
          "describing a matrix");
    const bool transposed = layout_ == Layout::transposed_vector;
    describe(x_, transposed ? pattern.rows() : pattern.columns(), const_cast<T*>(product.x));
    describe(y_, transposed ? pattern.columns() : pattern.rows(), product.y);

    std::size_t bytes = 0;
    check(call(cusparseSpMV_bufferSize, cusparseSpMM_bufferSize, product, &bytes), "sizing a workspace");
    workspace_ = DeviceArray<std::byte>(bytes, stream);
    if (transposed) return;  // a scatter has nothing to analyse
    check(call(cusparseSpMV_preprocess, cusparseSpMM_preprocess, product, workspace_.data()),
          "analysing a matrix");
  }

  /// Of the layout and count that the plan was made for.
  void run(const Product& product) {
    point(x_, const_cast<T*>(product.x));
    point(y_, product.y);
    check(call(cusparseSpMV, cusparseSpMM, product, workspace_.data()), "multiplying");
  }

 private:
  struct Destroy {
    void operator()(cusparseHandle_t handle) const { cusparseDestroy(handle); }
    void operator()(cusparseConstSpMatDescr_t matrix) const { cusparseDestroySpMat(matrix); }
    void operator()(cusparseDnVecDescr_t vector) const { cusparseDestroyDnVec(vector); }
    void operator()(cusparseDnMatDescr_t matrix) const { cusparseDestroyDnMat(matrix); }
  };

  template <class Pointer>
  using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, Destroy>;

  struct Dense {
    Owned<cusparseDnVecDescr_t> vector;
    Owned<cusparseDnMatDescr_t> matrix;
  };

  // C++23's std::out_ptr.
  template <class Object>
  struct Into {
    std::unique_ptr<Object, Destroy>& owner;
    Object* made = nullptr;
    ~Into() { owner.reset(made); }
    operator Object**() { return &made; }
  };

  template <class Object>
  static Into<Object> into(std::unique_ptr<Object, Destroy>& owner) {
    return {owner};
  }

  bool one_vector() const { return layout_ == Layout::vector || layout_ == Layout::transposed_vector; }

  template <class E>
  void describe(Dense& dense, int length, E* values) const {
    constexpr cudaDataType type = sparse_data_type<E>;
    const bool by_rows = layout_ == Layout::by_rows;
    check(one_vector() ? cusparseCreateDnVec(into(dense.vector), length, values, type)
                       : cusparseCreateDnMat(into(dense.matrix), length, count_, by_rows ? count_ : length,
                                             values, type, by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL),
          "describing an operand");
  }

  void point(Dense& dense, void* values) const {
    check(one_vector() ? cusparseDnVecSetValues(dense.vector.get(), values)
                       : cusparseDnMatSetValues(dense.matrix.get(), values),
          "describing an operand");
  }

  // The three stages of a product differ only in their last argument.
  template <class ForVector, class ForMatrix, class Last>
  cusparseStatus_t call(ForVector for_vector, ForMatrix for_matrix, const Product& product, Last last) const {
    constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    constexpr cudaDataType sums = sparse_data_type<Accumulator<T>>;
    if (one_vector()) {
      return for_vector(handle_.get(), layout_ == Layout::vector ? plain : CUSPARSE_OPERATION_TRANSPOSE,
                        &product.alpha, matrix_.get(), x_.vector.get(), &product.beta, y_.vector.get(), sums,
                        static_cast<cusparseSpMVAlg_t>(algorithm_), last);
    }
    return for_matrix(handle_.get(), plain, plain, &product.alpha, matrix_.get(), x_.matrix.get(),
                      &product.beta, y_.matrix.get(), sums, static_cast<cusparseSpMMAlg_t>(algorithm_), last);
  }

  Layout layout_;
  int count_;
  int algorithm_;
  Owned<cusparseHandle_t> handle_;
  Owned<cusparseConstSpMatDescr_t> matrix_;
  Dense x_;
  Dense y_;
  DeviceArray<std::byte> workspace_;
};

}  // namespace taut::cuda
