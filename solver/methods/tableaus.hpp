// The coefficients of each one-step method. They come from functions because device code cannot index a table
// at namespace scope.
#pragma once

#include <taut/solver/methods/one_step.hpp>

#include <array>
#include <numbers>

namespace taut::tableau {

/// A stiffly accurate diagonally implicit method with an explicit first stage: its weights are its last row.
template <int S>
struct Esdirk {
  static constexpr int stages = S;
  int error_order;
  double c[S];
  double a[S][S];
  double embedded[S];
  double explicit_a[S][S]{};  ///< for the non-stiff part of an IMEX pair, which shares c and the weights
};

/// TR-BDF2, L-stable, order 2(3). Hosea & Shampine, Appl. Numer. Math. 20 (1996) 21-37.
struct TrBdf2 {
  static constexpr bool split = false;
  TAUT_FN static Esdirk<3> get() {
    constexpr double d = 1 - std::numbers::sqrt2 / 2;
    constexpr double w = std::numbers::sqrt2 / 4;
    return {3, {0, 2 * d, 1}, {{0}, {d, d}, {w, w, d}}, {(1 - w) / 3, (3 * w + 1) / 3, d / 3}};
  }
};

/// ESDIRK4(3)6L[2]SA, L-stable. Kennedy & Carpenter, NASA/TM-2016-219173.
struct Esdirk4 {
  static constexpr bool split = false;
  TAUT_FN static Esdirk<6> get() {
    constexpr double r = std::numbers::sqrt2;
    constexpr double a2 = (1 - r) / 8;
    constexpr double a3 = (5 - 7 * r) / 64;
    constexpr double a4 = -(13796 + 54539 * r) / 125000;
    constexpr double b = (1181 - 987 * r) / 13782;
    constexpr double e = -480923228411.0 / 4982971448372;
    return {4,
            {0, 0.5, (2 - r) / 4, 0.625, 1.04, 1},
            {{0},
             {0.25, 0.25},
             {a2, a2, 0.25},
             {a3, a3, 7 * (1 + r) / 32, 0.25},
             {a4, a4, (506605 + 132109 * r) / 437500, 166 * (376 * r - 97) / 109375, 0.25},
             {b, b, 47 * (1783 * r - 267) / 273343, 16 * (22922 - 3525 * r) / 571953,
              -15625 * (97 + 376 * r) / 90749876, 0.25}},
            {e, e, 6709447293961.0 / 12833189095359, 3513175791894.0 / 6748737351361,
             -498863281070.0 / 6042575550617, 2077005547802.0 / 8945017530137}};
  }
};

/// The IMEX pair ARK4(3)6L[2]SA. Kennedy & Carpenter, Appl. Numer. Math. 44 (2003) 139-181.
struct Ark4 {
  static constexpr bool split = true;
  TAUT_FN static Esdirk<6> get() {
    return {4,
            {0, 0.5, 0.332, 0.62, 0.85, 1},
            {{0},
             {0.25, 0.25},
             {8611.0 / 62500, -1743.0 / 31250, 0.25},
             {5012029.0 / 34652500, -654441.0 / 2922500, 174375.0 / 388108, 0.25},
             {15267082809.0 / 155376265600, -71443401.0 / 120774400, 730878875.0 / 902184768,
              2285395.0 / 8070912, 0.25},
             {82889.0 / 524892, 0, 15625.0 / 83664, 69875.0 / 102672, -2260.0 / 8211, 0.25}},
            {4586570599.0 / 29645900160, 0, 178811875.0 / 945068544, 814220225.0 / 1159782912,
             -3700637.0 / 11593932, 61727.0 / 225920},
            {{0},
             {0.5},
             {13861.0 / 62500, 6889.0 / 62500},
             {-116923316275.0 / 2393684061468, -2731218467317.0 / 15368042101831,
              9408046702089.0 / 11113171139209},
             {-451086348788.0 / 2902428689909, -2682348792572.0 / 7519795681897,
              12662868775082.0 / 11960479115383, 3355817975965.0 / 11060851509271},
             {647845179188.0 / 3216320057751, 73281519250.0 / 8382639484533, 552539513391.0 / 3454668386233,
              3354512671639.0 / 8306763924573, 4040.0 / 17871}}};
  }
};

/// A stiffly accurate Rosenbrock method, in the transformed variables of Hairer & Wanner, Solving ODEs II,
/// section IV.7. The last stage both completes the step and estimates its error.
template <int S>
struct Rosenbrock {
  static constexpr int stages = S;
  int error_order;
  double gamma;
  double c[S];
  double d[S];
  double a[S][S];
  double coupling[S][S];
  Quadratic dense[S];
};

/// The same method for the unknowns k[i] - (d[i] / gamma) k[0], in which df/dt enters only the first stage.
/// They are smaller by a power of h, and so is the rounding that their solves leave in a conserved sum.
template <int S>
TAUT_FN Rosenbrock<S> beyond_first_stage(Rosenbrock<S> table) {
  for (int j = 1; j < S; ++j) {
    const double share = table.d[j] / table.gamma;
    for (int i = j + 1; i < S; ++i) {
      table.a[i][0] += share * table.a[i][j];
      table.coupling[i][0] += share * table.coupling[i][j];
    }
    for (int m = 0; m < 3; ++m) table.dense[0][m] += share * table.dense[j][m];
  }
  return table;
}

/// Rodas5P, order 5(4), with an interpolant of order 4. Steinebach, BIT 63 (2023) 27.
struct Rodas5P {
  TAUT_FN static Rosenbrock<8> get() {
    constexpr double b[] = {-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256,
                            0.030198172008377946};
    return {
        5,
        0.21193756319429014,
        {0, 0.6358126895828704, 0.4095798393397535, 0.9769306725060716, 0.4288403609558664, 1, 1, 1},
        {0.21193756319429014, -0.42387512638858027, -0.3384627126235924, 1.8046452872882734,
         2.325825639765069},
        {{0},
         {3},
         {2.849394379747939, 0.45842242204463923},
         {-6.954028509809101, 2.489845061869568, -10.358996098473584},
         {2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641},
         {b[0], b[1], b[2], b[3], b[4]},
         {b[0], b[1], b[2], b[3], b[4], 1},
         {b[0], b[1], b[2], b[3], b[4], 1, 1}},
        {{0},
         {-14.155112264123755},
         {-17.97296035885952, -2.859693295451294},
         {147.12150275711716, -1.41221402718213, 71.68940251302358},
         {165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306},
         {24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125, -0.6610691825249471},
         {30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783, -19.097331116725623,
          -28.087943162872662},
         {37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047, -40.06618937091002,
          -54.66780262877968, -9.48861652309627}},
        {{25.948786856663858, -9.91568850695171, 11.419903575922262},
         {-2.5579724845846235, -0.9689944594115154, 2.8879645146136994},
         {10.433815404888879, 3.0438037242978453, 72.92137995996029},
         {-2.3679251022685204, -24.495224566215796, 80.12511834622643},
         {0.524948541321073, 20.176138334709044, -52.072871366152654},
         {1.1241088310450404, 15.98066361424651, -59.78993625266729},
         {0.4272876194431874, -6.789040303419874, -0.15582684282751913},
         {-0.17202221070155493, -6.710236069923372, 4.883087185713722}}};
  }
};

/// An explicit method whose last stage lies at the end of the step, as does the one before it.
template <int S>
struct Explicit {
  static constexpr int stages = S;
  int error_order;
  double stability_limit;  ///< on the negative real axis
  double c[S];
  double a[S][S];
  double embedded[S];
  double dense[S][3];  ///< the coefficients of theta^2, theta^3 and theta^4 in each weight
};

/// Order 5(4), with an interpolant of order 4. Tsitouras, Comput. Math. Appl. 62 (2011) 770-775.
struct Tsit5 {
  TAUT_FN static Explicit<7> get() {
    return {5,
            3.5,
            {0, 0.161, 0.327, 0.9, 0.98002554090450969, 1, 1},
            {{0},
             {0.161},
             {-0.0084806554923569885, 0.33548065549235699},
             {2.8971530571054934, -6.3594484899750748, 4.3622954328695814},
             {5.3258648284392566, -11.748883564062828, 7.4955393428898362, -0.092495066361755249},
             {5.8614554429464200, -12.920969317847109, 8.1593678985761586, -0.071584973281400997,
              -0.028269050394068383},
             {0.096460766818065230, 0.01, 0.47988965041449957, 1.3790085741037419, -3.2900695154360807,
              2.3247105240997740}},
            {0.093523748581892707, 0.0086528831415663676, 0.49289309913143187, 1.1402354122678581,
             -2.3291801924393646, 1.5688750493166155, 0.025},
            {{-2.763706197274826, 2.9132554618219126, -1.0530884977290216},
             {0.1317, -0.2234, 0.1017},
             {3.9302962368947516, -5.941033872131505, 2.490627285651253},
             {-12.411077166933676, 30.33818863028232, -16.548102889244902},
             {37.50931341651104, -88.1789048947664, 47.37952196281928},
             {-27.896526289197286, 65.09189467479366, -34.87065786149661},
             {1.5, -4, 2.5}}};
  }
};

/// Radau IIA of order 5, with inverse(A) = basis [[real, 0, 0], [0, re, -im], [0, im, re]] inverse(basis).
/// Hairer & Wanner, Solving ODEs II, section IV.8.
struct Radau {
  double c[3];
  double inverse_a[3][3];
  double real;
  double re;
  double im;
  double basis[3][3];
  double inverse_basis[3][3];
  double estimate[3];

