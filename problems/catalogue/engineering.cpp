#include <taut/problems/catalogue/by_method.hpp>

namespace taut::problems {

template Solution solve_by(const Problem<Vdpol>&, Method, const Options&);
template Solution solve_by(const Problem<Transamp>&, Method, const Options&);
template Solution solve_by(const Problem<Caraxis>&, Method, const Options&);

}  // namespace taut::problems
