#include <taut/linalg/error.hpp>
#include <taut/solver/newton/jacobian_writer.hpp>
#include <taut/solver/newton/sparse_entries.hpp>

#include <fmt/core.h>

namespace taut::newton {

SparseEntries::SparseEntries(const SparsePattern& known, double* values, std::size_t max_entries)
    : known_(&known), values_(values), max_entries_(max_entries) {}

double& SparseEntries::at(int i, int j) {
  if (const int slot = known_->find(i, j); slot >= 0) return values_[slot];
  if (outside_.size() > max_entries_) return discarded_;
  return outside_[static_cast<long long>(i) * known_->rows() + j];
}

std::optional<SparsePattern> SparseEntries::outside() const {
  if (outside_.size() > max_entries_) return {};
  const int size = known_->rows();
  std::vector<SparsePattern::Position> positions;
  positions.reserve(outside_.size());
  for (const auto& [key, value] : outside_) {
    positions.push_back({static_cast<int>(key / size), static_cast<int>(key % size)});
  }
  return SparsePattern(size, size, positions);
}

double& sparse_entry(SparseEntries& entries, int i, int j) { return entries.at(i, j); }

void refuse_entry(std::ptrdiff_t i, std::ptrdiff_t j, int size) {
  throw InputError(fmt::format("the model's jacobian wrote to J({}, {}); keep both indices between 0 and {}",
                               i, j, size - 1));
}

}  // namespace taut::newton
