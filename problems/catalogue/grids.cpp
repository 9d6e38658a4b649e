#include <taut/problems/catalogue/by_method.hpp>

namespace taut::problems {

template Solution solve_by(const Problem<Coagulation<64>>&, Method, const Options&);
template Solution solve_by(const Problem<Heat2d>&, Method, const Options&);
template Solution solve_by(const Problem<Foodweb>&, Method, const Options&);
template Solution solve_by(const Problem<Diurnal>&, Method, const Options&);
template Solution solve_by(const Problem<Brusselator2d>&, Method, const Options&);

}  // namespace taut::problems
