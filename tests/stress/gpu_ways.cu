#include <stress/ways.hpp>

namespace stress {

const std::vector<Way>& ways() {
  using taut::Gpu;
  using M = taut::Method;
  const std::vector any{M::automatic, M::automatic, M::esdirk4, M::rodas5p, M::radau5};
  const std::vector automatic{M::automatic};
  static const std::vector<Way> all = {
      {"device vectors", 0, false, 1, solve_one<Ode<RunTimeSize>, M, Gpu>, any, true},
      {"device vectors with a mass matrix", 0, true, 1, solve_one<WithMass<RunTimeSize>, M, Gpu>, any, true},
      {"blocks", -1, false, 8, all_by<Ode<RunTimeSize>, M::automatic, Gpu>, automatic, true},
      {"blocks with a residual", -1, true, 8, all_by<Residual, M::automatic, Gpu>, automatic, true},
      {"threads", 4, false, 8, all_by<Ode<FixedSize<4>>, M::automatic, Gpu>, automatic, true},
      {"threads with a mass matrix",
       11,
       true,
       8,
       all_by<WithMass<FixedSize<11>>, M::rodas5p, Gpu>,
       {M::rodas5p},
       true}};
  return all;
}

}  // namespace stress
