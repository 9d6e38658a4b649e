#include <taut/solver/newton/tracer.hpp>

#include <algorithm>
#include <limits>

namespace taut::ad {
namespace {

constexpr std::size_t spare_operations = std::size_t{1} << 20;
constexpr std::size_t visits_per_entry = 16;

thread_local bool looked = false;  // a constant has no tape to tell

}  // namespace

Tape::Tape(int variables, std::size_t max_entries, double max_sweeps)
    : variables_(variables),
      max_entries_(std::min<std::size_t>(max_entries, (std::numeric_limits<int>::max() - variables) / 2)),
      max_sweeps_(max_sweeps) {
  looked = false;
}

void Tape::clear() {
  rewind();
  entries_.clear();
  row_ends_.clear();
  visits_ = 0;
  exhausted_ = looked = false;
}

bool Tape::may_have_branched() { return looked; }
void Tape::note_look() { looked = true; }
void Tape::forget_looks() { looked = false; }

int Tape::join(const Term& a, const Term& b) {
  exhausted_ = exhausted_ || operations_.size() >= max_entries_ + spare_operations;
  if (exhausted_) return 0;
  operations_.push_back({{a.node, b.node}, {a.slope, b.slope}});
  return variables_ + static_cast<int>(operations_.size()) - 1;
}

// Reverse-mode differentiation that visits only what the row depends on: the latest node is taken first, so
// all its uses have been summed by then.
void Tape::add_row(const Tracer& row) {
  if (exhausted_) return;
  const auto earlier = [](const Term& a, const Term& b) { return a.node < b.node; };
  const auto first = static_cast<std::ptrdiff_t>(entries_.size());
  const auto reach = [&](const Term& term) {
    if (term.node < variables_) return entries_.push_back(term);
    pending_.push_back(term);
    std::ranges::push_heap(pending_, earlier);
  };
  if (row.tape != nullptr) reach(row.term);
  while (!pending_.empty()) {
    Term sum{pending_.front().node, 0};
    while (!pending_.empty() && pending_.front().node == sum.node) {
      sum.slope += pending_.front().slope;
      std::ranges::pop_heap(pending_, earlier);
      pending_.pop_back();
    }
    const Operation& operation = operations_[sum.node - variables_];
    for (int k = 0; k < 2; ++k) reach({operation.nodes[k], sum.slope * operation.slopes[k]});
    ++visits_;
  }

  std::sort(entries_.begin() + first, entries_.end(), earlier);
  auto end = entries_.begin() + first;
  for (auto entry = end; entry != entries_.end(); ++entry) {
    if (end != entries_.begin() + first && (end - 1)->node == entry->node) {
      (end - 1)->slope += entry->slope;
    } else {
      *end++ = *entry;
    }
  }
  entries_.erase(end, entries_.end());
  row_ends_.push_back(static_cast<int>(entries_.size()));
  exhausted_ = entries_.size() > max_entries_ ||
               visits_ > visits_per_entry * (max_entries_ + spare_operations) ||
               (max_sweeps_ > 0 &&
                static_cast<double>(visits_) > max_sweeps_ * static_cast<double>(operations_.size()));
}

}  // namespace taut::ad
