// Rank 0 words a failure as a serial solve would, on the gathered state, while the others evaluate their rows
// of the model for it.
#include <taut/mpi/explain.hpp>
#include <taut/mpi/shares.hpp>
#include <taut/solver/run/recorder.hpp>

#include <fmt/format.h>

#include <stdexcept>

namespace taut::mpi {
namespace {

using detail::Engine;
using detail::Job;
using Values = std::vector<double>;

/// The examination keeps about 15 vectors.
constexpr long long max_gathered = 1 << 23;

template <class T>
T of_first_rank(Team& team, T value) {
  return team.reduce(value, [](const T& lower, const T& /*higher*/) { return lower; });
}

struct Order {
  bool probe;
  double t;
};

/// One rank's part in the examination. The whole vectors are on rank 0 alone.
class Witness {
 public:
  Witness(Team& team, Engine& engine, const Shares& shares, int input_size)
      : engine_(engine), memory_(*engine.job.memory), shares_(shares), slice_(input_size), team_(team) {}

  Values gather(const double* here) {
    memory_.copy(here, slice_.data(), engine_.job.facts.size);
    return shares_.gather(slice_.data(), 0);
  }

  /// False if rank 0 has no more to ask.
  bool obey(Order order, const double* y = nullptr, const double* yp = nullptr, const double* v = nullptr,
            double* defect = nullptr, double* mass_v = nullptr) {
    order = of_first_rank(team_, order);
    if (!order.probe) return false;
    const auto own_y = scatter(y);
    const auto own_yp = scatter(yp);
    const auto own_v = scatter(v);
    const auto own_defect = place();
    const auto own_mass_v = place();
    engine_.probe(order.t, own_y.get(), own_yp.get(), own_v.get(), own_defect.get(), own_mass_v.get());
    std::ranges::copy(gather(own_defect.get()), defect);
    std::ranges::copy(gather(own_mass_v.get()), mass_v);
    return true;
  }

 private:
  std::shared_ptr<double> place() const { return memory_.place(slice_.data(), slice_.size()); }
  std::shared_ptr<double> scatter(const double* whole) {
    shares_.scatter(whole, slice_.data());
    return place();
  }

  Engine& engine_;
  const detail::Memory& memory_;
  const Shares& shares_;
  Values slice_;
  Team& team_;
};

/// All ranks' engines as one that has ended.
class WholeEngine final : public Engine {
 public:
  WholeEngine(Job&& whole, Values y, const Engine& part, Witness& witness)
      : Engine(std::move(whole)), y_(std::move(y)), part_(part), witness_(witness) {}

  detail::Progress progress() const override { return part_.progress(); }
  const Stats& stats() const override { return part_.stats(); }
  const double* state() override { return y_.data(); }
  void probe(double t, const double* y, const double* yp, const double* v, double* defect,
             double* mass_v) override {
    witness_.obey({true, t}, y, yp, v, defect, mass_v);
  }

  std::unique_ptr<Engine> clone() const override { refuse(); }
  void advance(detail::Sink& /*sink*/, long long /*steps*/) override { refuse(); }
  void cancel(detail::Sink& /*sink*/) override { refuse(); }
  void halt_at(double /*t*/) override { refuse(); }
  double* edit_state() override { refuse(); }
  const double* state_at(double /*theta*/, double* /*out*/) override { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::logic_error("a failed solve can only be examined"); }

  Values y_;
  const Engine& part_;
  Witness& witness_;
};

std::string examine(Team& team, Engine& engine, const Shares& shares, int input_size) {
  const Job& job = engine.job;
  Witness witness(team, engine, shares, input_size);
  Values y = witness.gather(engine.state());
  Values atol(job.facts.size, job.tolerances.atol);
  if (job.tolerances.atol_each != nullptr)
    job.memory->copy(job.tolerances.atol_each, atol.data(), job.facts.size);
  const Options options{.rtol = job.tolerances.rtol, .atol = shares.gather(atol.data(), 0)};
  if (team.rank() != 0) {
    while (witness.obey({})) {
    }
    return {};
  }
  detail::Facts facts = job.facts;
  facts.size = static_cast<int>(y.size());
  Job whole(facts, {y, job.schedule.t0, job.schedule.t1, {}}, options, job.method, detail::host_memory(),
            false);
  WholeEngine all(std::move(whole), std::move(y), engine, witness);
  std::string message = detail::explain(all);
  witness.obey({false, 0});
  return message;
}

}  // namespace

std::string explain(Team& team, Engine& engine, int input_size) {
  const Shares shares(team, engine.job.facts.size);
  if (shares.total() > max_gathered) {
    const detail::Progress progress = engine.progress();
    return fmt::format(
        "the solve failed at t = {}, with a step of {:.1e}: {}; to learn in which component, solve a version "
        "of at most {} components, or look at the error's partial()",
        progress.t, progress.next_step, describe(progress.status), max_gathered);
  }
  std::string message = examine(team, engine, shares, input_size);
  message.resize(of_first_rank(team, message.size()));
  check(MPI_Bcast(message.data(), static_cast<int>(message.size()), MPI_CHAR, 0, team.meet()));
  return message;
}

}  // namespace taut::mpi
