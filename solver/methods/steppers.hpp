// Which stepper runs each method. A new method is one more line here, in `Method`, and in its name.
#pragma once

#include <taut/solver/method.hpp>
#include <taut/solver/methods/bdf.hpp>
#include <taut/solver/methods/explicit.hpp>
#include <taut/solver/methods/radau.hpp>
#include <taut/solver/methods/rosenbrock.hpp>
#include <taut/solver/methods/sdirk.hpp>

namespace taut {
namespace detail {

template <class Sys>
auto stepper(MethodConstant<Method::bdf>) -> Bdf<Sys>;
template <class Sys>
auto stepper(MethodConstant<Method::tr_bdf2>) -> Sdirk<Sys, tableau::TrBdf2>;
template <class Sys>
auto stepper(MethodConstant<Method::esdirk4>) -> Sdirk<Sys, tableau::Esdirk4>;
template <class Sys>
auto stepper(MethodConstant<Method::imex4>) -> Sdirk<Sys, tableau::Ark4>;
template <class Sys>
auto stepper(MethodConstant<Method::rodas5p>) -> Rosenbrock<Sys, tableau::Rodas5P>;
template <class Sys>
auto stepper(MethodConstant<Method::radau5>) -> Radau<Sys>;
template <class Sys>
auto stepper(MethodConstant<Method::tsit5>) -> ExplicitRungeKutta<Sys, tableau::Tsit5>;

}  // namespace detail

template <Method method, class Sys>
using StepperOf = decltype(detail::stepper<Sys>(MethodConstant<method>{}));

}  // namespace taut
