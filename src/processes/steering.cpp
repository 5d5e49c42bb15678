// Stars that leave make a cluster recoil, chaotically, so no choice of its start brings it to a
// given place. A kick of the frame moves the members, their gas and their tails alike. In a tide
// that is linear across them it changes nothing that they do to each other.
#include <algorithm>

#include "processes/bodies.hpp"
#include "processes/processes.hpp"

namespace kickdrift {
namespace {

class Steering final : public Process {
 public:
  explicit Steering(std::function<PhasePoint(double)> orbit) : orbit_(std::move(orbit)) {}

  Changes act(const Moment& now, Notes& /*notes*/) const override {
    if (!now.is_census() || now.time() >= 0 || !has_centre(now.diagnostics())) return {};
    const Diagnostics& cluster = now.diagnostics();
    const Particles& stars = now.state.stars;
    const PhasePoint wanted = orbit_(now.time());
    const Vec3 offset = stars.origin.position + cluster.centre.position - wanted.position;
    const Vec3 drift = stars.origin.velocity + cluster.centre.velocity - wanted.velocity;

    // The offset is taken back at the rate at which the tide would stretch it, but over no fewer
    // than two censuses, which are about r_h / sigma apart.
    const double rate = std::fmin(norm(wanted.velocity) / norm(wanted.position),
                                  cluster.velocity_dispersion / cluster.bound_half_mass_radius / 2);
    const Vec3 kick = -drift - rate * offset;

    const auto heaviest = std::ranges::max_element(stars.mass) - stars.mass.begin();
    const Event event{.time = now.time(),
                      .kind = EventKind::steering,
                      .star = participant(now.state, static_cast<std::uint32_t>(heaviest)),
                      .distance = norm(offset),
                      .speed = norm(kick)};
    return {.events = {event}, .account = &EnergyBudget::friction, .origin_kick = kick};
  }

 private:
  std::function<PhasePoint(double)> orbit_;
};

}  // namespace

std::unique_ptr<Process> make_steering(std::function<PhasePoint(double)> orbit) {
  return std::make_unique<Steering>(std::move(orbit));
}

}  // namespace kickdrift
