#include <taut/linalg/band_lu.hpp>
#include <taut/linalg/preconditioners/grids.hpp>
#include <taut/linalg/sparse_lu.hpp>
#include <taut/linalg/stripes.hpp>

using Tested = taut::HostSpace;
#include "suite.hpp"

namespace sparse_test {
namespace {

template <class Lu>
Values solved(Lu& lu, Values b) {
  lu.solve(b.data());
  return b;
}

template <class Lu>
double error_of(Lu& lu, int size, const Triplets& a) {
  REQUIRE(lu.factor(square<Tested>(size, a)));
  const Values x = random_values(size, 8);
  return relative_error(solved(lu, times(a, x)), x);
}

// Well conditioned, but only with pivoting: the large entries lie beside a diagonal of zeros.
Triplets banded(int size, int lower, int upper, unsigned seed) {
  const Values values = random_values(size * (lower + upper + 1), seed);
  Triplets a;
  for (int i = 0; i < size; ++i) {
    for (int j = std::max(0, i - lower); j <= std::min(size - 1, i + upper); ++j) {
      if (j != i) a.push_back({i, j, values[a.size()] + (j == (i ^ 1) ? 2 * (lower + upper) : 0)});
    }
  }
  return a;
}

}  // namespace

TEST_CASE_TEMPLATE("direct solvers need no diagonal and no scaling", Lu, taut::BandLu, taut::SparseLu) {
  for (const auto& [size, lower, upper] : {std::tuple{2, 1, 1}, {50, 1, 4}, {200, 9, 2}, {300, 70, 80}}) {
    Lu lu(square<Tested>(size, banded(size, lower, upper, 0)).pattern());
    CHECK(error_of(lu, size, banded(size, lower, upper, 1)) < 1e-12);
    CHECK(error_of(lu, size, badly_scaled(banded(size, lower, upper, 2), size)) < 1e-12);
  }
}

TEST_CASE_TEMPLATE("direct solvers follow pivots that vanish", Lu, taut::BandLu, taut::SparseLu) {
  for (const int shift : {0, 1, 2}) {
    Lu lu(square<Tested>(600, turning_pivots(200, 0, 1, shift)).pattern());
    for (int k = 0; k <= 40; ++k) {
      const double gamma = k % 2 == 0 ? 1e-10 : 0.1;
      CHECK(error_of(lu, 600, turning_pivots(200, k * std::numbers::pi / 16, gamma, shift)) < 1e-11);
    }
  }
}

TEST_CASE_TEMPLATE("direct solvers report singularity and recover", Lu, taut::BandLu, taut::SparseLu) {
  const auto with = [](double corner, double alone) {
    return Triplets{{0, 0, 1}, {0, 1, 1}, {1, 0, 2}, {1, 1, corner}, {2, 2, alone}};
  };
  const double infinity = std::numeric_limits<double>::infinity();
  Lu lu(square<Tested>(3, with(0, 0)).pattern());
  for (const Triplets& bad : {with(2, 1), with(1, 0), with(std::nan(""), 1), with(1, infinity)}) {
    CHECK_FALSE(lu.factor(square<Tested>(3, bad)));
    CHECK_REFUSED(solved(lu, Values(3)), "no factors");
    CHECK(error_of(lu, 3, with(1, 1)) < 1e-14);
  }
  for (const Triplets& hollow : {Triplets{}, Triplets{{0, 0, 1}, {1, 0, 1}}}) {
    CHECK_FALSE(Lu(square<Tested>(2, hollow).pattern()).factor(square<Tested>(2, hollow)));
  }
  Lu empty{taut::SparsePattern()};
  CHECK(empty.factor(square<Tested>(0, {})));
  CHECK(solved(empty, {}).empty());
  CHECK_REFUSED(std::ignore = lu.factor(square<Tested>(3, {{2, 0, 1}})), "analysed");
  CHECK_REFUSED(Lu(taut::CsrMatrix<double>::from_triplets(2, 3, {}).pattern()), "square");
}

TEST_CASE_TEMPLATE("a copy of a direct solver gives the same bits", Lu, taut::BandLu, taut::SparseLu) {
  const Values b = random_values(60, 1);
  Lu lu(square<Tested>(60, banded(60, 5, 5, 0)).pattern());
  for (const unsigned seed : {1, 2, 3}) {
    REQUIRE(lu.factor(square<Tested>(60, banded(60, 5, 5, seed))));
    Lu copy = lu;
    const Values x = solved(lu, b);
    REQUIRE(lu.factor(square<Tested>(60, banded(60, 5, 5, 9))));
    CHECK(solved(copy, b) == x);
  }
}

TEST_CASE("sparse LU chooses pivots again only when they decay") {
  Diffusion heat{.side = 30, .edge = Edge::algebraic};
  taut::SparseLu lu(square<Tested>(900, heat.triplets()).pattern());
  for (const double gamma : {1e-12, 1e-3, 1.0, 1e6}) {
    heat.gamma = gamma;
    CHECK(error_of(lu, 900, heat.triplets()) < 1e-12);
  }
  CHECK(lu.pivot_searches() == 1);

  taut::SparseLu turning(square<Tested>(600, turning_pivots(200, 0, 1, 0)).pattern());
  for (const double t : {0.0, 0.5, 1.0, std::numbers::pi / 2}) {
    CHECK(error_of(turning, 600, turning_pivots(200, t, 0.1, 0)) < 1e-14);
    CHECK(turning.pivot_searches() == (t <= 1 ? 1 : 2));
  }
}

TEST_CASE("costs tell a band from a pattern that wraps around") {
  const auto open = square<Tested>(900, Diffusion{.side = 30, .edge = Edge::zero}.triplets());
  const auto wrapped = square<Tested>(900, Diffusion{.side = 30}.triplets());
  CHECK(taut::bandwidth(open.pattern()).lower == 30);
  CHECK(taut::bandwidth(wrapped.pattern()).upper == 870);
  CHECK(taut::BandLu::cost(open.pattern()).entries == 900 * 91);
  const taut::FactorCost sparse = taut::SparseLu(wrapped.pattern()).cost();
  CHECK(sparse.entries > wrapped.nonzeros());
  CHECK(100 * sparse.flops < taut::BandLu::cost(wrapped.pattern()).flops);
}

TEST_CASE("cells are found in either layout, and not where there are none") {
  for (const int species : {1, 2, 3, 4, 12}) {
    for (const bool interleaved : {true, false}) {
      const Diffusion problem{.side = 24, .species = species, .interleaved = interleaved, .edge = Edge::zero};
      const taut::Cells cells =
          taut::find_cells(square<Tested>(problem.size(), problem.triplets()).pattern());
      CHECK(cells.species == species);
      CHECK(cells.unknown(5, species - 1) == problem.at(5, 0, species - 1));
    }
  }
  CHECK(taut::find_cells(square<Tested>(144, Diffusion{.side = 12}.triplets()).pattern()).species == 1);
}

TEST_CASE("a line of a narrow grid is split into its points, and a true cell is not") {
  const auto species_found = [](int size, const Triplets& a) {
    const taut::SparsePattern pattern = square<Tested>(size, a).pattern();
    return taut::split_lines(pattern, taut::find_cells(pattern)).species;
  };
  for (const int species : {2, 3, 12}) {
    const Diffusion narrow{.side = 10, .species = species, .edge = Edge::mirror};
    CHECK(species_found(narrow.size(), narrow.triplets()) == species);
  }
  CHECK(species_found(9 * 32, separate_cells(9, 32, true)) == 32);

  Triplets four_binding_sites;
  for (int i = 0; i < 9 * 16; ++i) {
    for (const int flipped : {0, 1, 2, 4, 8}) four_binding_sites.push_back({i, i ^ flipped, 1});
  }
  CHECK(species_found(9 * 16, four_binding_sites) == 16);
}

TEST_CASE("stripes give the product of the rows, and suit only grids") {
  const auto check = [](int size, const Triplets& triplets, bool grid) {
    auto a = square<Tested>(size, triplets);
    CHECK(taut::detail::Stripes::suit(a.pattern()) == grid);
    taut::detail::Stripes stripes(a.pattern());
    const Values x = random_values(size, 1);
    for (const Triplets& values : {triplets, badly_scaled(triplets, size)}) {
      a = square<Tested>(size, values);
      stripes.load(a.values());
      Values y(size, std::nan(""));
      stripes.multiply(a.view(), x.data(), y.data());
      int wrong = 0;
      for (int i = 0; i < size; ++i) wrong += y[i] == a.view().row_times(i, x.data()) ? 0 : 1;
      CHECK(wrong == 0);
    }
  };
  for (const Diffusion& grid : {Diffusion{.side = 183, .edge = Edge::algebraic},
                                {.side = 11, .species = 2, .edge = Edge::mirror, .reaction = 3},
                                {.side = 21, .species = 3, .interleaved = false, .reaction = 1, .wind = 2}}) {
    check(grid.size(), grid.triplets(), true);
  }
  check(1001, scattered(1001, 1001, 9000, 4), false);
  for (const int size : {0, 7, 16}) check(size, {}, false);
}

TEST_CASE("hubs and networks do not fill the coarse grids") {
  constexpr int size = 71 * 71;
  const auto link = [](Triplets& a, int i, int j) {
    a.insert(a.end(), {{i, i, 1e3}, {j, j, 1e3}, {i, j, -1e3}, {j, i, -1e3}});
  };
  Triplets hub = Diffusion{.side = 71}.triplets();
  Triplets network;
  std::mt19937 random(1);
  for (int i = 0; i < size; ++i) {
    link(hub, i, size / 2);
    network.push_back({i, i, 1});
    for (int k = 0; k < 3; ++k) link(network, i, static_cast<int>(random() % size));
  }
  for (const Triplets& triplets : {hub, network}) {
    const auto a = square<Tested>(size, triplets);
    int blocks = 0;
    for (const auto& grid : taut::detail::choose_grids(a.pattern(), a.values_to_host(), {.count = size})) {
      blocks += grid.links.nonzeros() + grid.half_way.nonzeros();
    }
    CHECK(blocks < 4 * a.nonzeros());
    CHECK(iterations(*taut::multigrid(a), triplets, size) <= 12);
  }
}

TEST_CASE("no preconditioner takes far-apart units for a vanishing pivot") {
  const Triplets a{{0, 0, 1}, {0, 1, 1e20}, {1, 0, -1e-20}, {1, 1, 1}};
  const auto matrix = square<Tested>(2, a);
  for (const auto& made :
       {taut::incomplete_lu(matrix), taut::block_jacobi(matrix), taut::multigrid(matrix)}) {
    const Values x = applied(*made, {2, 0});
    CHECK(x[0] > 0.99);
    CHECK(x[0] < 2.01);
  }
}

TEST_CASE("ILU(0) is exact where there is no fill, and beats Jacobi where there is") {
  const auto check_exact = [](int size, const Triplets& a) {
    const Values x = random_values(size, 2);
    CHECK(relative_error(applied(*taut::incomplete_lu(square<Tested>(size, a)), times(a, x)), x) < 1e-13);
  };
  Triplets band = banded(80, 3, 2, 1);
  for (int i = 0; i < 80; ++i) band.push_back({i, i, 30});
  check_exact(80, badly_scaled(band, 80));
  check_exact(2, {{0, 0, 2}, {0, 1, 1}, {1, 0, 1}});  // a constraint, with no diagonal entry
  for (const bool lower : {true, false}) {
    // Wide enough that its rows are reordered.
    Triplets one_way = Diffusion{.edge = Edge::zero}.triplets();
    std::erase_if(one_way, [&](const auto& entry) {
      return lower ? entry.column > entry.row : entry.column < entry.row;
    });
    check_exact(48 * 48, one_way);
  }

  const Triplets gale = Diffusion{.edge = Edge::zero, .wind = 20}.triplets();
  const auto a = square<Tested>(48 * 48, gale);
  CHECK(3 * iterations(*taut::incomplete_lu(a), gale, a.rows()) <
        iterations(*taut::block_jacobi(a), gale, a.rows()));
  check_contract<Tested>(taut::incomplete_lu);
  check_finite_on_any_matrix<Tested>(taut::incomplete_lu);
}

}  // namespace sparse_test
