#pragma once

#include <concepts>

namespace taut {

/// A method chosen at run time. A small model runs faster with one of the constants below, for which its
/// integrator is compiled.
enum class Method { automatic, bdf, tr_bdf2, esdirk4, rodas5p, radau5, tsit5, imex4 };

const char* name(Method method);

template <Method method>
struct MethodConstant {
  constexpr operator Method() const { return method; }
};

using AutomaticMethod = MethodConstant<Method::automatic>;
inline constexpr MethodConstant<Method::bdf> bdf;
inline constexpr MethodConstant<Method::tr_bdf2> tr_bdf2;
inline constexpr MethodConstant<Method::esdirk4> esdirk4;
inline constexpr MethodConstant<Method::rodas5p> rodas5p;
inline constexpr MethodConstant<Method::radau5> radau5;
inline constexpr MethodConstant<Method::tsit5> tsit5;
inline constexpr MethodConstant<Method::imex4> imex4;

template <class T>
concept MethodChoice = std::convertible_to<T, Method>;

}  // namespace taut
