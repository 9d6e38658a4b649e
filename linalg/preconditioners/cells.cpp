#include <taut/linalg/preconditioners/cells.hpp>

#include <algorithm>
#include <numbers>
#include <optional>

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

enum class Transport { any, own_kind };

// In a true cell the species are coupled. Each reaches only its own kind in other cells or, with
// cross-diffusion, all that move reach the same cells.
bool is_cell(const SparsePattern& pattern, Cells cells, int cell, Transport transport) {
  std::vector<unsigned> links(cells.species);
  int inside = 0;
  bool own_kind = true;
  bool same_cells = transport == Transport::any;
  std::vector<int> neighbours;
  std::vector<int> reached;
  for (int k = 0; k < cells.species; ++k) {
    links[k] = 1U << k;
    reached.clear();
    for (const int j : pattern.row(cells.unknown(cell, k))) {
      if (cells.cell_of(j) == cell) {
        links[k] |= 1U << cells.species_of(j);
        ++inside;
      } else {
        reached.push_back(cells.cell_of(j));
        own_kind = own_kind && cells.species_of(j) == k;
      }
    }
    std::ranges::sort(reached);
    reached.erase(std::unique(reached.begin(), reached.end()), reached.end());
    if (neighbours.empty()) neighbours = reached;
    same_cells = same_cells && (reached.empty() || reached == neighbours);
    if (!own_kind && !same_cells) return false;
  }
  return max_padding * inside >= cells.species * cells.species && connected(links) && !is_line(links);
}

// Up to a quarter of the sample may be odd, as boundary cells are. Steps of the golden ratio spread it
// without falling in with the period of a grid.
bool fits(const SparsePattern& pattern, Cells cells, Transport transport) {
  int odd = 0;
  for (int k = 0; k < samples && 4 * odd <= samples; ++k) {
    const auto cell = static_cast<long long>((k + 0.5) * std::numbers::phi * cells.count) % cells.count;
    odd += is_cell(pattern, cells, static_cast<int>(cell), transport) ? 0 : 1;
  }
  return 4 * odd <= samples;
}

/// Cells of this many species, in the layout that fits.
std::optional<Cells> cells_of(const SparsePattern& pattern, int species, Transport transport) {
  if (pattern.rows() % species != 0) return {};
  for (const bool interleaved : {true, false}) {
    const Cells cells{pattern.rows() / species, species, interleaved};
    if (fits(pattern, cells, transport)) return cells;
  }
  return {};
}

/// Whether each unknown of a middle cell reaches at most two other points of that cell.
bool lie_in_line(const SparsePattern& pattern, Cells points, Cells cells) {
  const int cell = cells.count / 2;
  for (int k = 0; k < cells.species; ++k) {
    const int i = cells.unknown(cell, k);
    const auto beside = [&](int j) {
      return cells.cell_of(j) == cell && points.cell_of(j) != points.cell_of(i);
    };
    if (std::ranges::count_if(pattern.row(i), beside) > 2) return false;
  }
  return true;
}

}  // namespace

Cells find_cells(const SparsePattern& pattern) {
  detail::require_square(pattern, "a preconditioner");
  const int size = pattern.rows();
  for (int species = std::min(size, Cells::max_species); species > 1; --species) {
    if (const auto cells = cells_of(pattern, species, Transport::any)) return *cells;
  }
  return {.count = size};
}

Cells split_lines(const SparsePattern& pattern, Cells cells) {
  constexpr int shortest_line = 5;
  for (int species = 2; species * shortest_line <= cells.species; ++species) {
    // Any part of a dense cell would pass for a cell with cross-diffusion.
    const auto points = cells_of(pattern, species, Transport::own_kind);
    if (points && lie_in_line(pattern, *points, cells)) return *points;
  }
  return cells;
}

}  // namespace taut
