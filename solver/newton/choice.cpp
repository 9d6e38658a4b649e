#include <taut/linalg/band_lu.hpp>
#include <taut/linalg/error.hpp>
#include <taut/linalg/stripes.hpp>
#include <taut/solver/newton/choice.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace taut::newton {
namespace {

using enum LinearSolver;

constexpr int max_dense_size = 46'340;         // the entries are counted in an int
constexpr int max_chosen_dense_size = 10'000;  // 800 MB for each matrix
constexpr int min_matrix_free_size = 4'000;  // on the host, where below it the pattern costs next to nothing
constexpr double max_factor_entries = 4e8;

bool is_dense(LinearSolver solver) { return solver == dense || solver == dense_qr || solver == dense_svd; }
bool is_direct(LinearSolver solver) { return is_dense(solver) || solver == band || solver == sparse; }

bool suits_chebyshev(const ModelForm& form) { return form.by_rows && !form.implicit(); }

bool names_preconditioner(const Situation& s) {
  return s.asked.preconditioner != Preconditioner::automatic &&
         s.asked.preconditioner != Preconditioner::none;
}

/// Whether the options leave room for a direct solver.
bool open_choice(const Situation& s) {
  return s.asked.solver == automatic && s.asked.products == Products::automatic &&
         s.asked.preconditioner == Preconditioner::automatic && !s.form.own_preconditioner && !s.distributed;
}

Preconditioner asked_preconditioner(const Situation& s) {
  const bool own = s.asked.preconditioner == Preconditioner::automatic && s.form.own_preconditioner;
  return own ? Preconditioner::user : s.asked.preconditioner;
}

/// Whether a Krylov method can start without the matrix. An implicit model's rows must at least be scaled.
bool needs_no_matrix(const Situation& s, Preconditioner preconditioner) {
  const bool stored = s.asked.products == Products::assembled ||
                      (s.asked.products == Products::automatic && s.form.own_jacobian);
  return !stored && (preconditioner == Preconditioner::user ||
                     (preconditioner == Preconditioner::none && !s.form.implicit()));
}

Rung krylov(const Situation& s, Preconditioner preconditioner, std::optional<Patience> patience = {}) {
  // BiCGStab's passes are cheap, which pays over many iterations. GMRES needs the fewest, which pays where
  // each applies a dear preconditioner.
  const bool weak = preconditioner == Preconditioner::none || preconditioner == Preconditioner::block_jacobi;
  const LinearSolver solver = s.asked.solver != automatic ? s.asked.solver : weak ? bicgstab : gmres;
  // On a GPU, running the model again is quicker than reading its Jacobian from memory.
  const bool matrix_free =
      needs_no_matrix(s, preconditioner) || (s.on_device && s.form.differentiable && !s.form.own_jacobian);
  const Products products = s.asked.products != Products::automatic ? s.asked.products
                            : matrix_free                           ? Products::matrix_free
                                                                    : Products::assembled;
  // Chebyshev's iteration saves traffic and waits, which a CPU's products leave too little of to repay it.
  const bool polynomial = s.on_device && s.asked.solver == automatic && suits_chebyshev(s.form) &&
                          preconditioner == Preconditioner::none && products == Products::matrix_free;
  return {polynomial ? chebyshev : solver, preconditioner, products, patience};
}

/// A direct solver, and its time for one solve in units of one entry of a sparse product.
struct Direct {
  Rung rung;
  double time;
  double entries;
};

/// Ordering for KLU is not free, so it is done only on request or where little fill is certain.
Direct best_direct(const SparsePattern& pattern, bool order) {
  constexpr double solves_per_factor = 12;
  const auto time = [&](const FactorCost& cost, double per_entry, double per_flop) {
    return per_entry * cost.entries + per_flop * cost.flops / solves_per_factor;
  };
  const FactorCost in_band = BandLu::cost(pattern);
  Direct best{{band}, time(in_band, 0.5, 0.15) + 20.0 * pattern.rows(), in_band.entries};
  if (!order && in_band.entries > 8.0 * pattern.nonzeros()) return best;
  SparseLu lu(pattern);
  const FactorCost cost = lu.cost();
  if (const double sparse_time = time(cost, 1, 0.5) + 8.0 * pattern.rows(); sparse_time < best.time) {
    best = {{.solver = sparse, .ordering = std::move(lu)}, sparse_time, cost.entries};
  }
  return best;
}

/// A preconditioned Krylov method on the host, with the time of one iteration in the units of `Direct`.
struct Iterative {
  Preconditioner preconditioner;
  Patience patience;
  double per_entry;
  double per_row;
  double least_worth;  ///< it is skipped unless a direct solve takes as long as this many iterations
};

Iterative iterative_above(const Situation& s, const SparsePattern& pattern, Preconditioner tried) {
  using enum Preconditioner;
  // Block Jacobi is weak, but on a grid all of its iteration runs on vector registers.
  if (tried == Preconditioner::none && !s.distributed && detail::Stripes::suit(pattern))
    return {block_jacobi, {20, 100}, 0.3, 3, 4};
  if (tried == Preconditioner::none || tried == block_jacobi) return {ilu, {5, 30}, 2.5, 10, 2.5};
  return {multigrid, {30, 300}, 7, 10, 2.5};
}

Rung host_rung(const Situation& s, const SparsePattern& pattern, Preconditioner tried) {
  Iterative next = iterative_above(s, pattern, tried);
  if (!open_choice(s)) {
    if (next.preconditioner == Preconditioner::multigrid) return krylov(s, next.preconditioner);
    return krylov(s, next.preconditioner, next.patience);
  }

  const bool last = tried == Preconditioner::multigrid;
  Direct direct = best_direct(pattern, last || s.size < min_matrix_free_size);
  const double iterations = direct.time / (next.per_entry * pattern.nonzeros() + next.per_row * s.size);
  if (last && direct.entries > max_factor_entries) return krylov(s, next.preconditioner);
  if (last || iterations < next.least_worth) return std::move(direct.rung);
  next.patience.per_solve =
      static_cast<int>(std::min<double>(next.patience.per_solve, std::ceil(iterations)));
  return krylov(s, next.preconditioner, next.patience);
}

Rung device_rung(const Situation& s, Preconditioner tried) {
  if (tried == Preconditioner::none)
    return krylov(s, Preconditioner::block_jacobi, Patience{40, 100 + s.size / 4000});
  if (!open_choice(s) || s.size > max_chosen_dense_size) return krylov(s, Preconditioner::multigrid);
  return tried == Preconditioner::multigrid ? Rung{dense}
                                            : krylov(s, Preconditioner::multigrid, Patience{60, 600});
}

}  // namespace

