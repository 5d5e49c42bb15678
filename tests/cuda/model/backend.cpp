#include "model/backend.hpp"

#include <map>

#include "core/critical_path.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/held_bodies.cuh"
#include "model/aside.hpp"
#include "model/held_on_cpu.hpp"
#include "model/tape.hpp"
#include "standin/standin.hpp"

namespace kickdrift::model {
namespace {

using standin::card;

/// The longest of three: all the instructions at three quarters of the card's ceiling, those of the
/// slowest warp, and what any kernel takes. So many `clusters` share the launch.
double seconds_on(const CardModel& model, const ptx::Counts& counts, double clusters = 1) {
  constexpr double cycles_per_instruction = 4;  // If each needs the result of the one before.
  constexpr double shortest = 2e-6;             // A few loads from memory, one after another.
  const double cycles =
      clusters * ptx::warp_size / (0.75 * model.multiprocessors) *
      std::max(counts.instructions / 128, counts.fp64_operations / model.fp64_lanes);
  return std::max(std::max(cycles, cycles_per_instruction * counts.longest_warp) / model.hertz,
                  shortest);
}

/// A few blocks stand for all in the sums, whose results are not used.
unsigned stride_of(std::string_view kernel, unsigned blocks) {
  const auto is = [&](std::string_view name) {
    return kernel.find(name) != std::string_view::npos;
  };
  if (is("symmetric") || is("OneSided") || is("sum_tides")) return std::max(blocks / 3, 1U) | 1U;
  return is("sum_shell") ? std::max(blocks / 100, 1U) | 1U : 1;
}

Cost cost_of(const std::function<void()>& call) {
  Cost cost;
  card() = {.stride_of = stride_of,
            .on_kernel = [&](std::string_view kernel, const ptx::Counts& counts) {
              cost.jobs += kernel.find("5aloneI") != std::string_view::npos ? 1 : 0;
              for (std::size_t k = 0; k < cards.size(); ++k)
                cost.kernel_seconds[k] += seconds_on(cards[k], counts);
              cost.shared_seconds += seconds_on(cards[0], counts, shared_clusters);
            }};
  const double start = thread_seconds();
  call();
  cost.host_seconds = thread_seconds() - start - card().seconds_inside;
  cost.launches = static_cast<double>(card().launches);
  cost.copies = static_cast<double>(card().copies);
  cost.waits = static_cast<double>(card().synchronisations);
  cost.bytes = static_cast<double>(card().copied_bytes);
  card() = {.stride_of = stride_of};
  return cost;
}

class Samples {
 public:
  /// A sample comes after `prepare` and one more call, in which the back end's arrays grow.
  const Cost& of(
      std::tuple<char, double, bool> kind, const std::function<void()>& call,
      const std::function<void()>& prepare = [] {}) {
    constexpr int calls_per_sample = 53;  // A prime, so that it falls in every part of a step.
    auto& [calls, cost] = kinds_[kind];
    if (calls++ % calls_per_sample != 0) return cost;
    cost_of(call);
    prepare();
    return cost = cost_of(call);
  }

 private:
  std::map<std::tuple<char, double, bool>, std::pair<int, Cost>> kinds_;
};

class ModelledSums final : public ShellSums {
 public:
  ModelledSums(std::unique_ptr<ShellSums> cpu, std::unique_ptr<ShellSums> cuda)
      : cpu_(std::move(cpu)), cuda_(std::move(cuda)) {}

  void load(std::span<const double> mass, std::span<const Vec3> position) override {
    cuda_->load(mass, position);
    const Aside aside;
    cpu_->load(mass, position);
    mass_.assign(mass.begin(), mass.end());
    position_.assign(position.begin(), position.end());
    is_sorted_ = false;
  }

  FieldPower sum(const Shell& shell, const FieldView* field, std::span<const Vec3> position,
                 std::span<Vec3> acceleration) override {
    const Aside aside;
    books().forces += sample('f', shell.inner, !std::isinf(shell.outer),
                             [&] { cuda_->sum(shell, field, position, acceleration); });
    return cpu_->sum(shell, field, position, acceleration);
  }

  void find_pairs(std::span<const Vec3> position, std::span<const Vec3> velocity,
                  std::span<const double> reach, double duration,
                  std::vector<RowPair>& pairs) override {
    const Aside aside;
    const auto find = [&](ShellSums& sums) {
      sums.find_pairs(position, velocity, reach, duration, pairs);
    };
    books().others += sample('s', duration, true, [&] { find(*cuda_); });
    find(*cpu_);
    pair_sorter_.sort(pairs, position.size());  // As the card's are.
  }

