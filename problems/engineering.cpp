// Reference values are those of the Test Set for IVP Solvers 2.4 (Mazzia, Magherini and Iavernaro).
#include <taut/problems/engineering.hpp>

namespace taut::problems {

Standard<Vdpol> vdpol() {
  return {{.name = "vdpol",
           .summary = "Van der Pol's oscillator, mu = 1000",
           .floors = {1e-3},
           .reference = {{0, 1}, {2000}, {1.706167732170e+00, -8.928097010248e-04}}},
          Problem(Vdpol{}, {2.0, 0.0}, {0.0, 2000.0})};
}

Standard<Transamp> transamp() {
  return {{.name = "transamp",
           .summary = "a transistor amplifier; DAE whose mass matrix is not diagonal",
           .reference = {{0, 1, 2, 3, 4, 5, 6, 7},
                         {0.2},
                         {-5.562145012263e-03, 3.006522471903e+00, 2.849958788608e+00, 2.926422536206e+00,
                          2.704617865011e+00, 2.761837778393e+00, 4.770927631617e+00, 1.236995868092e+00}},
           .slope0 = {51.339276517, 51.339276517, -500.0 / 3, -24.970328515, -24.970328515, -250.0 / 3,
                      -10.000276402, -10.000276402}},
          Problem(Transamp{}, {0.0, 3.0, 3.0, 6.0, 3.0, 3.0, 6.0, 0.0}, {0.0, 0.2})};
}

Standard<Caraxis> caraxis() {
  return {{.name = "caraxis",
           .summary = "a car axle on a bumpy road; DAE of index 3",
           .reference = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
                         {3},
                         {4.934557842754e-02, 4.969894602302e-01, 1.041742524885e+00, 3.739110272654e-01,
                          -7.705836840410e-02, 7.446866587238e-03, 1.755681575372e-02, 7.703410437793e-01,
                          -4.736886590849e-03, -1.104680331257e-03}},
           .slope0 = {-0.5, 0, -0.5, 0, 0, -1, 0, -1, 0, 0}},
          Problem(Caraxis{}, {0.0, 0.5, 1.0, 0.5, -0.5, 0.0, -0.5, 0.0, 0.0, 0.0}, {0.0, 3.0})};
}

}  // namespace taut::problems