  TAUT_FN static Radau get() {
    constexpr double r = std::numbers::sqrt2 * std::numbers::sqrt3;
    return {{(4 - r) / 10, (4 + r) / 10, 1},
            {{3.224744871391589, 1.1678400846904056, -0.25319726474218085},
             {-3.5678400846904057, 0.775255128608411, 1.0531972647421808},
             {5.531972647421808, -7.531972647421808, 5}},
            3.637834252744496,
            2.6810828736277523,
            3.0504301992474105,
            {{0.09443876248897524, -0.1412552950209542, -0.030029194105147424},
             {0.2502131229653333, 0.20412935229379994, 0.3829421127572619},
             {1, 1, 0}},
            {{4.178718591551905, 0.32768282076106237, 0.5233764454994495},
             {-4.178718591551905, -0.32768282076106237, 0.47662355450055044},
             {-0.5028726349457868, 2.571926949855605, -0.5960392048282249}},
            {(13 + 7 * r) / 3, (13 - 7 * r) / 3, 1.0 / 3}};
  }
};

/// The weights of the error estimate of a method whose own weights are its last row.
template <class Tableau>
TAUT_FN std::array<double, Tableau::stages> error_weights(const Tableau& tableau) {
  std::array<double, Tableau::stages> weights{};
  for (int j = 0; j < Tableau::stages; ++j)
    weights[j] = tableau.a[Tableau::stages - 1][j] - tableau.embedded[j];
  return weights;
}

}  // namespace taut::tableau
