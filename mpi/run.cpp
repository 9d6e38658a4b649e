#include <taut/linalg/space.hpp>
#include <taut/mpi/explain.hpp>
#include <taut/mpi/run.hpp>
#include <taut/solver/run/recorder.hpp>

namespace taut::mpi {
namespace {

class Ranks final : public detail::Company {
 public:
  Ranks(Team& team, int input_size) : team_(team), input_size_(input_size) {}
  bool any(bool mine) override { return team_.any(mine); }
  std::string explain(detail::Engine& engine) override { return mpi::explain(team_, engine, input_size_); }

 private:
  Team& team_;
  int input_size_;
};

/// A callback on all ranks if any has one, which stops the solve if any rank's does.
template <class Argument>
std::function<Action(Argument)> in_unison(Team& team, const std::function<Action(Argument)>& own) {
  if (!team.any(own != nullptr)) return {};
  return [&](Argument given) { return team.any(own && own(given) == stop) ? stop : resume; };
}

Options options_in_unison(Team& team, const Slice& slice) {
  Options options = slice.options;
  if (slice.facts.size == 0) options.atol = 1.0;  // in place of an empty list
  const int ranks_here = seat_on_machine(team).ranks;
  const std::size_t limit = detail::output_limit(options) / (options.max_output_bytes > 0 ? 1 : ranks_here);
  options.max_output_bytes = team.reduce(limit, Smaller{});
  options.observer = in_unison(team, slice.options.observer);
  options.progress = in_unison(team, slice.options.progress);
  return options;
}

}  // namespace

Ending run(Team& team, const Slice& slice,
           const std::function<std::unique_ptr<detail::Engine>(detail::Job&&)>& make_engine) {
  const Options options = options_in_unison(team, slice);
  detail::Facts facts = slice.facts;
  facts.mass_varies = team.any(facts.mass_varies);
  detail::Job job(facts, slice.start, options, detail::resolve(slice.method, facts, options), slice.memory,
                  false);

  // The driver makes one more reduction where there are flags, so all ranks need some.
  std::shared_ptr<char> no_flags;
  if (team.any(!options.nonnegative.empty()) && options.nonnegative.empty()) {
    const std::vector<char> zeros(static_cast<std::size_t>(facts.size) + 1);
    no_flags = slice.memory->place(zeros.data(), zeros.size());
    job.schedule.nonnegative = no_flags.get();
  }

  const auto engine = make_engine(std::move(job));
  Ending ending;
  Ranks ranks(team, slice.input_size);
  detail::Recorder recorder(engine->job, options, ending.solution, &ranks);
  try {
    recorder.follow(*engine, recorder);
  } catch (const SolveError& failure) {
    if (ok(ending.solution.status)) throw;  // It is of some other solve, within the model or an observer.
    ending.failure = failure;
  }
  ending.solution.share = slice.share;
  ending.solution.traffic = team.traffic();
  return ending;
}

}  // namespace taut::mpi
