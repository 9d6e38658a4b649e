#include <taut/solver/run/job.hpp>

#include <algorithm>
#include <cstring>

namespace taut::detail {
namespace {

class HostMemory final : public Memory {
  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    return std::make_shared_for_overwrite<double[]>(bytes / sizeof(double) + 1);
  }
  void copy_bytes(const void* from, void* to, std::size_t bytes) const override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
};

bool within(double t, double t0, double t1) { return std::min(t0, t1) <= t && t <= std::max(t0, t1); }

template <class T>
View<const T> view_of(const std::vector<T>& list) {
  return {list.data(), static_cast<int>(list.size())};
}

}  // namespace

std::shared_ptr<const Memory> host_memory() {
  static const HostMemory memory;
  return {std::shared_ptr<void>(), &memory};  // no count for threads to contend over
}

std::vector<Jump> order_jumps(double t0, double t1, const std::vector<double>& jumps) {
  std::vector<Jump> ordered;
  for (std::size_t k = 0; k < jumps.size(); ++k) {
    if (within(jumps[k], t0, t1)) ordered.push_back({jumps[k], static_cast<int>(k)});
  }
  std::ranges::stable_sort(ordered,
                           [&](const Jump& a, const Jump& b) { return t1 < t0 ? a.t > b.t : a.t < b.t; });
  return ordered;
}

std::vector<double> order_knots(double t0, double t1, const std::vector<double>& knots) {
  std::vector<double> ordered;
  std::ranges::copy_if(knots, std::back_inserter(ordered), [&](double t) { return within(t, t0, t1); });
  std::ranges::sort(ordered);
  if (t1 < t0) std::ranges::reverse(ordered);
  return ordered;
}

std::vector<char> nonnegative_flags(const Options& options, int size) {
  std::vector<char> flags(options.nonnegative.empty() ? 0 : static_cast<std::size_t>(size), 0);
  for (const int i : options.nonnegative) flags[static_cast<std::size_t>(i)] = 1;
  return flags;
}

Schedule limits_of(const Options& options) {
  return {.max_steps = options.max_steps,
          .first_step = options.first_step,
          .max_step = options.max_step,
          .steady_time = options.steady_time};
}

struct Job::Lists {
  std::vector<double> save_at;
  std::vector<Jump> jumps;
  std::vector<double> knots;
  std::shared_ptr<double> atol;
  std::shared_ptr<char> nonnegative;
};

Job::Job(const Facts& model, const Start& start, const Options& options, Method resolved,
         std::shared_ptr<const Memory> where, bool interpolates)
    : facts(model),
      method(resolved),
      memory(std::move(where)),
      schedule(limits_of(options)),
      parameters_(memory->place(start.p.data(), start.p.size())) {
  const std::vector<char> flags = nonnegative_flags(options, facts.size);
  lists_ = std::make_shared<const Lists>(
      Lists{options.save_at, order_jumps(start.t0, start.t1, options.jumps),
            order_knots(start.t0, start.t1, options.knots),
            memory->place(options.atol.list().data(), options.atol.list().size()),
            memory->place(flags.data(), flags.size())});
  schedule.t0 = start.t0;
  schedule.t1 = start.t1;
  schedule.save_at = view_of(lists_->save_at);
  schedule.jumps = view_of(lists_->jumps);
  schedule.knots = view_of(lists_->knots);
  schedule.nonnegative = lists_->nonnegative.get();
  schedule.every_step = options.save_at.empty() && !interpolates;
  schedule.interpolates = interpolates || options.dense;
  tolerances = {options.rtol, options.atol[0], lists_->atol.get()};
  p = {parameters_.get(), static_cast<int>(start.p.size())};
}

Job::Job(const Job& other)
    : facts(other.facts),
      method(other.method),
      memory(other.memory),
      schedule(other.schedule),
      tolerances(other.tolerances),
      lists_(other.lists_),
      parameters_(memory->place(other.p.data(), static_cast<std::size_t>(other.p.size()))) {
  p = {parameters_.get(), other.p.size()};
}

Job::Job(Job&& other) noexcept = default;
Job::~Job() = default;

}  // namespace taut::detail
