#include <taut/problems/catalogue/by_method.hpp>

namespace taut::problems {

template Solution solve_by(const Problem<Robertson>&, Method, const Options&);
template Solution solve_by(const Problem<RobertsonDae>&, Method, const Options&);
template Solution solve_by(const Problem<RobertsRoots>&, Method, const Options&);

}  // namespace taut::problems
