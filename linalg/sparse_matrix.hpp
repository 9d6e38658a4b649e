// Sparse matrices, stored by rows (CSR) or by columns (CSC), on any space of run-time size.
#pragma once

#include <taut/linalg/host_space.hpp>
#include <taut/linalg/sparse_pattern.hpp>
#include <taut/linalg/vector.hpp>

#include <concepts>
#include <memory>
#include <type_traits>
#include <vector>

namespace taut {

/// The type in which sums of T are taken: `float` for the GPU's 16-bit types.
template <class T>
using Accumulator = std::conditional_t<(sizeof(T) < sizeof(float)), float, T>;

template <class T>
struct Triplet {
  int row;
  int column;
  T value;
};

/// A CSR matrix as a pass takes it, so that a product can be fused with other work.
template <class T>
struct CsrView {
  const int* starts;
  const int* indices;
  const T* values;

  /// Component i of A x.
  TAUT_FN Accumulator<T> row_times(int i, const T* x) const {
    Accumulator<T> sum = 0;
    for (int k = starts[i], end = starts[i + 1]; k < end; ++k) {
      sum += static_cast<Accumulator<T>>(values[k]) * static_cast<Accumulator<T>>(x[indices[k]]);
    }
    return sum;
  }
};

namespace detail {

template <Space S, class T>
ArrayOf<S, T> upload(const S& space, const std::vector<T>& host) {
  ArrayOf<S, T> array = space.resized(static_cast<int>(host.size())).template allocate<T>();
  space.from_host(host.data(), array.data(), host.size());
  return array;
}

template <Space S, class T>
std::vector<T> download(const S& space, const T* here, int count) {
  return to_host(VectorView(space.resized(count), here));
}

template <class V, class T, class S>
concept VectorOf = AnyVector<V> && std::same_as<ElementOf<V>, T> && std::same_as<SpaceOf<V>, S>;

/// A pattern and its arrays on a space. It never changes, so copies of a matrix share it.
template <Space S>
struct PlacedPattern {
  PlacedPattern(SparsePattern pattern, const int* borrowed_starts, const int* borrowed_indices)
      : host(std::move(pattern)), starts(borrowed_starts), indices(borrowed_indices) {}

  PlacedPattern(SparsePattern pattern, const S& space) : host(std::move(pattern)) {
    if constexpr (std::same_as<S, HostSpace>) {
      starts = host.starts().data();
      indices = host.indices().data();
    } else {
      own_starts = upload(space, host.starts());
      own_indices = upload(space, host.indices());
      starts = own_starts.data();
      indices = own_indices.data();
    }
  }

  SparsePattern host;
  ArrayOf<S, int> own_starts;
  ArrayOf<S, int> own_indices;
  const int* starts = nullptr;
  const int* indices = nullptr;
};

/// What a back end keeps from one product to the next. It points at one matrix's values, so a copy is empty.
struct ProductPlan {
  ProductPlan() = default;
  ProductPlan(const ProductPlan& /*other*/) noexcept {}
  ProductPlan& operator=(const ProductPlan& other) noexcept {
    if (this != &other) kept.reset();
    return *this;
  }
  ~ProductPlan() = default;

  std::shared_ptr<void> kept;
};

}  // namespace detail

/// Compressed sparse rows. The pattern is fixed; the values may change. A copy shares the pattern and has
/// values of its own, unless they are borrowed. Of the `space` given, only the place matters, not the size.
template <class T, Space S = HostSpace>
class CsrMatrix {
 public:
  /// With `values` in host memory, one for each entry of the pattern.
  CsrMatrix(SparsePattern pattern, const std::vector<T>& values, const S& space = S())
      : CsrMatrix(std::make_shared<const Placed>(std::move(pattern), space), space) {
    detail::require_count(std::ssize(values), nonzeros(), "the values of a sparse matrix");
    own_values_ = detail::upload(space, values);
  }

  /// With every value zero.
  explicit CsrMatrix(SparsePattern pattern = {}, const S& space = S())
      : CsrMatrix(std::make_shared<const Placed>(std::move(pattern), space), space) {
    own_values_ = space.resized(nonzeros()).template allocate<T>();
    space.resized(nonzeros()).for_each(pass::Fill<T>{T{}, own_values_.data()});
  }

  /// The triplets may come in any order; those at one position are summed.
  static CsrMatrix from_triplets(int rows, int columns, const std::vector<Triplet<T>>& triplets,
                                 const S& space = S()) {
    return summed(pattern_of(rows, columns, triplets), triplets, false, space);
  }

