// Words a failure: its cause, its place and what to try. The driver records only a status, so the place is
// found afresh here, by evaluating the model around the state that it stopped in.
#include <taut/linalg/dense/svd.hpp>
#include <taut/solver/driver/consistency.hpp>
#include <taut/solver/model/scalar.hpp>
#include <taut/solver/run/recorder.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace taut::detail {
namespace {

using Values = std::vector<double>;

/// The largest system for which a dense SVD names the equations at fault.
constexpr int max_dense_size = 400;

int largest(const Values& values) {
  return static_cast<int>(std::ranges::max_element(values, {}, [](double x) { return std::abs(x); }) -
                          values.begin());
}

/// "row 3", or "rows 1, 4, 6": those that matter in `share`.
std::string listed(const char* noun, const Values& share) {
  constexpr std::size_t most = 8;
  const double top = std::abs(share[largest(share)]);
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < share.size() && chosen.size() <= most; ++i) {
    if (std::abs(share[i]) >= 0.05 * top) chosen.push_back(i);
  }
  const bool more = chosen.size() > most;
  if (more) chosen.pop_back();
  return fmt::format("{}{} {}{}", noun, chosen.size() > 1 ? "s" : "", fmt::join(chosen, ", "),
                     more ? " and more" : "");
}

class Examination {
 public:
  explicit Examination(Engine& engine)
      : engine_(engine),
        job_(engine.job),
        progress_(engine.progress()),
        n_(job_.facts.size),
        y_(n_),
        atol_(n_, job_.tolerances.atol) {
    job_.memory->copy(engine.state(), y_.data(), n_);
    if (job_.tolerances.atol_each != nullptr) job_.memory->copy(job_.tolerances.atol_each, atol_.data(), n_);
    t_ = later(0);
  }

  std::string explain() {
    const double t = progress_.t;
    for (int i = 0; i < n_; ++i) {
      if (!std::isfinite(y_[i]))
        return fmt::format("y[{}] is {} at t = {}; check what `initial`, `on_jump` and `on_event` assign", i,
                           y_[i], t);
      if (tolerance(i) < 1e-300)
        return fmt::format(
            "y[{}] is {} at t = {} and its atol is 0, so no error in it is small enough; give it a positive "
            "atol",
            i, y_[i], t);
    }
    switch (progress_.status) {
      case Status::too_many_steps:
        return fmt::format(
            "{} steps reached only t = {}, with steps of {:.1e}; raise Options::max_steps, loosen the "
            "tolerances or, if f switches back and forth here, make the switch an event",
            engine_.stats().steps, t, progress_.next_step);
      case Status::stiff:
        return fmt::format(
            "the problem is stiff at t = {}, where stability holds {} to steps of {:.1e}; leave the method "
            "out, or use bdf or rodas5p",
            t, name(job_.method), progress_.next_step);
      case Status::events_accumulate:
        return fmt::format(
            "events accumulate at t = {} (Zeno behaviour): event {} fires ever faster; let its on_event stop "
            "the solve, or switch to another mode once the motion is small",
            t, progress_.event);
      case Status::event_not_finite:
        return fmt::format(
            "event function g[{}] is not finite at t = {}; keep it defined on both sides of its zero",
            progress_.event, t);
      case Status::high_index:
        return fmt::format(
            "at t = {} the DAE's index seems to be above 1: the algebraic variables cannot be found from {}; "
            "differentiate that constraint until it holds one, or give the model `dae_index` and use radau5",
            t, listed("row", faults().rows));
      case Status::inconsistent:
        return fmt::format(
            "no consistent values were found at t = {}: the constraint in {} cannot be met from this guess; "
            "check that it has a solution, and start the algebraic components nearer to it",
            t, listed("row", faults().unmet));
      case Status::singular_matrix: {
        const Faults found = faults();
        return fmt::format(
            "the Newton matrix is singular at t = {}: {} cannot determine {}; look for an equation that "
            "repeats others or a variable that appears in none, and differentiate a constraint of index "
            "above 1",
            t, listed("row", found.rows), listed("component", found.columns));
      }
      default: return explain_step();
    }
  }

