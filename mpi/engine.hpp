// What the integrators need on a distributed space: the reductions that name an event count through the
// ranks. Only the file that instantiates them includes this.
#pragma once

#include <taut/mpi/space.hpp>
#include <taut/solver/run/erased_engine.hpp>

namespace taut::mpi {

/// -1 stands for no event.
inline int renumbered(int event, long long offset) {
  return event < 0 ? event : event + static_cast<int>(offset);
}

template <>
struct Partial<pass::NotFinite<double>> {
  template <Space S>
  static int of(const S& local, long long offset, int none, Larger combine,
                const pass::NotFinite<double>& f) {
    return renumbered(local.reduce(none, combine, f), offset);
  }
};

template <>
struct Partial<pass::SurveyPiece<double>> {
  template <Space S>
  static pass::Survey<double> of(const S& local, long long offset, pass::Survey<double> none, Merge combine,
                                 const pass::SurveyPiece<double>& f) {
    pass::Survey<double> survey = local.reduce(none, combine, f);
    survey.sunk = renumbered(survey.sunk, offset);
    return survey;
  }
};

template <>
struct Partial<pass::NextFired> {
  template <Space S>
  static long long of(const S& local, long long offset, long long none, Smaller combine, pass::NextFired f) {
    f.after -= static_cast<int>(offset);
    const long long code = local.reduce(none, combine, f);
    return code == none ? none : code + 2 * offset;
  }
};

}  // namespace taut::mpi
