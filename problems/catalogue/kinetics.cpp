#include <taut/problems/catalogue/by_method.hpp>

namespace taut::problems {

template Solution solve_by(const Problem<Hires>&, Method, const Options&);
template Solution solve_by(const Problem<Orego>&, Method, const Options&);
template Solution solve_by(const Problem<Pollu>&, Method, const Options&);
template Solution solve_by(const Problem<E5>&, Method, const Options&);
template Solution solve_by(const Problem<Chemakzo>&, Method, const Options&);

}  // namespace taut::problems
