#include <taut/linalg/preconditioners/cells.hpp>

#include <algorithm>
#include <numbers>
#include <set>

namespace taut {
namespace {

// A dense block may cost this many times the entries that it takes in.
constexpr int max_padding = 6;
constexpr int samples = 64;

bool connected(const std::vector<unsigned>& links) {
  unsigned reached = 1;
  for (std::size_t round = 0; round < links.size(); ++round) {
    for (const unsigned row : links) reached |= (row & reached) != 0 ? row : 0;
  }
  return std::ranges::all_of(links, [&](unsigned row) { return (row & reached) != 0; });
}

// A line of a narrow grid looks just like a reversible chain of reactions, but is the likelier when long.
bool is_line(const std::vector<unsigned>& links) {
  constexpr std::size_t longest_chain = 8;
  if (links.size() <= longest_chain) return false;
  for (std::size_t k = 1; k + 1 < links.size(); ++k) {
    if (links[k] != 0b111U << (k - 1)) return false;
  }
  return true;
}

// In a true cell the species are coupled. Each reaches only its own kind in other cells or, with
// cross-diffusion, all that move reach the same cells.
bool is_cell(const SparsePattern& pattern, Cells cells, int cell) {
  std::vector<unsigned> links(cells.species);
  int inside = 0;
  bool own_kind = true;
  bool same_cells = true;
  std::set<int> neighbours;
  for (int k = 0; k < cells.species; ++k) {
    links[k] = 1U << k;
    std::set<int> reached;
    for (const int j : pattern.row(cells.unknown(cell, k))) {
      if (cells.cell_of(j) == cell) {
        links[k] |= 1U << cells.species_of(j);
        ++inside;
      } else {
        reached.insert(cells.cell_of(j));
        own_kind = own_kind && cells.species_of(j) == k;
      }
    }
    if (neighbours.empty()) neighbours = reached;
    same_cells = same_cells && (reached.empty() || reached == neighbours);
  }
  return (own_kind || same_cells) && max_padding * inside >= cells.species * cells.species &&
         connected(links) && !is_line(links);
}

// Up to a quarter of the sample may be odd, as boundary cells are. Steps of the golden ratio spread it
// without falling in with the period of a grid.
bool fits(const SparsePattern& pattern, Cells cells) {
  int odd = 0;
  for (int k = 0; k < samples && 4 * odd <= samples; ++k) {
    const auto cell = static_cast<long long>((k + 0.5) * std::numbers::phi * cells.count) % cells.count;
    odd += is_cell(pattern, cells, static_cast<int>(cell)) ? 0 : 1;
  }
  return 4 * odd <= samples;
}

}  // namespace

Cells find_cells(const SparsePattern& pattern) {
  detail::require_square(pattern, "a preconditioner");
  const int size = pattern.rows();
  for (int species = std::min(size, Cells::max_species); species > 1; --species) {
    if (size % species != 0) continue;
    for (const bool interleaved : {true, false}) {
      const Cells cells{size / species, species, interleaved};
      if (fits(pattern, cells)) return cells;
    }
  }
  return {.count = size};
}

}  // namespace taut
