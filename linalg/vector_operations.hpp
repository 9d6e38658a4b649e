// Arithmetic and norms on vectors and views of any space. An output comes last, and may be one of the inputs.
#pragma once

#include <taut/linalg/vector.hpp>
#include <taut/linalg/vector_passes.hpp>

#include <cmath>
#include <functional>
#include <limits>

namespace taut {

template <class V>
using MagnitudeOf = element::Real<ElementOf<V>>;

namespace detail {

template <class V>
using PortableOf = element::Portable<ElementOf<V>>;

template <AnyVector X>
auto elements(X& x) -> decltype(element::portable(x.data())) {
  return element::portable(x.data());
}

template <class Operation, AnyVector X, AnyVector Y, WritableVector Out>
void pairwise(const char* name, const X& x, const Y& y, Out& out) {
  check_lengths(name, x.size(), y.size(), out.size());
  out.space().for_each(
      vector_pass::Pairwise<PortableOf<X>, Operation>{elements(x), elements(y), elements(out)});
}

template <AnyVector Y, AnyVector Y0, class Tolerances>
MagnitudeOf<Y> sum_weighted_squares(const Y& y, const Y0& y0, MagnitudeOf<Y> rtol, Tolerances atol) {
  check_lengths("weighted_squared_norm", y.size(), y0.size());
  const vector_pass::WeightedSquare<PortableOf<Y>, Tolerances> term{elements(y), elements(y0), rtol, atol};
  return y.space().reduce(MagnitudeOf<Y>{0}, Sum{}, term);
}

}  // namespace detail

template <WritableVector X>
void fill(X&& x, ElementOf<X> value) {
  x.space().for_each(pass::Fill<detail::PortableOf<X>>{element::to_portable(value), detail::elements(x)});
}

template <WritableVector Out, VectorLike<Out> X>
void copy(const X& x, Out&& out) {
  detail::check_lengths("copy", x.size(), out.size());
  out.space().for_each(pass::Copy<detail::PortableOf<X>>{detail::elements(x), detail::elements(out)});
}

/// y = alpha x + beta y. With beta = 0, y is not read, so it may hold NaN.
template <WritableVector Y, VectorLike<Y> X>
void axpy(ElementOf<Y> alpha, const X& x, ElementOf<Y> beta, Y&& y) {
  using T = detail::PortableOf<Y>;
  detail::check_lengths("axpy", x.size(), y.size());
  const T a = element::to_portable(alpha);
  const T b = element::to_portable(beta);
  T* out = detail::elements(y);
  if (b == T(0)) return y.space().for_each(vector_pass::Scale<T>{a, detail::elements(x), out});
  y.space().for_each(pass::Combine<T>{a, detail::elements(x), b, out, out});
}

/// x = alpha x
template <WritableVector X>
void scale(ElementOf<X> alpha, X&& x) {
  axpy(alpha, x, 0, x);
}

template <WritableVector Out, VectorLike<Out> X, VectorLike<Out> Y>
void add(const X& x, const Y& y, Out&& out) {
  detail::pairwise<std::plus<>>("add", x, y, out);
}

template <WritableVector Out, VectorLike<Out> X, VectorLike<Out> Y>
void subtract(const X& x, const Y& y, Out&& out) {
  detail::pairwise<std::minus<>>("subtract", x, y, out);
}

/// Component by component.
template <WritableVector Out, VectorLike<Out> X, VectorLike<Out> Y>
void multiply(const X& x, const Y& y, Out&& out) {
  detail::pairwise<std::multiplies<>>("multiply", x, y, out);
}

/// Component by component.
template <WritableVector Out, VectorLike<Out> X, VectorLike<Out> Y>
void divide(const X& x, const Y& y, Out&& out) {
  detail::pairwise<std::divides<>>("divide", x, y, out);
}

/// The sum of conj(x[i]) y[i].
template <AnyVector X, VectorLike<X> Y>
ElementOf<X> dot(const X& x, const Y& y) {
  using T = detail::PortableOf<X>;
  detail::check_lengths("dot", x.size(), y.size());
  const T sum =
      x.space().reduce(T(0), Sum{}, vector_pass::InnerProduct<T>{detail::elements(x), detail::elements(y)});
  if constexpr (element::is_complex<T>) {
    return {sum.re, sum.im};
  } else {
    return sum;
  }
}

template <AnyVector X>
MagnitudeOf<X> norm_1(const X& x) {
  const vector_pass::Magnitude<detail::PortableOf<X>> term{detail::elements(x)};
  return x.space().reduce(MagnitudeOf<X>{0}, Sum{}, term);
}

/// NaN if any component is.
template <AnyVector X>
MagnitudeOf<X> norm_max(const X& x) {
  const vector_pass::Magnitude<detail::PortableOf<X>> term{detail::elements(x)};
  return x.space().reduce(MagnitudeOf<X>{0}, Larger{}, term);
}

/// One pass, unless the squares overflow or underflow and must be summed again, scaled.
template <AnyVector X>
MagnitudeOf<X> norm_2(const X& x) {
  using Real = MagnitudeOf<X>;
  using Limits = std::numeric_limits<Real>;
  const auto sum_of_squares = [&x](Real factor) {
    return x.space().reduce(Real{0}, Sum{},
                            vector_pass::Square<detail::PortableOf<X>>{detail::elements(x), factor});
  };
  const Real sum = sum_of_squares(1);
  if (sum >= Limits::min() * static_cast<Real>(x.size()) && sum <= Limits::max()) return std::sqrt(sum);
  const Real largest = norm_max(x);
  if (largest == 0 || !std::isfinite(largest)) return largest;
  const Real factor = element::unit_scale(largest);
  return std::sqrt(sum_of_squares(factor)) / factor;
}

/// The sum of (|y[i]| / (|y0[i]| rtol + atol[i]))^2.
template <AnyVector Y, VectorLike<Y> Y0, AnyVector Atol>
  requires std::same_as<ElementOf<Atol>, MagnitudeOf<Y>> && SameMemory<SpaceOf<Atol>, SpaceOf<Y>>
MagnitudeOf<Y> weighted_squared_norm(const Y& y, const Y0& y0, MagnitudeOf<Y> rtol, const Atol& atol) {
  detail::check_lengths("weighted_squared_norm", y.size(), atol.size());
  return detail::sum_weighted_squares<Y, Y0, const MagnitudeOf<Y>*>(y, y0, rtol, atol.data());
}

/// The same with one atol for all components.
template <AnyVector Y, VectorLike<Y> Y0>
MagnitudeOf<Y> weighted_squared_norm(const Y& y, const Y0& y0, MagnitudeOf<Y> rtol, MagnitudeOf<Y> atol) {
  return detail::sum_weighted_squares(y, y0, rtol, vector_pass::Uniform<MagnitudeOf<Y>>{atol});
}

template <AnyVector G0, VectorLike<G0> G1>
  requires std::floating_point<ElementOf<G0>>
EventScan<ElementOf<G0>> scan_events(const G0& g0, const G1& g1) {
  using Real = ElementOf<G0>;
  detail::check_lengths("scan_events", g0.size(), g1.size());
  return g0.space().reduce(EventScan<Real>::none(), Merge{},
                           vector_pass::ScanEvent<Real>{g0.data(), g1.data()});
}

}  // namespace taut
