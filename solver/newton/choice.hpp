// The choice of a linear solver: a ladder that starts with the cheapest to set up, and is climbed when
// iterating costs more than the next rung would.
#pragma once

#include <taut/linalg/sparse_lu.hpp>
#include <taut/solver/newton/erased_passes.hpp>
#include <taut/solver/stats.hpp>

#include <cstddef>
#include <optional>

namespace taut::newton {

struct Situation {
  int size;
  bool on_device;
  ModelForm form;
  LinearOptions asked;
  bool distributed = false;  ///< the rung must then not depend on the pattern, of which each rank has its own
};

/// When to give up on a Krylov method, counted in products.
struct Patience {
  int per_solve;  ///< what a solve on the next rung is worth
  int in_all;     ///< how far the solves may exceed that: about what the next rung takes to set up
};

struct Rung {
  LinearSolver solver;
  Preconditioner preconditioner = Preconditioner::none;
  Products products = Products::assembled;
  std::optional<Patience> patience = {};  ///< none on the last rung
  std::optional<SparseLu> ordering = {};  ///< for `sparse`
};

/// The most that one solve may take.
inline int max_products(const Rung& rung) {
  return rung.patience ? rung.patience->per_solve + rung.patience->in_all : 1000;
}

/// Throws an InputError for options that contradict each other, the model or the device.
void check_options(const Situation& situation);

/// The first rung, if it can be chosen without knowing the pattern.
std::optional<Rung> opening_rung(const Situation& situation);

/// A pattern with more entries counts as dense.
std::size_t max_entries(const Situation& situation);

/// The rung above the one that used `tried`.
Rung next_rung(const Situation& situation, const SparsePattern& pattern, Preconditioner tried);

/// The first or the second rung for a pattern that is dense.
Rung dense_pattern_rung(const Situation& situation, bool first);

}  // namespace taut::newton