  void sum_tides(std::span<const Vec3> position, std::span<const Vec3> places, double nearest,
                 std::span<DistantPull> tides) override {
    const Aside aside;
    books().others += sample('t', std::bit_width(places.size()), false,
                             [&] { cuda_->sum_tides(position, places, nearest, tides); });
    cpu_->sum_tides(position, places, nearest, tides);
  }

  std::uint64_t memory_bytes() const override { return cuda_->memory_bytes(); }

 private:
  /// The first call after a load that `needs_order` pays for the sort.
  const Cost& sample(char kind, double size, bool needs_order, const std::function<void()>& call) {
    const bool sorts = needs_order && !std::exchange(is_sorted_, true);
    return samples_.of({kind, size, sorts}, call, [&] {
      if (sorts) cuda_->load(mass_, position_);
    });
  }

  std::unique_ptr<ShellSums> cpu_;
  std::unique_ptr<ShellSums> cuda_;
  std::vector<double> mass_;
  std::vector<Vec3> position_;
  bool is_sorted_ = false;
  PairSorter pair_sorter_;
  Samples samples_;
};

/// Now and then the card is given the bodies and takes part in a step. Its sums are wrong, since
/// most of their blocks are left out, but it has the right bodies to move and to lend.
class ModelledHeld final : public HeldBodies {
 public:
  ModelledHeld(std::unique_ptr<HeldBodies> cpu, std::unique_ptr<HeldBodies> cuda)
      : cpu_(std::move(cpu)), cuda_(std::move(cuda)) {}

  void load(std::span<const HeldBody> bodies, std::size_t slots) override {
    cpu_->load(bodies, slots);
    slots_ = slots;
    listed_.clear();
    for (const HeldBody& body : bodies) listed_.push_back(body.slot);
    is_following_ = false;
    books().others += rare_.of({'l', 0, false}, [&] { cuda_->load(bodies, slots); });
  }

  void relist(std::span<const std::uint32_t> slots, std::span<const double> gm) override {
    cpu_->relist(slots, gm);
    listed_.assign(slots.begin(), slots.end());
    is_following_ = false;
    books().others += rare_.of({'r', 0, false}, [&] { cuda_->relist(slots, gm); });
  }

  FieldPower sum(const Moves& moves, double radius, const FieldView& field,
                 std::span<const LentProbe> lent, std::span<Vec3> pulls,
                 const Closing* closing) override {
    const auto call = [&] { cuda_->sum(moves, radius, field, lent, pulls, closing); };
    if (!std::exchange(has_summed_, true)) {
      call();
      sum_costs_.fill(cost_of(call));
    }
    Cost& cost = sum_costs_[closing != nullptr ? 1 : 0];
    if (is_following_) cost = cost_of(call);
    books().forces += cost;
    return cpu_->sum(moves, radius, field, lent, pulls, closing);
  }

  void lend(const HeldStep& step, Loan& loan) override {
    constexpr int steps_per_sample = 97;
    is_following_ = steps_++ % steps_per_sample == 0;
    if (is_following_) sample_loan(step, loan);
    books().others += loan_cost_;
    if (steps_ % gpu::steps_per_sort == 0) books().others += sort_cost_;
    cpu_->lend(step, loan);
    books().lent_bodies += static_cast<double>(loan.bodies.size());
  }

  const HeldErrors& errors() override { return cpu_->errors(); }

  void sum_tides(std::span<const Vec3> places, double nearest,
                 std::span<DistantPull> tides) override {
    books().others += rare_.of({'t', std::bit_width(places.size()), false},
                               [&] { cuda_->sum_tides(places, nearest, tides); });
    cpu_->sum_tides(places, nearest, tides);
  }

  void take_back(std::span<const HeldBody> lent) override {
    cpu_->take_back(lent);
    is_following_ = false;
  }

  void fetch(std::vector<HeldBody>& bodies) override {
    books().others += rare_.of({'f', 0, false}, [&] { cuda_->fetch(bodies); });
    cpu_->fetch(bodies);
  }

  std::uint64_t memory_bytes() const override { return cuda_->memory_bytes(); }

