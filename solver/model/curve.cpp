#include <taut/linalg/error.hpp>
#include <taut/solver/model/curve.hpp>

#include <fmt/format.h>

#include <cmath>

namespace taut {
namespace {

void check_points(const std::vector<double>& xs, const std::vector<double>& ys) {
  if (xs.empty() || xs.size() != ys.size()) {
    throw InputError(
        fmt::format("a Curve got {} x values and {} y values; give one y for each x, and at least one",
                    xs.size(), ys.size()));
  }
  for (std::size_t k = 0; k < xs.size(); ++k) {
    if (!std::isfinite(xs[k]) || !std::isfinite(ys[k])) {
      throw InputError(
          fmt::format("point {} of a Curve is ({}, {}); remove points that are not finite", k, xs[k], ys[k]));
    }
    if (k > 0 && xs[k] <= xs[k - 1]) {
      throw InputError(fmt::format("a Curve's x[{}] = {} follows {}; sort the points by x and remove repeats",
                                   k, xs[k], xs[k - 1]));
    }
  }
}

/// Slopes that keep a cubic monotone. Fritsch & Butland, SIAM J. Sci. Stat. Comput. 5 (1984) 300-304.
std::vector<double> monotone_slopes(const std::vector<double>& xs, const std::vector<double>& chords) {
  std::vector<double> slopes(xs.size(), 0.0);
  if (chords.empty()) return slopes;
  for (std::size_t k = 1; k < chords.size(); ++k) {
    if (chords[k - 1] * chords[k] <= 0) continue;
    const double before = xs[k] - xs[k - 1];
    const double after = xs[k + 1] - xs[k];
    slopes[k] =
        3 * (before + after) / ((2 * after + before) / chords[k - 1] + (after + 2 * before) / chords[k]);
  }
  // No curvature at the ends. These slopes lie between 0 and 1.5 chords, which is monotone too.
  const bool one_piece = chords.size() == 1;
  slopes.front() = one_piece ? chords[0] : (3 * chords.front() - slopes[1]) / 2;
  slopes.back() = one_piece ? chords[0] : (3 * chords.back() - slopes[slopes.size() - 2]) / 2;
  return slopes;
}

}  // namespace

Curve::Curve(const std::vector<double>& xs, const std::vector<double>& ys, Kind kind) {
  check_points(xs, ys);
  std::vector<double> chords(xs.size() - 1);
  for (std::size_t k = 0; k < chords.size(); ++k) chords[k] = (ys[k + 1] - ys[k]) / (xs[k + 1] - xs[k]);
  const std::vector<double> slopes = monotone_slopes(xs, chords);

  std::vector<Piece> pieces{{xs.front(), {ys.front()}}};
  for (std::size_t k = 0; k < chords.size(); ++k) {
    const double width = xs[k + 1] - xs[k];
    if (kind == cubic) {
      pieces.push_back({xs[k],
                        {ys[k], slopes[k], (3 * chords[k] - 2 * slopes[k] - slopes[k + 1]) / width,
                         (slopes[k] + slopes[k + 1] - 2 * chords[k]) / (width * width)}});
    } else {
      pieces.push_back({xs[k], {ys[k], kind == linear ? chords[k] : 0.0}});
    }
  }
  pieces.push_back({xs.back(), {ys.back()}});
  pieces_ = pieces;
  if (!chords.empty()) density_ = static_cast<double>(chords.size()) / (xs.back() - xs.front());
}

}  // namespace taut
