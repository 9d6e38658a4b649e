#include <linking/models.hpp>

std::vector<double> decays_by_nvcc() { return decays(); }
