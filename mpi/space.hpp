// Vectors spread over ranks. Each rank keeps its slice on a host or CUDA space, followed by its ghosts:
// copies of the components of others that its model reads.
#pragma once

#include <taut/linalg/sparse_matrix.hpp>
#include <taut/mpi/routes.hpp>

#include <algorithm>
#include <memory>

namespace taut::mpi {

/// The vectors of one exchange. One that is named twice travels once.
struct Bundle {
  const double* vectors[Team::max_width] = {};
  int width = 0;

  Bundle() = default;
  Bundle(std::initializer_list<const double*> given) {
    for (const double* vector : given) add(vector);
  }

  void add(const double* vector) {
    if (vector != nullptr && std::find(vectors, vectors + width, vector) == vectors + width)
      vectors[width++] = vector;
  }
};

struct Pack {
  Bundle bundle;
  const int* places;
  double* message;
  TAUT_FN void operator()(int k) const {
    for (int j = 0; j < bundle.width; ++j) message[k * bundle.width + j] = bundle.vectors[j][places[k]];
  }
};

/// Ghosts are a cache, and no part of a vector's value.
struct Unpack {
  Bundle bundle;
  const int* places;
  const double* message;
  TAUT_FN void operator()(int k) const {
    for (int j = 0; j < bundle.width; ++j)
      const_cast<double*>(bundle.vectors[j])[places[k]] = message[k * bundle.width + j];
  }
};

/// One rank's part of a reduction. It is specialized for the terms that take or give an index.
template <class F>
struct Partial {
  template <Space S, class T, class Combine>
  static T of(const S& local, long long /*offset*/, T identity, Combine combine, const F& f) {
    return local.reduce(identity, combine, f);
  }
};

template <Space S>
class DistributedSpace {
 public:
  template <class T>
  using Array = ArrayOf<S, T>;

  /// No vectors, on no team.
  DistributedSpace() = default;

  // Defaulted here, nvcc would compile these for the device too.
  DistributedSpace(const DistributedSpace& other);
  DistributedSpace& operator=(const DistributedSpace& other);
  ~DistributedSpace();

  /// `ghosts` are indices into the whole vector, and `events` counts this rank's event functions.
  DistributedSpace(Team& team, const S& local, const std::vector<long long>& ghosts = {}, int events = 0)
      : local_(local), room_(static_cast<int>(ghosts.size())) {
    const Shares components(team, local.size());
    const Routes routes = find_routes(team, components, ghosts);
    const auto entries = static_cast<int>(std::max(routes.sent.size(), routes.received.size()));
    share_ = components.mine();
    common_ = std::make_shared<Common>(
        Common{team, Shares(team, events).mine(), local.size() + room_, detail::upload(local, routes.sent),
               detail::upload(local, routes.received),
               local.resized(entries * Team::max_width).template allocate<double>()});
  }

  int size() const { return local_.size(); }
  long long global_size() const { return share_.total; }
  long long offset() const { return share_.first; }
  int ghosts() const { return room_; }
  /// The length of what a model reads: the state's slice and its ghosts.
  int input_size() const { return common_->input_size; }
  const S& local() const { return local_; }
  Team& team() const { return common_->team; }

  auto stream() const
    requires requires(const S& space) { space.stream(); }
  {
    return local_.stream();
  }

  /// Work arrays that each rank sizes for itself. A reduction over them still takes in all ranks.
  DistributedSpace resized(int size) const { return sized({0, size, size}); }
  /// The event functions, which are numbered through the ranks as the components are.
  DistributedSpace of_events() const { return sized(common_->events); }

  /// An empty slice still gets an address, since passes tell by a null pointer whether to reduce.
  template <class T>
  Array<T> allocate() const {
    return local_.resized(std::max(size() + room_, global_size() > 0 ? 1 : 0)).template allocate<T>();
  }

  template <class F>
  void for_each(const F& f) const {
    local_.for_each(f);
  }

  template <class T, class Combine, class F>
  T reduce(T identity, Combine combine, const F& f) const {
    return join(Partial<F>::of(local_, offset(), identity, combine, f), combine);
  }

  /// Ends a reduction of which each rank has made its part.
  template <class T, class Combine>
  T join(const T& part, Combine combine) const {
    return team().reduce(part, combine);
  }

  /// On each rank.
  template <class F>
  void once(const F& f) const {
    local_.once(f);
  }

  template <class T>
  void from_host(const T* host, T* here, std::size_t count) const {
    local_.from_host(host, here, count);
  }

  template <class T>
  void to_host(const T* here, T* host, std::size_t count) const {
    local_.to_host(here, host, count);
  }

  /// Brings the ghosts of state vectors up to date. Messages pass through host memory.
  void exchange(const Bundle& bundle) const {
    Array<double>& message = common_->message;
    const Array<int>& sent = common_->sent;
    const Array<int>& received = common_->received;
    if (sent.size() > 0) {
      local_.resized(static_cast<int>(sent.size())).for_each(Pack{bundle, sent.data(), message.data()});
      local_.to_host(message.data(), team().outgoing(), sent.size() * bundle.width);
    }
    team().exchange(bundle.width);
    if (received.size() > 0) {
      local_.from_host(team().incoming(), message.data(), received.size() * bundle.width);
      local_.resized(static_cast<int>(received.size()))
          .for_each(Unpack{bundle, received.data(), message.data()});
    }
  }

 private:
  struct Common {
    Team& team;
    Share events;
    int input_size;
    Array<int> sent;
    Array<int> received;
    Array<double> message;
  };

  DistributedSpace sized(Share share) const {
    DistributedSpace other = *this;
    other.local_ = local_.resized(share.count);
    other.share_ = share;
    other.room_ = 0;
    return other;
  }

  S local_;
  Share share_;
  int room_ = 0;
  std::shared_ptr<Common> common_;
};

template <Space S>
DistributedSpace<S>::DistributedSpace(const DistributedSpace& other) = default;
template <Space S>
DistributedSpace<S>& DistributedSpace<S>::operator=(const DistributedSpace& other) = default;
template <Space S>
DistributedSpace<S>::~DistributedSpace() = default;

using HostSlices = DistributedSpace<HostSpace>;

}  // namespace taut::mpi