 private:
  struct Probe {
    Values defect;
    Values mass_v;
  };

  struct Faults {
    Values rows;     // that say least about the algebraic variables
    Values columns;  // that they leave open
    Values unmet;    // the constraints' residuals
  };

  double tolerance(int i) const { return atol_[i] + job_.tolerances.rtol * std::abs(y_[i]); }
  double scale(int i) const {
    return std::abs(y_[i]) + std::min(1.0, atol_[i] / std::max(job_.tolerances.rtol, 1e-6));
  }
  double sign() const { return job_.schedule.t1 < job_.schedule.t0 ? -1 : 1; }

  /// A time `dt` further on, within the interval. After t0 it is past any jump at the time reached.
  double later(double dt) const {
    const Schedule& schedule = job_.schedule;
    const double t = progress_.t == schedule.t0 ? progress_.t : std::nextafter(progress_.t, schedule.t1);
    return std::clamp(t + sign() * dt, std::min(schedule.t0, schedule.t1),
                      std::max(schedule.t0, schedule.t1));
  }

  Probe probe(double t, const Values& y, const Values& v) const {
    Probe result{Values(n_), Values(n_)};
    const auto place = [&](const Values& values) { return job_.memory->place(values.data(), values.size()); };
    const auto defect = place(result.defect);
    const auto mass_v = place(result.mass_v);
    engine_.probe(t, place(y).get(), place(result.defect).get(), place(v).get(), defect.get(), mass_v.get());
    job_.memory->copy(defect.get(), result.defect.data(), n_);
    job_.memory->copy(mass_v.get(), result.mass_v.data(), n_);
    return result;
  }

  /// J v by a central difference, in place of the defect.
  Probe products(const Values& v) const {
    constexpr double step = 1e-5;
    Values moved = y_;
    for (int i = 0; i < n_; ++i) moved[i] = y_[i] - step * v[i];
    const Values behind = probe(t_, moved, v).defect;
    for (int i = 0; i < n_; ++i) moved[i] = y_[i] + step * v[i];
    Probe result = probe(t_, moved, v);
    for (int i = 0; i < n_; ++i)
      result.defect[i] = ad::finite_or_zero((result.defect[i] - behind[i]) / (2 * step));
    return result;
  }

  std::string explain_step() const {
    const Values f = probe(t_, y_, y_).defect;
    if (progress_.status == Status::not_finite) {
      for (const double reach : {0.0, 10.0, 1e3, 1e6}) {
        const double dt = reach * progress_.next_step;
        Values ahead = y_;
        const bool moves = reach > 0 && !job_.facts.has_mass && !job_.facts.fully_implicit;
        for (int i = 0; i < n_ && moves; ++i) ahead[i] += sign() * dt * f[i];
        const Values there = probe(later(dt), ahead, y_).defect;
        const auto bad = std::ranges::find_if(there, [](double x) { return !std::isfinite(x); });
        if (bad == there.end()) continue;
        return fmt::format(
            "component {0} of f is {1} {2} t = {3}, where y[{0}] = {4:.3g}; check that equation for a root "
            "or logarithm of a negative number, a division by zero or an overflow",
            bad - there.begin(), *bad, reach == 0 ? "at" : "however small the step from", progress_.t,
            y_[bad - there.begin()]);
      }
    }
    Values speed(n_);
    for (int i = 0; i < n_; ++i) speed[i] = f[i] / tolerance(i);
    const int i = largest(speed);
    if (progress_.status == Status::newton_diverged) {
      return fmt::format(
          "Newton's iteration does not converge at t = {} even with a step of {:.1e}, and y[{}] = {:.3g} "
          "changes fastest; check for a blow-up, a constraint that loses its solution, or a wrong "
          "`jacobian`, or try another Options::linear",
          progress_.t, progress_.next_step, i, y_[i]);
    }
    return fmt::format(
        "the step shrank to {:.1e} at t = {}, where y[{}] = {:.3g} is {} fast; check that equation for a "
        "blow-up or, if f jumps here, list the time in Options::jumps",
        progress_.next_step, progress_.t, i, y_[i], sign() * f[i] * y_[i] > 0 ? "growing" : "changing");
  }

