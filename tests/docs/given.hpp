// What the code of any page may use without showing it.
#pragma once

#include <taut/problems/kinetics.hpp>
#include <taut/taut.hpp>

#include <cstdio>

extern taut::Problem<taut::problems::Robertson> problem;
extern double t0, t1;
extern CUstream_st* stream;
