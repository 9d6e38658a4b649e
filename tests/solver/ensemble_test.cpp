#include <solver/ensemble_suite.hpp>

using namespace ensembles;

TEST_CASE("one bad member harms no other") { one_bad_member(taut::cpu); }

TEST_CASE("members that run to their end uninterrupted keep every limit") { uninterrupted(taut::cpu); }

TEST_CASE("a member may have a hundred parameters, and change them") { many_parameters(taut::cpu); }

TEST_CASE("progress can cancel, which keeps the members that were solved") {
  cancelled_early(taut::cpu, 5001);
}

TEST_CASE("an ensemble solves in double and in float") {
  robertson<double>(taut::bdf, taut::cpu, 20);
  robertson<double>(taut::Method::esdirk4, taut::cpu, 20);
  robertson<float>(taut::AutomaticMethod{}, taut::cpu, 20);
  robertson<float>(taut::bdf, taut::cpu, 20);
}

TEST_CASE("a member may have its own model, interval, saved times, doses and events") {
  own_everything(Three{}, taut::cpu);
  own_everything(Any{42}, taut::cpu);
}

TEST_CASE("members of a dozen equations follow a moving solution") { trains(taut::cpu, 7); }

TEST_CASE("members may be dense and large") { dense_members(130, taut::AutomaticMethod{}, taut::cpu, 3); }

TEST_CASE("an empty ensemble is solved, and a place out of range is refused") {
  taut::Ensemble none(taut::Problem(Square{}, {1.0}, {0, 2}, {-1, 0}), 0);
  const auto r = taut::solve(none);
  CHECK(r.size() == 0);
  CHECK(ways::refuses([&] { none.p(0, 0) = 1; }, "member 0"));
  CHECK(ways::refuses([&] { r.ok(0); }, "member 0"));
  CHECK(ways::refuses([&] { taut::solve(none, {.save_at = {3}}); }, "save_at[0]"));
  CHECK(ways::refuses([&] { taut::solve(none, {.dense = true}); }, "dense"));
}

TEST_CASE("the solve that a block shares runs on any space") {
  const auto solve = [](const auto& model, std::vector<double> y, std::vector<double> p, auto method) {
    taut::Report report{};
    const taut::Batch<double> batch{.count = 1,
                                    .parameters = static_cast<int>(p.size()),
                                    .schedule = {.t0 = 0, .t1 = 4},
                                    .tolerances = {1e-6, 1e-10, nullptr},
                                    .y0 = {y.data()},
                                    .p = {p.data()},
                                    .last_y = {y.data()},
                                    .reports = &report};
    taut::detail::solve_in_team<method>(taut::HostSpace(model.size), batch, 0, model);
    CHECK(report.status == taut::Status::finished);
    CHECK(report.steps < 1000);
    return y;
  };
  std::vector<double> spike(37);
  spike[0] = 37;
  CHECK(solve(Mixing{37}, spike, {1e5}, std::integral_constant<taut::Method, taut::radau5>{})[36] ==
        near(std::exp(-4.0)));
  CHECK(solve(Patient<Any>{{6}, {1.0}}, {1, 0, 0, 2, 0, 0}, {-1, 0},
              std::integral_constant<taut::Method, taut::bdf>{})[4] ==
        near(2 * std::exp(-4.0) * std::cos(4.0)));
}

TEST_CASE("a thread can advance its own state, leg by leg") {
  double y[] = {1, 0, 0};
  double p[] = {0.04, 1e4};
  double step = 0;
  taut::Report report{};
  for (int leg = 0; leg < 40; ++leg)
    report = taut::advance_in_thread(Robertson{}, taut::rodas5p, y, {p, 2}, {1.0 * leg, leg + 1.0}, 1e-6,
                                     1e-10, &step);
  CHECK(report.status == taut::Status::finished);
  CHECK(report.steps == 1);
  CHECK(y[0] == near(0.7158270687194050));
}
