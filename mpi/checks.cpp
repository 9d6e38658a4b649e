#include <taut/linalg/error.hpp>
#include <taut/linalg/space.hpp>
#include <taut/mpi/checks.hpp>

#include <fmt/format.h>

#include <functional>
#include <limits>

namespace taut::mpi {
namespace {

struct Setting {
  const char* name;
  std::size_t hash = 0;

  Setting(const char* what, const std::vector<double>& values) : name(what) {
    for (const double x : values) hash = 31 * hash + std::hash<double>()(x) + 1;
  }
};

template <class... Numbers>
std::vector<double> numbers(Numbers... each) {
  return {static_cast<double>(each)...};
}

/// The lowest rank's hashes, and where any other's differ.
template <std::size_t count>
struct Comparison {
  std::size_t hashes[count];
  bool differs[count];

  static Comparison merge(Comparison a, const Comparison& b) {
    for (std::size_t k = 0; k < count; ++k) a.differs[k] |= b.differs[k] || a.hashes[k] != b.hashes[k];
    return a;
  }
};

template <std::size_t count>
void check_same(Team& team, const Setting (&settings)[count]) {
  Comparison<count> all{};
  for (std::size_t k = 0; k < count; ++k) all.hashes[k] = settings[k].hash;
  all = team.reduce(all, Merge{});
  for (std::size_t k = 0; k < count; ++k) {
    if (all.differs[k])
      throw InputError(fmt::format("the ranks differ in {}; give all the same", settings[k].name));
  }
}

}  // namespace

void check_slice(Team& team, const detail::Facts& facts, const detail::Start& start, const Options& options,
                 Method method) {
  // A rank may have no components, or no outputs, if another has some.
  detail::Facts whole = facts;
  if (team.any(facts.size != 0) && facts.size == 0) whole.size = 1;
  detail::check_model(whole);
  whole.size = facts.size;
  whole.outputs = team.reduce(facts.outputs, Larger{});
  detail::check_options(whole, options, std::numeric_limits<double>::epsilon());
  detail::check_times(start.t0, start.t1, options.save_at, options.jumps, options.knots);
  detail::check_start(facts, start, options);
  if (const long long events = team.reduce<long long>(facts.events, Sum{});
      events > std::numeric_limits<int>::max())
    throw InputError(fmt::format("the ranks have {} event functions in all; stay below 2^31", events));

  const auto [solver, preconditioner, products] = options.linear;
  check_same(team,
             {{"the members of the model", numbers(facts.has_mass, facts.fully_implicit, facts.has_stiff_part,
                                                   facts.has_indices, facts.differentiable)},
              {"the interval", {start.t0, start.t1}},
              {"the number of parameters", numbers(start.p.size())},
              {"the method", numbers(method)},
              {"Options::rtol", numbers(options.rtol)},
              {"Options::save_at", options.save_at},
              {"Options::jumps", options.jumps},
              {"Options::knots", options.knots},
              {"Options::linear", numbers(solver, preconditioner, products)},
              {"Options::max_steps", numbers(options.max_steps)},
              {"Options::first_step", numbers(options.first_step)},
              {"Options::max_step", numbers(options.max_step)},
              {"Options::steady_time", numbers(options.steady_time)},
              {"Options::dense", numbers(options.dense)},
              {"Options::record_jumps", numbers(options.record_jumps)},
              {"Options::keep", numbers(options.keep)}});
}

}  // namespace taut::mpi
