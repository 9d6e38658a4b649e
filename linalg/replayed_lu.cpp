#include <taut/linalg/replayed_lu.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

namespace taut::detail {

std::optional<ReplayedLu> ReplayedLu::plan(std::span<const int> starts, std::span<const int> indices,
                                           std::span<const int> rows, std::span<const int> columns,
                                           std::size_t max_updates) {
  const int n = static_cast<int>(rows.size());
  ReplayedLu lu;
  lu.rows_.assign(rows.begin(), rows.end());
  lu.columns_.assign(columns.begin(), columns.end());
  lu.slots_.resize(indices.size());
  std::vector<int> pivot_of_column(n);
  for (int k = 0; k < n; ++k) pivot_of_column[columns[k]] = k;

  std::vector<int> pivot_of_slot;
  std::vector<int> slot_of(n, -1);  // in the present row
  std::vector<int> met_in(n, -1);
  std::priority_queue<int, std::vector<int>, std::greater<>> pending;
  for (int k = 0; k < n; ++k) {
    const auto meet = [&](int j) {
      if (std::exchange(met_in[j], k) != k) pending.push(j);
    };
    const std::size_t first_target = lu.targets_.size();
    meet(k);
    for (int e = starts[rows[k]]; e < starts[rows[k] + 1]; ++e) meet(pivot_of_column[indices[e]]);
    while (!pending.empty()) {
      const int j = pending.top();
      pending.pop();
      slot_of[j] = static_cast<int>(pivot_of_slot.size());
      pivot_of_slot.push_back(j);
      if (j >= k) continue;
      lu.eliminations_.push_back({slot_of[j], j});
      for (int slot = lu.diagonals_[j] + 1; slot < lu.starts_[j + 1]; ++slot) {
        meet(pivot_of_slot[slot]);
        lu.targets_.push_back(pivot_of_slot[slot]);
      }
    }
    if (lu.targets_.size() > max_updates) return {};
    for (int& target : std::span(lu.targets_).subspan(first_target)) target = slot_of[target];
    for (int e = starts[rows[k]]; e < starts[rows[k] + 1]; ++e)
      lu.slots_[e] = slot_of[pivot_of_column[indices[e]]];
    lu.diagonals_.push_back(slot_of[k]);
    lu.starts_.push_back(static_cast<int>(pivot_of_slot.size()));
  }
  lu.list_substitutions(pivot_of_slot);
  lu.values_.resize(pivot_of_slot.size());
  lu.reciprocals_.resize(n);
  lu.work_.resize(n);
  return lu;
}

// Column by column, forwards through L and backwards through U, so that neighbours seldom share a row.
void ReplayedLu::list_substitutions(const std::vector<int>& pivot_of_slot) {
  const int n = static_cast<int>(rows_.size());
  const auto for_each_entry = [&, this](const auto& visit) {
    for (int k = 0; k < n; ++k) {
      for (int slot = starts_[k]; slot < starts_[k + 1]; ++slot) {
        const int j = pivot_of_slot[slot];
        if (j != k) visit(j < k ? j : 2 * n - 1 - j, k, j, slot);
      }
    }
  };
  std::vector<int> next(2 * n + 1);
  for_each_entry([&](int turn, int /*k*/, int /*j*/, int /*slot*/) { ++next[turn + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  substitutions_.resize(next.back());
  sources_.resize(next.back());
  for_each_entry([&, this](int turn, int k, int j, int slot) {
    substitutions_[next[turn]] = {rows_[k], rows_[j], 0};
    sources_[next[turn]++] = {slot, j};
  });
}

void ReplayedLu::factor(std::span<const double> values) {
  std::ranges::fill(values_, 0.0);
  for (std::size_t e = 0; e < values.size(); ++e) values_[slots_[e]] = values[e];
  const int* target = targets_.data();
  for (const auto [slot, pivot] : eliminations_) {
    const double multiple = values_[slot] / values_[diagonals_[pivot]];
    for (int from = diagonals_[pivot] + 1; from < starts_[pivot + 1]; ++from)
      values_[*target++] -= multiple * values_[from];
  }
  for (std::size_t k = 0; k < rows_.size(); ++k) reciprocals_[k] = 1 / values_[diagonals_[k]];
  for (std::size_t e = 0; e < sources_.size(); ++e)
    substitutions_[e].factor = values_[sources_[e].slot] * reciprocals_[sources_[e].pivot];
}

void ReplayedLu::solve(double* b) {
  std::copy_n(b, work_.size(), work_.begin());
  for (const auto& [row, pivot_row, multiple] : substitutions_) work_[row] -= multiple * work_[pivot_row];
  for (std::size_t k = 0; k < rows_.size(); ++k) b[columns_[k]] = work_[rows_[k]] * reciprocals_[k];
}

}  // namespace taut::detail
