#include "backends/support.hpp"

namespace kickdrift {
namespace {

/// Team mates that take turns: each sum adds what those before have left in `total`.
struct Relay final : Team {
  Relay(Share my_share, std::vector<double>& running_total)
      : mine(my_share), total(running_total) {}

  Share share() const override { return mine; }

  void sum(std::span<double> values) override {
    total.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = total[i] += values[i];
  }

  Share mine;
  std::vector<double>& total;
};

}  // namespace

TEST_CASE("the shares of a team add up to the whole, and the field is added once") {
  for (const auto& each : usable_backends()) {
    for (const std::size_t n : {5, 450}) {
      const Particles stars = uneven_trial_cluster(n);
      const Gravity gravity{.field = {Harmonic{2}}};
      for (const int count : {2, 7}) {
        INFO(each.name, ", a team of ", count);
        std::vector<double> forces;
        std::vector<double> potentials;
        for (int index = 0; index < count; ++index) {
          const auto join = [&](std::vector<double>& total) {
            Hardware hardware = each.hardware;
            hardware.team = std::make_shared<Relay>(Share{index, count}, total);
            return make_backend(hardware, stars, gravity);
          };
          if (index + 1 < count) {
            forces_of(*join(forces));
            join(potentials)->potentials();
          } else {
            check_forces(*join(forces), stars);
            check_potentials(*join(potentials), stars);
          }
        }
      }
    }
  }
}

}  // namespace kickdrift