  Faults faults() const { return n_ <= max_dense_size ? faults_by_svd() : faults_by_probing(); }

  /// Takes the zero rows of M for the constraints, and their components for the algebraic variables.
  Faults faults_by_probing() const {
    Values v(n_);
    for (int i = 0; i < n_; ++i) v[i] = scattered<double>(i) * scale(i);
    const Probe all = products(v);
    for (int i = 0; i < n_; ++i) v[i] = all.mass_v[i] == 0 ? v[i] : 0;
    const Values by_algebraic = products(v).defect;
    Faults found{Values(n_), {}, probe(t_, y_, v).defect};
    for (int i = 0; i < n_; ++i) {
      const bool constraint = all.mass_v[i] == 0;
      found.rows[i] =
          constraint ? 1 / (1e-12 + std::abs(by_algebraic[i]) / (std::abs(all.defect[i]) + 1e-300)) : 0;
      found.unmet[i] = constraint ? found.unmet[i] : 0;
    }
    found.columns = found.rows;
    return found;
  }

  /// Restricts J to the null spaces of M, and takes the null vectors of what is left.
  Faults faults_by_svd() const {
    const MatrixShape shape{n_, n_};
    Matrix<double> mass(shape);
    Matrix<double> jacobian(shape);
    for (int j = 0; j < n_; ++j) {
      Values v(n_);
      v[j] = scale(j);
      const Probe column = products(v);
      for (int i = 0; i < n_; ++i) {
        mass.data()[shape.at(i, j, 0)] = column.mass_v[i] / v[j];
        jacobian.data()[shape.at(i, j, 0)] = column.defect[i] / v[j];
      }
    }
    const Svd<double> of_mass(mass);
    const int rank = of_mass.rank(1e-14).data()[0];
    const int free = n_ - rank;
    const Values defect = probe(t_, y_, y_).defect;
    if (free == 0 || of_mass.failed()) return {defect, defect, defect};
    const double* left = of_mass.u().data() + shape.at(0, rank, 0);
    const double* right = of_mass.v().data() + shape.at(0, rank, 0);

    Matrix<double> reduced({free, free});
    for (int b = 0; b < free; ++b) {
      const Values moved = expand(jacobian.data(), right + shape.at(0, b, 0), n_);
      std::ranges::copy(contract(left, moved, free), reduced.data() + reduced.shape().at(0, b, 0));
    }
    const Svd<double> of_reduced(reduced);
    Faults found{Values(n_), Values(n_), expand(left, contract(left, defect, free).data(), free)};
    for (int k = std::min(of_reduced.rank(1e-9).data()[0], free - 1); k < free; ++k) {
      const Values rows = expand(left, of_reduced.u().data() + reduced.shape().at(0, k, 0), free);
      const Values columns = expand(right, of_reduced.v().data() + reduced.shape().at(0, k, 0), free);
      for (int i = 0; i < n_; ++i) {
        found.rows[i] = std::hypot(found.rows[i], rows[i]);
        found.columns[i] = std::hypot(found.columns[i], columns[i]);
      }
    }
    return found;
  }

  /// A x, and then the transpose of A times x, for an A of n rows.
  Values expand(const double* a, const double* x, int columns) const {
    Values product(n_);
    for (int j = 0; j < columns; ++j, a += n_) {
      for (int i = 0; i < n_; ++i) product[i] += a[i] * x[j];
    }
    return product;
  }

  Values contract(const double* a, const Values& x, int columns) const {
    Values product(columns);
    for (int j = 0; j < columns; ++j, a += n_) product[j] = std::inner_product(x.begin(), x.end(), a, 0.0);
    return product;
  }

  Engine& engine_;
  const Job& job_;
  Progress progress_;
  int n_;
  Values y_;
  Values atol_;
  double t_;
};

}  // namespace

std::string explain(Engine& engine) { return Examination(engine).explain(); }

}  // namespace taut::detail
