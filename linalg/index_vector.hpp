// Lists of positions in a vector, and the operations that move elements through them.
#pragma once

#include <taut/linalg/vector_operations.hpp>

#include <algorithm>
#include <initializer_list>
#include <span>
#include <vector>

namespace taut {

/// Indices on a space. They are examined once, here, so that no operation need wait for the device to check
/// them.
template <Space S = HostSpace>
class IndexVector {
 public:
  IndexVector(const S& space, std::span<const int> indices) : indices_(space, indices) { examine(indices); }
  explicit IndexVector(std::span<const int> indices) : indices_(indices) { examine(indices); }
  IndexVector(std::initializer_list<int> indices) : IndexVector(std::span(indices.begin(), indices.size())) {}

  int size() const { return indices_.size(); }
  VectorView<const int, S> view() const { return indices_.view(); }
  bool has_repeats() const { return has_repeats_; }

  /// Throws unless every index is a position in a vector of this length.
  void check_within(const char* operation, int length) const {
    if (size() == 0) return;
    detail::check_index(operation, lowest_, length);
    detail::check_index(operation, highest_, length);
  }

 private:
  void examine(std::span<const int> indices) {
    if (indices.empty()) return;
    std::vector<int> sorted(indices.begin(), indices.end());
    std::sort(sorted.begin(), sorted.end());
    lowest_ = sorted.front();
    highest_ = sorted.back();
    has_repeats_ = std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end();
  }

  Vector<int, S> indices_;
  int lowest_ = 0;
  int highest_ = 0;
  bool has_repeats_ = false;
};

namespace detail {

// It runs on the output's space where it can, so that it is ordered with that vector's other operations.
template <Space S, class Source, class From, WritableVector Out, class To>
void move_elements(const IndexVector<S>& indices, Source x, From from, Out& out, To to) {
  const vector_pass::Move<PortableOf<Out>, Source, From, To> move{x, from, elements(out), to};
  if constexpr (StaticSpace<S>) {
    S::for_each(move);
  } else {
    out.space().resized(indices.size()).for_each(move);
  }
}

template <AnyVector X, AnyVector Out>
void check_apart(const X& x, const Out& out) {
  const std::less<const ElementOf<X>*> before;
  if (before(x.data(), out.data() + out.size()) && before(out.data(), x.data() + x.size())) {
    throw InputError(
        "gather and scatter cannot work in place; give an output that does not overlap the input");
  }
}

}  // namespace detail

/// out[k] = x[indices[k]]
template <WritableVector Out, VectorLike<Out> X, SameMemory<SpaceOf<Out>> S>
void gather(const X& x, const IndexVector<S>& indices, Out&& out) {
  detail::check_lengths("gather", indices.size(), out.size());
  indices.check_within("gather", x.size());
  detail::check_apart(x, out);
  detail::move_elements(indices, detail::elements(x), indices.view().data(), out, vector_pass::InOrder{});
}

/// out[indices[k]] = x[k]
template <WritableVector Out, VectorLike<Out> X, SameMemory<SpaceOf<Out>> S>
void scatter(const X& x, const IndexVector<S>& indices, Out&& out) {
  detail::check_lengths("scatter", indices.size(), x.size());
  indices.check_within("scatter", out.size());
  detail::check_apart(x, out);
  if (indices.has_repeats()) {
    throw InputError("scatter: an index is repeated, so two values would go to one place; list each once");
  }
  detail::move_elements(indices, detail::elements(x), vector_pass::InOrder{}, out, indices.view().data());
}

/// out[indices[k]] = value
template <WritableVector Out, SameMemory<SpaceOf<Out>> S>
void assign_at(ElementOf<Out> value, const IndexVector<S>& indices, Out&& out) {
  indices.check_within("assign_at", out.size());
  const vector_pass::Uniform<detail::PortableOf<Out>> source{element::to_portable(value)};
  detail::move_elements(indices, source, vector_pass::InOrder{}, out, indices.view().data());
}

/// out[indices[k]] = x[indices[k]]
template <WritableVector Out, VectorLike<Out> X, SameMemory<SpaceOf<Out>> S>
void copy_at(const X& x, const IndexVector<S>& indices, Out&& out) {
  detail::check_lengths("copy_at", x.size(), out.size());
  indices.check_within("copy_at", out.size());
  detail::move_elements(indices, detail::elements(x), indices.view().data(), out, indices.view().data());
}

}  // namespace taut
