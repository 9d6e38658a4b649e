#include <stress/ways.hpp>

namespace stress {

const std::vector<Way>& ways() {
  using taut::Method;
  using enum Method;
  static const std::vector<Way> all = {
      {"run-time size",
       0,
       false,
       1,
       solve_one<SplitOde, Method>,
       {automatic, automatic, tr_bdf2, esdirk4, rodas5p, radau5, imex4, tsit5}},
      {"finite differences",
       0,
       false,
       1,
       solve_one<LegacyOde, Method>,
       {automatic, automatic, tr_bdf2, esdirk4, rodas5p, radau5}},
      {"mass matrix",
       0,
       true,
       1,
       solve_one<WithMass<RunTimeSize>, Method>,
       {automatic, automatic, tr_bdf2, esdirk4, rodas5p, radau5}},
      {"residual", 0, true, 1, solve_one<Residual, Method>, {automatic, automatic, tr_bdf2, esdirk4, radau5}},
      {"ensemble of run-time size", 0, false, 3, solve_all<SplitOde, Method>, {automatic, rodas5p}},
      {"fixed size", 4, false, 1, one_by_default<Ode<FixedSize<4>>>},
      {"fixed size with a mass matrix", 7, true, 1, one_by_default<WithMass<FixedSize<7>>>},
      {"ensemble of fixed size", 4, false, 3, all_by<Ode<FixedSize<4>>, rodas5p>, {rodas5p}}};
  return all;
}

}  // namespace stress
