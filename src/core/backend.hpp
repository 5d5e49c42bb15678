#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/frame.hpp"
#include "core/gravity.hpp"
#include "core/held_bodies.hpp"
#include "core/shell_sums.hpp"
#include "core/team.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// The one seam between the method and the hardware. A back end owns the stars' arrays; on a GPU
/// `kick`, `drift` and `update_forces` only queue work.
///
/// Forces depend on nothing but the positions and the time: the same state gives the same bits,
/// whatever came before.
class Backend {
 public:
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// v += a dt, with the accelerations of the last `update_forces`.
  void kick(double dt) {
    frame_.kick(dt);
    kick_stars(dt);
  }

  /// x += v dt.
  void drift(double dt) {
    frame_.drift(dt);
    drift_stars(dt);
  }

  /// Takes the accelerations at the positions x + displacement a, without moving the stars. That
  /// factor is a time squared, and gives the force gradient of `forward4`.
  void update_forces(double displacement = 0) {
    frame_.update_forces(gravity_, displacement, [&](const FieldView& view) {
      if (view.changes) gravity_.field = view.field;
      return total_power(mass_, update_star_forces(view, displacement));
    });
    ++force_evaluations_;
  }

  /// Replaces the stars and the origin. If their number or their masses have changed, the sums are
  /// planned again.
  void load(const Particles& stars) {
    frame_ = {stars.origin, frame_.clock};
    if (stars.mass != mass_) {
      plan(stars);
      mass_ = stars.mass;
    }
    upload_stars(stars);
  }

  /// Overwrites the positions, the velocities and the origin of `stars`.
  void download(Particles& stars) {
    stars.origin = frame_.origin;
    download_stars(stars);
  }

  /// From the last `update_forces`, relative to the origin's.
  virtual std::vector<Vec3> accelerations() = 0;

  /// Per unit mass, due to the other stars. Always summed in double.
  virtual std::vector<double> potentials() = 0;

  /// The same, in floats where doubles may be slow. The energy of thousands of stars is then right
  /// to 1e-7. Most of that is the rounding of the masses, which is the same each time.
  virtual std::vector<double> rough_potentials() { return potentials(); }

  /// For `nested`, on the same processor and with the same team. They leave the stars alone.
  virtual std::unique_ptr<ShellSums> shell_sums(Precision precision) = 0;

  /// For `nested` too, if it pays to keep bodies on this processor. Otherwise null.
  virtual std::unique_ptr<HeldBodies> held_bodies(Precision /*precision*/) { return nullptr; }

  /// Waits for the work that is queued.
  virtual void synchronize() {}

  /// What the back end's arrays occupy, on the processor that holds them.
  virtual std::uint64_t memory_bytes() const = 0;

  const Gravity& gravity() const { return gravity_; }
  const std::vector<double>& masses() const { return mass_; }
  Team& team() const { return *team_; }
  const Frame& frame() const { return frame_; }
  void set_clock(const FieldClock& clock) { frame_.clock = clock; }
  std::uint64_t force_evaluations() const { return force_evaluations_; }

 protected:
  Backend(Gravity gravity, std::shared_ptr<Team> team)
      : gravity_(std::move(gravity)), team_(std::move(team)) {}

 private:
  virtual void kick_stars(double dt) = 0;
  virtual void drift_stars(double dt) = 0;
  /// Returns the field's power on a unit mass at each star, if it changes.
  virtual std::span<const FieldPower> update_star_forces(const FieldView& view,
                                                         double displacement) = 0;
  virtual void plan(const Particles& stars) = 0;
  virtual void upload_stars(const Particles& stars) = 0;
  virtual void download_stars(Particles& stars) = 0;

  Gravity gravity_;
  std::shared_ptr<Team> team_;
  Frame frame_;
  std::vector<double> mass_;
  std::uint64_t force_evaluations_ = 0;
};

}  // namespace kickdrift
