// Mistakes that are easily made in a model. Each macro makes one.
#include <taut/taut.hpp>

struct Model {
#ifndef no_size
  static constexpr int size = 1;
#endif

#if defined(rhs_without_p)
  TAUT_FN void rhs(auto /*t*/, auto y, auto dy) const { dy[0] = -y[0]; }
#elif defined(rhs_without_const)
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) { dy[0] = -y[0]; }
#else
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    dy[0] = -std::exp(std::max(y[0], 0.0)) * std::pow(std::clamp(y[0], 0.0, 1.0), 2) / mass();
  }
#endif

#ifdef mass_without_t
  TAUT_FN void mass(auto v, auto /*p*/, auto out) const { out[0] = v[0]; }
#endif
#ifdef initial_without_const
  TAUT_FN void initial(auto p, auto y) { y[0] = p[0]; }
#endif
#ifdef on_jump_without_k
  TAUT_FN void on_jump(auto /*t*/, auto y, auto /*p*/) const { y[0] += 1; }
#endif
#ifdef on_event_without_k
  TAUT_FN taut::Action on_event(auto /*t*/, auto /*y*/, auto /*p*/) const { return taut::resume; }
#endif
#ifdef event_without_count
  TAUT_FN void event(auto /*t*/, auto y, auto /*p*/, auto g) const { g[0] = y[0]; }
#endif

  // Helpers that only share a name with an optional member are no mistake.
  TAUT_FN static double mass() { return 2; }
  static std::vector<double> initial(double height) { return {height}; }
};

int main() {
  const taut::Problem problem(Model{}, Model::initial(1), {0, 1});
#ifdef gpu_from_cpp
  taut::solve(problem, {}, taut::gpu);
#else
  taut::solve(problem);
#endif
}
