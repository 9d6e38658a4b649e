// The values of J or of M on the pattern of the Newton matrix, computed where the vectors live.
#pragma once

#include <taut/linalg/sparse_matrix.hpp>
#include <taut/solver/newton/linearization.hpp>
#include <taut/solver/newton/pattern.hpp>

#include <limits>

namespace taut::newton {

struct SeedColour {
  int colour;
  const int* colours;
  const double* step;
  double* seed;
  TAUT_FN void operator()(int j) const { seed[j] = colours[j] != colour ? 0 : step != nullptr ? step[j] : 1; }
};

struct ScatterColour {
  const int* rows;
  const int* slots;
  const int* columns;
  const double* step;
  const double* product;
  double* values;
  TAUT_FN void operator()(int k) const {
    values[slots[k]] = step != nullptr ? product[rows[k]] / step[columns[slots[k]]] : product[rows[k]];
  }
};

struct SeedAll {
  const double* y;
  const double* weight;
  const double* step;
  double* seed;
  TAUT_HD void operator()(int j) const {
    seed[j] = scramble(j) * (step != nullptr ? step[j] : std::fabs(y[j]) + 1 / weight[j]);
  }
};

struct CountDisagreements {
  CsrView<double> matrix;
  const double* seed;
  const double* product;
  const double* value;  ///< whose rounding a difference quotient carries; null if the product is exact
  TAUT_HD int operator()(int i) const {
    double sum = 0;
    double magnitude = 0;
    for (int k = matrix.starts[i]; k < matrix.starts[i + 1]; ++k) {
      const double term = matrix.values[k] * seed[matrix.indices[k]];
      sum += term;
      magnitude += std::fabs(term);
    }
    const double allowed =
        value != nullptr ? 1e-3 * magnitude + 1e-14 * std::fabs(value[i]) : 1e-11 * magnitude;
    return std::fabs(sum - product[i]) > allowed ? 1 : 0;
  }
};

template <Space S>
class SparsePart {
 public:
  SparsePart() = default;

  /// The part may have entries only on `own`, which lies within the pattern of `matrix`.
  SparsePart(const Linearization<S>& model, Part part, const SparsePattern& own,
             const CsrMatrix<double, S>& matrix)
      : part_(part), values_(doubles(model.space().resized(matrix.nonzeros()))) {
    const S& space = model.space();
    space.resized(matrix.nonzeros()).for_each(pass::Fill<double>{0, values_.data()});
    if (part == Part::jacobian && model.form().own_jacobian) return;
    if (model.form().traceable(part)) long_rows_ = long_rows(own);
    seed_ = doubles(space);
    product_ = doubles(space);
    if (part == Part::jacobian && model.form().by_rows) {
      list_rows(space, matrix.pattern());
    } else {
      list_colours(space, own, matrix.pattern());
    }
  }

  bool entry_by_entry() const { return colour_starts_.empty() && long_rows_.empty(); }
  double* values() { return values_.data(); }
  const double* values() const { return values_.data(); }

  void assemble(Linearization<S>& model, const CsrMatrix<double, S>& matrix, Stats& stats) {
    const S& space = model.space();
    if (colour_starts_.empty()) {
      model.passes().differentiate(model.site(),
                                   {matrix.nonzeros(), values(), rows_.data(), matrix.indices()});
    }
    const double* step = model.steps(part_);
    for (int colour = 0; colour + 1 < std::ssize(colour_starts_); ++colour) {
      const int first = colour_starts_[colour];
      space.for_each(SeedColour{colour, colours_.data(), step, seed_.data()});
      model.multiply_seed(part_, seed_.data(), product_.data(), stats);
      space.resized(colour_starts_[colour + 1] - first)
          .for_each(ScatterColour{rows_.data() + first, slots_.data() + first, matrix.indices(), step,
                                  product_.data(), values()});
    }
    if (!long_rows_.empty()) assemble_long_rows(model, matrix.pattern());
  }

  /// Whether the values agree with one more product. They do not if the pattern lacks an entry.
  bool confirm(Linearization<S>& model, const CsrMatrix<double, S>& matrix, Stats& stats) {
    const double* step = model.steps(part_);
    model.space().for_each(SeedAll{model.site().y, model.weight(), step, seed_.data()});
    model.multiply_seed(part_, seed_.data(), product_.data(), stats);
    const CountDisagreements count{{matrix.starts(), matrix.indices(), values()},
                                   seed_.data(),
                                   product_.data(),
                                   step != nullptr ? model.value(stats) : nullptr};
    return model.space().reduce(0, Sum{}, count) == 0;
  }

 private:
  /// A model that is written by rows needs no colours: each entry takes one run of its row.
  void list_rows(const S& space, const SparsePattern& pattern) {
    std::vector<int> rows(pattern.nonzeros());
    const auto mark = [&](int i, int as) {
      std::fill_n(rows.begin() + pattern.starts()[i], pattern.row(i).size(), as);
    };
    for (int i = 0; i < pattern.rows(); ++i) mark(i, i);
    // The entries of long rows are overwritten later. Any short row stands in, so that the pass needs no
    // test, which would keep the compiler from moving what all rows share out of its loop.
    int stand_in = 0;
    while (std::ranges::binary_search(long_rows_, stand_in)) ++stand_in;
    for (const int i : long_rows_) mark(i, stand_in);
    rows_ = upload(space, rows);
  }

  void list_colours(const S& space, const SparsePattern& own, const SparsePattern& pattern) {
    const Colouring colouring = colour_columns(own, long_rows_);
    std::vector<int> rows;
    std::vector<int> slots;
    for (const auto& [row, column] : colouring.positions) {
      rows.push_back(row);
      slots.push_back(pattern.find(row, column));
    }
    colours_ = upload(space, colouring.colours);
    colour_starts_ = colouring.starts;
    rows_ = upload(space, rows);
    slots_ = upload(space, slots);
  }

  void assemble_long_rows(Linearization<S>& model, const SparsePattern& pattern) {
    ad::Tape tape(pattern.rows(), std::numeric_limits<int>::max());
    model.passes().trace(model.host_site(), part_, {long_rows_.data(), static_cast<int>(long_rows_.size())},
                         tape);
    const double sign = model.form().residual && part_ == Part::jacobian ? -1 : 1;
    int next = 0;
    for (std::size_t k = 0; k < tape.row_ends().size(); ++k) {
      const int i = long_rows_[k];
      const int first = pattern.starts()[i];
      std::vector<double> row(pattern.row(i).size());
      for (; next < tape.row_ends()[k]; ++next) {
        const auto [column, slope] = tape.entries()[next];
        if (const int slot = pattern.find(i, column); slot >= 0)
          row[slot - first] = sign * ad::finite_or_zero(slope);
      }
      model.space().from_host(row.data(), values() + first, row.size());
    }
  }

  Part part_ = Part::jacobian;
  ArrayOf<S, double> values_;
  std::vector<int> long_rows_;
  std::vector<int> colour_starts_;
  ArrayOf<S, int> colours_;
  ArrayOf<S, int> rows_;
  ArrayOf<S, int> slots_;
  ArrayOf<S, double> seed_;
  ArrayOf<S, double> product_;
};

}  // namespace taut::newton
