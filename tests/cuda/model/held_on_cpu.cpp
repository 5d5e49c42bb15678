#include "model/held_on_cpu.hpp"

#include "kernels/held_passes.hpp"
#include "kernels/working_frame.hpp"

namespace kickdrift::model {
namespace {

class HeldOnCpu final : public HeldBodies {
 public:
  HeldOnCpu(std::unique_ptr<ShellSums> sums, double constant)
      : sums_(std::move(sums)), constant_(constant) {}

  void load(std::span<const HeldBody> bodies, std::size_t slots) override {
    start_.assign(slots, {});
    moving_.assign(slots, {});
    summed_.resize(slots);
    member_of_.resize(slots);
    std::vector<std::uint32_t> listed;
    std::vector<double> gm;
    for (const HeldBody& body : bodies) {
      listed.push_back(body.slot);
      gm.push_back(body.extent.gm);
    }
    relist(listed, gm);
    take_back(bodies);
  }

  void relist(std::span<const std::uint32_t> slots, std::span<const double> gm) override {
    slot_of_.assign(slots.begin(), slots.end());
    const auto resize = [&](auto&... columns) { (columns.resize(slots.size()), ...); };
    resize(mass_, probe_, velocity_, width_, reach_, links_, lent_as_, verdict_, pulls_);
    all_ = {start_.data(),   moving_.data(),
            summed_.data(),  member_of_.data(),
            slot_of_.data(), mass_.data(),
            probe_.data(),   velocity_.data(),
            width_.data(),   reach_.data(),
            links_.data(),   lent_as_.data(),
            verdict_.data(), static_cast<std::uint32_t>(slots.size())};
    for (std::uint32_t k = 0; k < all_.count; ++k) {
      member_of_[slots[k]] = k;
      mass_[k] = gm[k] / constant_;
    }
  }

  /// The CPU's sums leave no net force.
  FieldPower sum(const Moves& moves, double radius, const FieldView& field,
                 std::span<const LentProbe> lent, std::span<Vec3> pulls,
                 const Closing* closing) override {
    for (std::uint32_t k = 0; k < all_.count; ++k) held::move(all_, moves, {}, radius, k);
    for (std::uint32_t k = 0; k < lent.size(); ++k) held::place_lent(all_, lent[k], k);
    sums_->load(mass_, probe_);
    const FieldPower power = sums_->sum({radius}, &field, probe_, pulls_);
    for (std::uint32_t k = 0; k < all_.count; ++k)
      held::note_sum(all_, {pulls_.data()}, pulls.data(), pulls.size(), k);
    if (closing == nullptr) return power;

    std::vector<held::Account> accounts(all_.count);
    errors_.rough.clear();
    for (std::uint32_t k = 0; k < all_.count; ++k) {
      accounts[k] = held::close_step(all_, step_, *closing, {}, middle_, k);
      if (accounts[k].rough_count > 0) errors_.rough.push_back(verdict_[k]);
    }
    const held::Account total = held::total_of(accounts);
    errors_.residual = total.residual;
    errors_.rounding = total.rounding;
    return power;
  }

  void lend(const HeldStep& step, Loan& loan) override {
    step_ = step;
    for (std::uint32_t k = 0; k < all_.count; ++k) velocity_[k] = start_[slot_of_[k]].velocity;
    const PhasePoint middle{working_centre(probe_), working_centre(velocity_)};
    loan.middle = middle_ = middle.position;
    for (std::uint32_t k = 0; k < all_.count; ++k) held::prepare_search(all_, step, middle, k);
    sums_->find_pairs(probe_, velocity_, reach_, step.dt, loan.pairs);
    for (RowPair& pair : loan.pairs) {
      links_[pair.first] += held::one_link + pair.second;
      links_[pair.second] += held::one_link + pair.first;
      pair = {slot_of_[pair.first], slot_of_[pair.second]};
    }
    loan.bodies.clear();
    for (std::uint32_t k = 0; k < all_.count; ++k) {
      if (held::cast(all_, step, k)) loan.bodies.push_back(held::lent_form(all_, k));
    }
  }

  const HeldErrors& errors() override { return errors_; }

  void sum_tides(std::span<const Vec3> places, double nearest,
                 std::span<DistantPull> tides) override {
    sums_->sum_tides(probe_, places, nearest, tides);
  }

  void take_back(std::span<const HeldBody> lent) override {
    for (std::uint32_t k = 0; k < all_.count; ++k) held::keep_step(all_, k);
    for (const HeldBody& body : lent) held::receive(all_, body);
  }

  void fetch(std::vector<HeldBody>& bodies) override { bodies = start_; }
  std::uint64_t memory_bytes() const override { return 0; }

 private:
  std::unique_ptr<ShellSums> sums_;
  double constant_;
  HeldStep step_;
  Vec3 middle_;
  HeldErrors errors_;

  held::Arrays all_{};
  std::vector<HeldBody> start_;
  std::vector<held::Moving> moving_;
  std::vector<Vec3> summed_, probe_, velocity_, pulls_;
  std::vector<std::uint32_t> member_of_, slot_of_, lent_as_;
  std::vector<double> mass_, width_, reach_;
  std::vector<unsigned long long> links_;
  std::vector<RoughBody> verdict_;
};

}  // namespace

std::unique_ptr<HeldBodies> hold_on_cpu(std::unique_ptr<ShellSums> sums,
                                        double gravitational_constant) {
  return std::make_unique<HeldOnCpu>(std::move(sums), gravitational_constant);
}

}  // namespace kickdrift::model
