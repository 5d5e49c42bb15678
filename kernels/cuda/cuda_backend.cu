// A force evaluation is two launches: one catches up with the kicks and drifts that were asked
// for, and one sums the pairs. A large cluster's sum takes several.
#include "kernels/cuda/cuda_backend.hpp"

#include <algorithm>

#include "kernels/cuda/courier.cuh"
#include "kernels/cuda/field_arrays.cuh"
#include "kernels/cuda/shell_sums.cuh"
#include "kernels/cuda/star_kernels.cuh"
#include "kernels/cuda/team_sum.cuh"
#include "kernels/cuda/whole_sum.cuh"
#include "kickdrift/error.hpp"

namespace kickdrift::gpu {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Hardware& hardware, const Particles& stars, const Gravity& gravity)
      : Backend(gravity, hardware.team),
        hardware_(hardware),
        stream_(hardware.device),
        team_sum_(team()) {
    if (gravity.history.empty()) field_.upload(arrays_.for_card(gravity.field));
    load(stars);
  }

  std::vector<Vec3> accelerations() override {
    catch_up();
    std::vector<Vec3> result;
    courier_.fetch(acceleration_.span(), result);
    synchronize();
    return result;
  }

  std::vector<double> potentials() override {
    catch_up();
    const Slabs slabs =
        potentials_->enqueue({position_.span(), mass_.span(), potential_units_}, slabs_.span());
    enqueue_totals(slabs, potential_.resize(mass_.size()));
    std::vector<double> result;
    courier_.fetch(potential_.span(), result);
    synchronize();
    team().sum(result);
    return result;
  }

  std::unique_ptr<ShellSums> shell_sums(Precision precision) override {
    return make_shell_sums(hardware_, gravity().constant, precision);
  }

  void synchronize() override {
    catch_up();
    courier_.wait();
  }

  std::uint64_t memory_bytes() const override {
    return 3 * position_.memory_bytes() + mass_.memory_bytes() + field_.memory_bytes() +
           powers_.memory_bytes() + probe_.memory_bytes() + potential_.memory_bytes() +
           slabs_.memory_bytes() + team_sum_.memory_bytes() + arrays_.memory_bytes();
  }

 private:
  using Stage = Backlog::Stage;

  void kick_stars(double dt) override { queue({.is_kick = true, .dt = dt}); }
  void drift_stars(double dt) override { queue({.is_kick = false, .dt = dt}); }

  void queue(Backlog::Move move) {
    if (backlog_.stage != Stage::move || backlog_.move_count == Backlog::most_moves)
      enter(Stage::move);
    backlog_.moves[backlog_.move_count++] = move;
  }

  /// Makes the backlog ready for work of that stage.
  void enter(Stage stage) {
    if (backlog_.stage >= stage) catch_up();
    backlog_.stage = stage;
  }

  std::span<const FieldPower> update_star_forces(const FieldView& view,
                                                 double displacement) override {
    DeviceSpan<Vec3> position = position_.span();
    if (displacement != 0) {
      stream_.select();
      enter(Stage::probe);
      position = backlog_.probe = probe_.resize(mass_.size());
      backlog_.displacement = displacement;
    }
    catch_up();
    enter(Stage::forces);
    backlog_.slabs = forces_->enqueue({position, mass_.span(), force_units_}, slabs_.span());
    if (team().share().count > 1) {
      catch_up();
      team_sum_(acceleration_);
    }
    if (field_.size() > 0) {
      backlog_.stage = Stage::forces;
      backlog_.field = field_.span();
      backlog_.summed_at = position;
      backlog_.frame = view.frame;
    }
    if (!view.changes) return {};
    return add_changing_field(view, position);
  }

  /// The host adds up the powers, so this waits for the forces.
  std::span<const FieldPower> add_changing_field(const FieldView& view,
                                                 DeviceSpan<const Vec3> position) {
    catch_up();
    enqueue_changing_field(acceleration_.span(), position,
                           courier_.send<FieldTerm>(arrays_.for_card(view.field), changing_),
                           view.frame, powers_.resize(mass_.size()));
    courier_.fetch(powers_.span(), host_powers_);
    synchronize();
    return host_powers_;
  }

  void plan(const Particles& stars) override {
    drop_backlog();
    const std::size_t n = stars.size();
    const auto count = static_cast<int>(n);
    force_units_ = working_units(stars, gravity(), Law::newton);
    potential_units_ = working_units(stars, gravity(), Law::potential);
    forces_ = whole_sum(hardware_, count, Law::newton, gravity().precision);
    potentials_ = whole_sum(hardware_, count, Law::potential, Precision::fp64);
    const std::size_t slab_values =
        n * std::max(3 * forces_->slab_count(), potentials_->slab_count());
    if (n > most_stars_) {
      require_memory(n * bytes_per_star() + slab_values * sizeof(double), n);
      most_stars_ = n;
    }
    slabs_.resize(slab_values);
    courier_.send<double>(stars.mass, mass_);
  }

  void upload_stars(const Particles& stars) override {
    drop_backlog();
    courier_.send<Vec3>(stars.position, position_);
    courier_.send<Vec3>(stars.velocity, velocity_);
    acceleration_.assign_zeros(stars.size());
  }

  void download_stars(Particles& stars) override {
    catch_up();
    courier_.fetch(position_.span(), stars.position);
    courier_.fetch(velocity_.span(), stars.velocity);
    synchronize();
  }

  /// Afterwards the arrays are up to date in stream order, and the slabs are free.
  void catch_up() {
    stream_.select();
    if (backlog_.stage != Stage::none) {
      enqueue_backlog({position_.span(), velocity_.span(), acceleration_.span()}, backlog_);
    }
    backlog_ = {};
  }

  /// Before new stars are loaded.
  void drop_backlog() {
    stream_.select();
    backlog_ = {};
  }

  /// Counts the arrays that are made on first use too, so that a run does not fail halfway.
  std::uint64_t bytes_per_star() const {
    return 4 * sizeof(Vec3) + 2 * sizeof(double) +
           (gravity().history.empty() ? 0 : sizeof(FieldPower));
  }

  Hardware hardware_;
  Stream stream_;
  std::size_t most_stars_ = 0;
  std::unique_ptr<PairSum> forces_;
  std::unique_ptr<PairSum> potentials_;
  WorkingUnits force_units_;
  WorkingUnits potential_units_;
  Backlog backlog_;

  DeviceArray<Vec3> position_;
  DeviceArray<Vec3> velocity_;
  DeviceArray<Vec3> acceleration_;
  DeviceArray<double> mass_;
  DeviceArray<FieldTerm> field_;
  DeviceArray<FieldTerm> changing_;
  FieldArrays arrays_;
  DeviceArray<FieldPower> powers_;
  std::vector<FieldPower> host_powers_;
  DeviceArray<Vec3> probe_;
  DeviceArray<double> potential_;
  DeviceArray<double> slabs_;
  Courier courier_;
  TeamSum team_sum_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Hardware& hardware, const Particles& stars,
                                      const Gravity& gravity) {
  if (const auto reason = why_unusable(hardware.device)) throw MachineError(*reason);
  return std::make_unique<CudaBackend>(hardware, stars, gravity);
}

}  // namespace kickdrift::gpu