  /// Uses arrays that live on the space, and outlive the matrix. The indices are checked, and must not
  /// change.
  template <detail::VectorOf<int, S> Indices>
  static CsrMatrix borrow(int rows, int columns, const Indices& starts, const Indices& indices,
                          const VectorView<T, S>& values) {
    SparsePattern pattern(rows, columns, to_host(starts), to_host(indices));
    detail::require_count(values.size(), pattern.nonzeros(), "the values of a sparse matrix");
    CsrMatrix matrix(std::make_shared<const Placed>(std::move(pattern), starts.data(), indices.data()),
                     values.space());
    matrix.borrowed_values_ = values.data();
    return matrix;
  }

  int rows() const { return pattern().rows(); }
  int columns() const { return pattern().columns(); }
  int nonzeros() const { return pattern().nonzeros(); }
  const SparsePattern& pattern() const { return placed_->host; }
  std::shared_ptr<const SparsePattern> shared_pattern() const { return {placed_, &placed_->host}; }

  /// The space of the rows.
  const S& space() const { return space_; }

  // These point into the space's memory.
  const int* starts() const { return placed_->starts; }
  const int* indices() const { return placed_->indices; }
  T* values() { return borrowed_values_ != nullptr ? borrowed_values_ : own_values_.data(); }
  const T* values() const { return borrowed_values_ != nullptr ? borrowed_values_ : own_values_.data(); }
  CsrView<T> view() const { return {starts(), indices(), values()}; }

  std::vector<T> values_to_host() const { return detail::download(space_, values(), nonzeros()); }

  /// For the back ends.
  detail::ProductPlan& product_plan() const { return plan_; }

 private:
  template <class, Space>
  friend class CscMatrix;
  using Placed = detail::PlacedPattern<S>;

  CsrMatrix(std::shared_ptr<const Placed> placed, const S& space)
      : space_(space.resized(placed->host.rows())), placed_(std::move(placed)) {}

  static SparsePattern pattern_of(int rows, int columns, const std::vector<Triplet<T>>& triplets) {
    std::vector<SparsePattern::Position> positions;
    positions.reserve(triplets.size());
    for (const Triplet<T>& entry : triplets) positions.push_back({entry.row, entry.column});
    return {rows, columns, positions};
  }

  static CsrMatrix summed(SparsePattern pattern, const std::vector<Triplet<T>>& triplets, bool transposed,
                          const S& space) {
    std::vector<Accumulator<T>> sums(static_cast<std::size_t>(pattern.nonzeros()));
    for (const auto& [i, j, value] : triplets) {
      sums[transposed ? pattern.find(j, i) : pattern.find(i, j)] += static_cast<Accumulator<T>>(value);
    }
    return CsrMatrix(std::move(pattern), std::vector<T>(sums.begin(), sums.end()), space);
  }

  S space_;
  std::shared_ptr<const Placed> placed_;
  ArrayOf<S, T> own_values_;
  T* borrowed_values_ = nullptr;
  mutable detail::ProductPlan plan_;
};

/// Compressed sparse columns, whose arrays are those of its transpose in CSR.
template <class T, Space S = HostSpace>
class CscMatrix {
 public:
  using Transposed = CsrMatrix<T, S>;

  static CscMatrix from_triplets(int rows, int columns, const std::vector<Triplet<T>>& triplets,
                                 const S& space = S()) {
    return CscMatrix(Transposed::summed(Transposed::pattern_of(rows, columns, triplets).transposed(),
                                        triplets, true, space));
  }

  /// `starts` has one element for each column and one more; `indices` holds rows.
  template <detail::VectorOf<int, S> Indices>
  static CscMatrix borrow(int rows, int columns, const Indices& starts, const Indices& indices,
                          const VectorView<T, S>& values) {
    return CscMatrix(Transposed::borrow(columns, rows, starts, indices, values));
  }

  int rows() const { return transposed_.columns(); }
  int columns() const { return transposed_.rows(); }
  int nonzeros() const { return transposed_.nonzeros(); }
  T* values() { return transposed_.values(); }
  const T* values() const { return transposed_.values(); }
  const Transposed& transposed() const { return transposed_; }

 private:
  explicit CscMatrix(Transposed transposed) : transposed_(std::move(transposed)) {}

  Transposed transposed_;
};

}  // namespace taut
