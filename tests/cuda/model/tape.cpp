#include "model/tape.hpp"

#include <any>
#include <optional>

#include "model/aside.hpp"

namespace kickdrift::model {
namespace {

std::vector<std::any> answers;
std::optional<std::size_t> next_answer;  ///< While they are played.

/// `call` sets the `results`.
template <class Call, class... Results>
void record_or_play(const Call& call, Results&... results) {
  const Aside aside;
  if (next_answer) {
    ((results = std::any_cast<const Results&>(answers.at((*next_answer)++))), ...);
  } else {
    call();
    (answers.emplace_back(results), ...);
  }
}

class TapedHeld final : public HeldBodies {
 public:
  explicit TapedHeld(std::unique_ptr<HeldBodies> held) : held_(std::move(held)) {}

  void load(std::span<const HeldBody> bodies, std::size_t slots) override {
    record_or_play([&] { held_->load(bodies, slots); });
  }

  void relist(std::span<const std::uint32_t> slots, std::span<const double> gm) override {
    record_or_play([&] { held_->relist(slots, gm); });
  }

  FieldPower sum(const Moves& moves, double radius, const FieldView& field,
                 std::span<const LentProbe> lent, std::span<Vec3> pulls,
                 const Closing* closing) override {
    FieldPower power;
    pulls_.resize(pulls.size());
    const auto call = [&] {
      power = held_->sum(moves, radius, field, lent, pulls_, closing);
      errors_ = held_->errors();
    };
    record_or_play(call, power, pulls_, errors_);
    std::ranges::copy(pulls_, pulls.begin());
    return power;
  }

  void lend(const HeldStep& step, Loan& loan) override {
    record_or_play([&] { held_->lend(step, loan); }, loan);
  }

  const HeldErrors& errors() override { return errors_; }

  void sum_tides(std::span<const Vec3> places, double nearest,
                 std::span<DistantPull> tides) override {
    std::vector<DistantPull> found(tides.size());
    record_or_play([&] { held_->sum_tides(places, nearest, found); }, found);
    std::ranges::copy(found, tides.begin());
  }

  void take_back(std::span<const HeldBody> lent) override {
    record_or_play([&] { held_->take_back(lent); });
  }

  void fetch(std::vector<HeldBody>& bodies) override {
    record_or_play([&] { held_->fetch(bodies); }, bodies);
  }

  std::uint64_t memory_bytes() const override { return held_->memory_bytes(); }

 private:
  std::unique_ptr<HeldBodies> held_;
  std::vector<Vec3> pulls_;
  HeldErrors errors_;
};

}  // namespace

std::unique_ptr<HeldBodies> taped(std::unique_ptr<HeldBodies> held) {
  return std::make_unique<TapedHeld>(std::move(held));
}

void rewind_tape() { next_answer = 0; }

}  // namespace kickdrift::model