 private:
  /// The first loan makes the arrays grow, and the second sorts.
  void sample_loan(HeldStep step, Loan& loan) {
    step.calm_residual = HUGE_VAL;
    std::vector<HeldBody> by_slot;
    cpu_->fetch(by_slot);
    std::vector<HeldBody> bodies;
    for (const std::uint32_t slot : listed_) bodies.push_back(by_slot[slot]);
    const auto lend_afresh = [&] {
      cuda_->load(bodies, slots_);
      cuda_->fetch(by_slot);
      return cost_of([&] { cuda_->lend(step, loan); });
    };
    lend_afresh();
    sort_cost_ = lend_afresh();
    sort_cost_ -= cost_of([&] { cuda_->lend(step, loan); });
    bodies.clear();
    for (const LentBody& lent : loan.bodies) bodies.push_back(by_slot[lent.slot]);
    loan_cost_ = cost_of([&] {
      cuda_->take_back(bodies);
      cuda_->lend(step, loan);
    });
  }

  std::unique_ptr<HeldBodies> cpu_;
  std::unique_ptr<HeldBodies> cuda_;
  std::size_t slots_ = 0;
  std::vector<std::uint32_t> listed_;
  int steps_ = 0;
  bool is_following_ = false;
  bool has_summed_ = false;
  Samples rare_;
  Cost loan_cost_;
  Cost sort_cost_;
  std::array<Cost, 2> sum_costs_;  ///< Within a step, and at its end.
};

/// For `nested`, which asks a back end only for potentials and for its sums over shells.
class ModelledBackend final : public Backend {
 public:
  ModelledBackend(const Hardware& hardware, const Particles& stars, const Gravity& gravity)
      : Backend(gravity, hardware.team),
        cpu_(cpu::make_backend({}, stars, gravity)),
        cuda_(gpu::make_backend(hardware, stars, gravity)) {
    load(stars);
  }

  std::vector<double> potentials() override { return sum_potentials('p', &Backend::potentials); }
  std::vector<double> rough_potentials() override {
    return sum_potentials('r', &Backend::rough_potentials);
  }
  std::unique_ptr<ShellSums> shell_sums(Precision precision) override {
    if (!is_counting) return cpu_->shell_sums(precision);
    return std::make_unique<ModelledSums>(cpu_->shell_sums(precision),
                                          cuda_->shell_sums(precision));
  }
  std::unique_ptr<HeldBodies> held_bodies(Precision precision) override {
    auto held = hold_on_cpu(cpu_->shell_sums(precision), gravity().constant);
    if (!is_counting) return held;
    return taped(std::make_unique<ModelledHeld>(std::move(held), cuda_->held_bodies(precision)));
  }
  std::uint64_t memory_bytes() const override { return cuda_->memory_bytes(); }
  std::vector<Vec3> accelerations() override { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::invalid_argument("only `nested` is modelled"); }

  std::vector<double> sum_potentials(char kind, std::vector<double> (Backend::*sum)()) {
    const Aside aside;
    const auto call = [&] {
      cuda_->load(stars_);
      (*cuda_.*sum)();
    };
    if (is_counting) books().potentials += samples_.of({kind, 0, false}, call);
    cpu_->load(stars_);
    return cpu_->potentials();
  }

  void plan(const Particles& /*stars*/) override {}
  void upload_stars(const Particles& stars) override {
    const Aside aside;
    stars_ = stars;
  }
  void kick_stars(double /*dt*/) override { refuse(); }
  void drift_stars(double /*dt*/) override { refuse(); }
  void download_stars(Particles& /*stars*/) override { refuse(); }
  std::span<const FieldPower> update_star_forces(const FieldView& /*view*/,
                                                 double /*displacement*/) override {
    refuse();
  }

  std::unique_ptr<Backend> cpu_;
  std::unique_ptr<Backend> cuda_;
  Particles stars_;
  Samples samples_;
};

}  // namespace

void Cost::add(const Cost& more, double times) {
  launches += times * more.launches;
  jobs += times * more.jobs;
  copies += times * more.copies;
  waits += times * more.waits;
  bytes += times * more.bytes;
  host_seconds += times * more.host_seconds;
  shared_seconds += times * more.shared_seconds;
  for (std::size_t k = 0; k < cards.size(); ++k)
    kernel_seconds[k] += times * more.kernel_seconds[k];
}

Books& books() {
  static Books only;
  return only;
}

/// The linker puts this in the place of kickdrift::make_backend.
std::unique_ptr<Backend>
make_modelled_backend(const Hardware& hardware, const Particles& stars, const Gravity& gravity) asm(
    "__wrap__ZN9kickdrift12make_backendERKNS_8HardwareERKNS_9ParticlesERKNS_7GravityE");

std::unique_ptr<Backend> make_modelled_backend(const Hardware& hardware, const Particles& stars,
                                               const Gravity& gravity) {
  if (hardware.processor == Processor::cpu) return cpu::make_backend(hardware, stars, gravity);
  return std::make_unique<ModelledBackend>(hardware, stars, gravity);
}

}  // namespace kickdrift::model