void check_options(const Situation& s) {
  const auto [solver, preconditioner, products] = s.asked;
  if (solver == unrolled || solver == none) {
    throw InputError("LinearSolver::unrolled and LinearSolver::none are only reported; ask for `automatic`");
  }
  if (solver == chebyshev && !suits_chebyshev(s.form)) {
    throw InputError(
        "the chebyshev linear solver needs an ODE with a generic `row`, and no `mass` or `residual`; ask for "
        "bicgstab or `automatic`");
  }
  if (solver == chebyshev && (products == Products::assembled || names_preconditioner(s))) {
    throw InputError(
        "the chebyshev linear solver takes no preconditioner and no assembled products; leave them out, or "
        "ask "
        "for gmres or bicgstab");
  }
  if (s.distributed && is_direct(solver)) {
    throw InputError("a direct linear solver cannot span MPI ranks; ask for gmres, bicgstab or `automatic`");
  }
  if (is_direct(solver) && names_preconditioner(s)) {
    throw InputError(
        "a direct linear solver takes no preconditioner; leave it out, or ask for gmres or bicgstab");
  }
  if (is_direct(solver) && products == Products::matrix_free) {
    throw InputError(
        "a direct linear solver cannot be matrix_free; leave that out, or ask for gmres or bicgstab");
  }
  if (s.on_device && (solver == band || solver == sparse)) {
    throw InputError(
        "the band and sparse linear solvers run only on the CPU; on the GPU ask for gmres or dense");
  }
  if (s.on_device && preconditioner == Preconditioner::ilu) {
    throw InputError(
        "the ilu preconditioner runs only on the CPU; on the GPU ask for multigrid or block_jacobi");
  }
  if (preconditioner == Preconditioner::user && !s.form.own_preconditioner) {
    throw InputError(
        fmt::format("Preconditioner::user needs a model with `precondition_row` or `{}`; add one",
                    s.on_device ? "launch_precondition" : "precondition"));
  }
  if (is_dense(solver) && s.size > max_dense_size) {
    throw InputError(
        fmt::format("a dense linear solver takes at most {} equations, not {}; ask for `automatic`",
                    max_dense_size, s.size));
  }
}

