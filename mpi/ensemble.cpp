#include <taut/linalg/error.hpp>
#include <taut/mpi/ensemble.hpp>

#include <limits>

namespace taut::detail {

template <class Real>
struct Joiner {
  using Results = EnsembleSolution<Real>;

  static Results join(mpi::Team& team, const Results& mine, int root) {
    Results all;
    all.method = mine.method;
    all.kernel_seconds = team.reduce(mine.kernel_seconds, Larger{});
    all.rows_ = team.reduce(mine.rows_, Larger{});
    all.components_ = team.reduce(mine.components_, Larger{});
    all.outputs_ = team.reduce(mine.outputs_, Larger{});
    if (team.any(mine.size() > 0 && (mine.components_ != all.components_ || mine.outputs_ != all.outputs_)))
      throw InputError("the ranks' members differ in size or outputs; gather only results of one model");

    const mpi::Shares shares(team, static_cast<long long>(mine.size()));
    const std::size_t members = shares.gathered(root);
    const auto collect = [&]<class T>(HostArray<T>& whole, const T* part, std::size_t each) {
      whole = HostArray<T>(members * each);
      shares.gather(part, whole.data(), each * sizeof(T), root);
    };
    collect(all.reports_, mine.reports_.data(), 1);

    // A member's end may be stored only as its last row, which need not be the last of all ranks'.
    std::vector<double> last_t;
    std::vector<Real> last_y;
    for (std::size_t m = 0; m < mine.size(); ++m) {
      last_t.push_back(mine.last_t(m));
      for (std::size_t i = 0; i < mine.components_; ++i) last_y.push_back(mine.last_y(m, i));
    }
    collect(all.last_t_, last_t.data(), 1);
    collect(all.last_y_, last_y.data(), all.components_);

    const std::size_t width = all.components_ + all.outputs_;
    const bool fewer_rows = mine.rows_ < all.rows_;
    std::vector<Real> padded(fewer_rows ? mine.size() * all.rows_ * width : 0,
                             std::numeric_limits<Real>::quiet_NaN());
    for (std::size_t m = 0; fewer_rows && m < mine.size(); ++m)
      std::copy_n(mine.row(m, 0), mine.rows_ * width, &padded[m * all.rows_ * width]);
    collect(all.values_, fewer_rows ? padded.data() : mine.values_.data(), all.rows_ * width);
    return all;
  }
};

}  // namespace taut::detail

namespace taut::mpi {

template <std::floating_point Real>
EnsembleSolution<Real> gather(MPI_Comm comm, const EnsembleSolution<Real>& mine, int root) {
  EnsembleSolution<Real> all;
  Team team(comm);
  team.run([&] { all = detail::Joiner<Real>::join(team, mine, root); });
  return all;
}

template EnsembleSolution<float> gather(MPI_Comm, const EnsembleSolution<float>&, int);
template EnsembleSolution<double> gather(MPI_Comm, const EnsembleSolution<double>&, int);

}  // namespace taut::mpi
