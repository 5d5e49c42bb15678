#include "kernels/cpu/cpu_backend.hpp"

#include <span>
#include <vector>

#include "core/flat.hpp"
#include "kernels/cpu/field_pulls.hpp"
#include "kernels/cpu/pair_sum.hpp"
#include "kernels/cpu/shell_sums.hpp"

namespace kickdrift::cpu {
namespace {

/// to = from + factor * rate, star by star.
void advance(std::vector<Vec3>& to, const std::vector<Vec3>& from, double factor,
             const std::vector<Vec3>& rate) {
  const std::span result = as_doubles(to);
  const std::span start = as_doubles(from);
  const std::span slope = as_doubles(rate);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = start[i] + factor * slope[i];
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Hardware& hardware, const Particles& stars, const Gravity& gravity)
      : Backend(gravity, hardware.team) {
    load(stars);
  }

  std::vector<Vec3> accelerations() override { return acceleration_; }

  std::vector<double> potentials() override { return sum_potentials(Precision::fp64); }
  std::vector<double> rough_potentials() override { return sum_potentials(Precision::mixed); }

  std::unique_ptr<ShellSums> shell_sums(Precision precision) override {
    return make_shell_sums(gravity().constant, precision, team());
  }

  std::uint64_t memory_bytes() const override {
    return (2 * position_.size() + acceleration_.size() + probe_.size()) * sizeof(Vec3) +
           (forces_ ? forces_->memory_bytes() : 0);
  }

 private:
  void kick_stars(double dt) override { advance(velocity_, velocity_, dt, acceleration_); }
  void drift_stars(double dt) override { advance(position_, position_, dt, velocity_); }

  std::span<const FieldPower> update_star_forces(const FieldView& view,
                                                 double displacement) override {
    if (displacement != 0) {
      probe_.resize(position_.size());
      advance(probe_, position_, displacement, acceleration_);
    }
    const std::vector<Vec3>& position = displacement != 0 ? probe_ : position_;
    if (!forces_) forces_ = plan_sum(Law::newton, gravity().precision);
    forces_->evaluate(position, as_doubles(acceleration_));
    team().sum(as_doubles(acceleration_));
    add_field(view, position, acceleration_, powers_);
    return powers_;
  }

  std::vector<double> sum_potentials(Precision precision) {
    std::vector<double> result(position_.size());
    plan_sum(Law::potential, precision)->evaluate(position_, result);
    team().sum(result);
    return result;
  }

  std::unique_ptr<PairSum> plan_sum(Law law, Precision precision) const {
    return make_pair_sum({.mass = masses(), .position = position_}, gravity(), law, precision,
                         team().share());
  }

  void plan(const Particles& /*stars*/) override { forces_.reset(); }

  void upload_stars(const Particles& stars) override {
    position_ = stars.position;
    velocity_ = stars.velocity;
    acceleration_.assign(stars.size(), {});
  }

  void download_stars(Particles& stars) override {
    stars.position = position_;
    stars.velocity = velocity_;
  }

  std::unique_ptr<PairSum> forces_;
  std::vector<Vec3> position_;
  std::vector<Vec3> velocity_;
  std::vector<Vec3> acceleration_;
  std::vector<Vec3> probe_;
  std::vector<FieldPower> powers_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Hardware& hardware, const Particles& stars,
                                      const Gravity& gravity) {
  return std::make_unique<CpuBackend>(hardware, stars, gravity);
}

}  // namespace kickdrift::cpu
