#pragma once

#include <taut/solver/model/scalar.hpp>
#include <taut/solver/model/table.hpp>

#include <vector>

namespace taut {

/// A function given by points, such as a measured input. Beyond its ends it keeps the end values.
class Curve {
 public:
  enum Kind {
    held,  ///< each value holds from its point until the next
    linear,
    cubic,  ///< smooth, and monotone wherever the points are
  };

  constexpr Curve() = default;
  Curve(const std::vector<double>& xs, const std::vector<double>& ys, Kind kind = linear);

  template <class S>
  TAUT_FN auto operator()(S x) const {
    using Result = std::conditional_t<std::is_integral_v<S>, double, S>;
    const Piece& piece = pieces_[find(static_cast<double>(value(x)))];
    const Result u = x - piece.origin;
    return Result(piece.c[0] + u * (piece.c[1] + u * (piece.c[2] + u * piece.c[3])));
  }

 private:
  struct Piece {
    double origin;
    double c[4];
  };

  /// Piece k + 1 starts at point k. Piece 0 lies before the first point.
  TAUT_FN int find(double x) const {
    int low = 0;
    int high = pieces_.size();
    // Points are often evenly spaced, which makes this guess right.
    const double guess = (x - pieces_[0].origin) * density_ + 1;
    if (guess >= 1 && guess < high - 1) {
      const int k = static_cast<int>(guess);
      if (pieces_[k].origin <= x && x < pieces_[k + 1].origin) return k;
    }
    while (high - low > 1) {
      const int middle = (low + high) / 2;
      (pieces_[middle].origin <= x ? low : high) = middle;
    }
    return low;
  }

  Table<Piece> pieces_;
  double density_ = 0;
};

}  // namespace taut
