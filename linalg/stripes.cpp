#include <taut/linalg/stripes.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <numbers>

namespace taut::detail {
namespace {

constexpr int height = Stripes::height;
constexpr int max_padding = 3;  // stored values for each entry

/// Sets `columns` to where the stripes of a slice begin. It has none if they are too empty, or stick out.
void find_stripes(const SparsePattern& pattern, int slice, std::vector<int>& columns) {
  columns.clear();
  const int first = slice * height;
  const int entries = pattern.starts()[first + height] - pattern.starts()[first];
  for (int k = 0; k < height; ++k) {
    std::size_t place = 0;
    for (const int j : pattern.row(first + k)) {
      const int column = j - k;
      while (place < columns.size() && columns[place] < column) ++place;
      if (place < columns.size() && columns[place] == column) continue;
      const bool inside = column >= 0 && column + height <= pattern.columns();
      if (!inside || height * (std::ssize(columns) + 1) > 1LL * max_padding * entries) return columns.clear();
      columns.insert(columns.begin() + static_cast<std::ptrdiff_t>(place), column);
    }
  }
}

struct MultiplySlices {
  using Quad = double __attribute__((vector_size(4 * sizeof(double))));

  int begin;
  int end;
  const int* starts;
  const int* columns;
  const double* values;
  CsrView<double> a;
  const double* x;
  double* y;

  static void add_product(Quad& sum, const double* left, const double* right) {
    Quad u;
    Quad v;
    std::memcpy(&u, left, sizeof u);
    std::memcpy(&v, right, sizeof v);
    sum += u * v;
  }

  void operator()() const {
    const int* start = starts + begin / height;
    for (std::ptrdiff_t i = begin; i < end; i += height, ++start) {
      const std::ptrdiff_t first = start[0];
      const std::ptrdiff_t last = start[1];
      if (first == last) {
        for (auto k = static_cast<int>(i); k < end && k < i + height; ++k) y[k] = a.row_times(k, x);
        continue;
      }
      Quad low{};
      Quad high{};
      for (std::ptrdiff_t k = first; k < last; ++k) {
        add_product(low, values + height * k, x + columns[k]);
        add_product(high, values + height * k + 4, x + columns[k] + 4);
      }
      std::memcpy(y + i, &low, sizeof low);
      std::memcpy(y + i + 4, &high, sizeof high);
    }
  }
};

}  // namespace

bool Stripes::suit(const SparsePattern& pattern) {
  const int slices = pattern.rows() / height;
  const int samples = std::min(slices, 64);
  std::vector<int> columns;
  int striped = 0;
  for (int k = 0; k < samples; ++k) {
    // Steps of the golden ratio do not fall in with the period of a grid.
    const auto scattered = static_cast<long long>(k * std::numbers::phi * slices) % slices;
    find_stripes(pattern, samples == slices ? k : static_cast<int>(scattered), columns);
    striped += columns.empty() ? 0 : 1;
  }
  return 2 * striped > samples && pattern.nonzeros() < std::numeric_limits<int>::max() / max_padding;
}

Stripes::Stripes(const SparsePattern& pattern) : rows_(pattern.rows()), slots_(pattern.nonzeros(), -1) {
  std::vector<int> columns;
  for (int slice = 0; slice < rows_ / height; ++slice) {
    find_stripes(pattern, slice, columns);
    for (int k = 0; k < height && !columns.empty(); ++k) {
      const int i = slice * height + k;
      int place = 0;
      for (int entry = pattern.starts()[i]; entry < pattern.starts()[i + 1]; ++entry) {
        while (columns[place] != pattern.indices()[entry] - k) ++place;
        slots_[entry] = (starts_.back() + place) * height + k;
      }
    }
    columns_.insert(columns_.end(), columns.begin(), columns.end());
    starts_.push_back(static_cast<int>(columns_.size()));
  }
  starts_.push_back(starts_.back());  // for the rows after the last whole slice
  std::ranges::replace(slots_, -1, starts_.back() * height);
  values_ = HostArray<double>(columns_.size() * height + 1);
  std::fill_n(values_.data(), values_.size(), 0);
}

void Stripes::load(const double* values) {
  for (std::size_t k = 0; k < slots_.size(); ++k) values_.data()[slots_[k]] = values[k];
}

void Stripes::multiply(CsrView<double> a, const double* x, double* y) const {
  static_assert(HostSpace::alignment % height == 0);
  HostSpace(rows_).for_chunks([&, this](int begin, int end) {
    run_vectorized(MultiplySlices{begin, end, starts_.data(), columns_.data(), values_.data(), a, x, y});
  });
}

}  // namespace taut::detail