std::optional<Rung> opening_rung(const Situation& s) {
  if (is_dense(s.asked.solver)) return Rung{s.asked.solver};
  if (is_direct(s.asked.solver)) return {};
  if (s.asked.solver == chebyshev) return Rung{chebyshev, Preconditioner::none, Products::matrix_free};
  // Probing for a pattern takes as many calls as a small dense Jacobian.
  const int small = s.on_device ? 256 : s.form.differentiable ? 32 : 64;
  if (open_choice(s) && s.size <= small) return Rung{dense};
  const Preconditioner asked = asked_preconditioner(s);
  if (needs_no_matrix(s, asked)) return krylov(s, asked);
  if (asked != Preconditioner::automatic || !needs_no_matrix(s, Preconditioner::none)) return {};
  // A pattern is found on the host, in the time that a GPU takes for thousands of products.
  if (s.on_device) return krylov(s, Preconditioner::none, Patience{60, 500 + s.size / 1000});
  if (s.size >= min_matrix_free_size) return krylov(s, Preconditioner::none, Patience{16, 150});
  return {};
}

std::size_t max_entries(const Situation& s) {
  const auto size = static_cast<std::size_t>(s.size);
  const std::size_t affordable = std::min((std::size_t{1} << 22U) + 256 * size, std::size_t{1} << 29U);
  return open_choice(s) ? std::min(affordable, size * size / 4) : affordable;
}

Rung dense_pattern_rung(const Situation& s, bool first) {
  const bool may_factor = open_choice(s) && s.size <= max_chosen_dense_size;
  const bool may_iterate = !is_direct(s.asked.solver) &&
                           asked_preconditioner(s) == Preconditioner::automatic &&
                           needs_no_matrix(s, Preconditioner::none);
  if (may_iterate && !may_factor) return krylov(s, Preconditioner::none);
  // A dense Jacobian takes a product for each column, and serves for some tens of solves.
  if (may_iterate && first && s.size >= 200)
    return krylov(s, Preconditioner::none, Patience{s.size / 20, s.size / 4});
  if (may_factor) return {dense};
  throw InputError(fmt::format(
      "the Jacobian of these {} equations is too dense to be stored as a sparse matrix; set Options::linear "
      "to LinearSolver::dense, or give the model a `precondition` member and use Products::matrix_free",
      s.size));
}

Rung next_rung(const Situation& s, const SparsePattern& pattern, Preconditioner tried) {
  if (s.asked.solver == band) return {band};
  if (s.asked.solver == sparse) return {.solver = sparse, .ordering = SparseLu(pattern)};
  if (asked_preconditioner(s) != Preconditioner::automatic) return krylov(s, asked_preconditioner(s));
  return s.on_device ? device_rung(s, tried) : host_rung(s, pattern, tried);
}

}  // namespace taut::newton
