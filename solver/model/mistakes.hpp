// An optional member with the wrong signature would count as absent, and the solve would be of another
// problem. These checks refuse it in a few lines.
#pragma once

#include <taut/solver/model/model_passes.hpp>

namespace taut::detail {

/// Passes for any argument that a member of a model takes. It is never evaluated.
struct AnyArgument {
  using value_type = double;
  template <class T>
  operator T() const;
  double& operator[](std::ptrdiff_t) const;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
// Whether a member of this name, const or not, takes these arguments. A model may well have a helper named
// `mass` or `initial`, but hardly one that returns nothing.
#define TAUT_TAKES(Name, name, result)                        \
  template <class M, class... Arguments>                      \
  concept Name = requires(M& model, Arguments... arguments) { \
    { model.name(arguments...) } -> result;                   \
  };

template <class T>
concept AnyResult = true;

TAUT_TAKES(MassTakes, mass, std::same_as<void>)
TAUT_TAKES(InitialTakes, initial, std::same_as<void>)
TAUT_TAKES(MassRowTakes, mass_row, AnyResult)
TAUT_TAKES(InitialRowTakes, initial_row, AnyResult)
TAUT_TAKES(OnEventTakes, on_event, AnyResult)
TAUT_TAKES(OnJumpTakes, on_jump, AnyResult)
#undef TAUT_TAKES

template <class M>
constexpr void check_signatures() {
  using A = AnyArgument;
#define TAUT_MEANT(Takes) (Takes<M, A, A> || Takes<M, A, A, A> || Takes<M, A, A, A, A>)
  // `if constexpr` keeps a member that is right from being tried with other arguments.
  if constexpr (!HasMass<M>) {
    constexpr bool meant = TAUT_MEANT(MassTakes) || TAUT_MEANT(MassRowTakes);
    static_assert(!meant,
                  "write `TAUT_FN void mass(auto t, auto v, auto p, auto out) const` (mind the const), or "
                  "`TAUT_FN auto mass_row(int i, auto t, auto v, auto p) const`");
  }
  if constexpr (!member::Has<M, member::Initial>) {
    constexpr bool meant = InitialTakes<M, A> || InitialTakes<M, A, A> || TAUT_MEANT(InitialRowTakes);
    static_assert(!meant,
                  "write `TAUT_FN void initial(auto p, auto y) const` (mind the const), or "
                  "`TAUT_FN auto initial_row(int i, auto p) const`");
  }
  if constexpr (!HasOnEvent<M>) {
    constexpr bool meant = OnEventTakes<M, A> || TAUT_MEANT(OnEventTakes);
    static_assert(
        !meant,
        "write `TAUT_FN taut::Action on_event(int k, auto t, auto y, auto p) const` (mind the const)");
  }
  if constexpr (!HasOnJump<M>) {
    constexpr bool meant = OnJumpTakes<M, A> || TAUT_MEANT(OnJumpTakes);
    static_assert(!meant,
                  "write `TAUT_FN void on_jump(int k, auto t, auto y, auto p) const` (mind the const)");
  }
#undef TAUT_MEANT
  // NOLINTEND(bugprone-macro-parentheses)
  if constexpr (!HasDirections<M>) {
    constexpr bool meant = requires(M& model) { model.direction(0); };
    static_assert(!meant, "write `TAUT_FN int direction(int k) const` (mind the const)");
  }
  if constexpr (!HasIndices<M>) {
    constexpr bool meant = requires(M& model) { model.dae_index(0); };
    static_assert(!meant, "write `TAUT_FN int dae_index(int i) const` (mind the const)");
  }
  constexpr bool events_agree = member::Has<M, member::Event> == (static_events<M>() != 0);
  static_assert(events_agree,
                "events need both a count, `static constexpr int events = N;`, and "
                "`TAUT_FN void event(auto t, auto y, auto p, auto g) const`");
  constexpr bool outputs_agree = member::Has<M, member::Output> == (static_outputs<M>() != 0);
  static_assert(outputs_agree,
                "outputs need both a count, `static constexpr int outputs = N;`, and "
                "`TAUT_FN void output(auto t, auto y, auto p, auto out) const`");
}

}  // namespace taut::detail
