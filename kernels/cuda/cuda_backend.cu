// A force evaluation is two launches: one catches up with the kicks and drifts that were asked
// for, and one sums the pairs. A large cluster's sum takes several.
#include "kernels/cuda/cuda_backend.hpp"

#include <algorithm>

#include "kernels/cuda/courier.cuh"
#include "kernels/cuda/field_arrays.cuh"
#include "kernels/cuda/held_bodies.cuh"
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
        stream_(hardware.device, team().reaches_gpu_memory()),
        courier_(stream_),
        team_sum_(team(), courier_) {
    if (gravity.history.empty())
      field_ = courier_.send<FieldTerm>(arrays_.for_card(gravity.field, courier_), terms_);
    load(stars);
  }

  std::vector<Vec3> accelerations() override {
    catch_up();
    std::vector<Vec3> result;
    courier_.fetch(stars_.acceleration, result);
    synchronize();
    return result;
  }

  std::vector<double> potentials() override { return sum_potentials(*potentials_); }
  std::vector<double> rough_potentials() override { return sum_potentials(*rough_potentials_); }

  std::unique_ptr<ShellSums> shell_sums(Precision precision) override {
    return make_shell_sums(hardware_, gravity().constant, precision);
  }

  std::unique_ptr<HeldBodies> held_bodies(Precision precision) override {
    if (team().share().count > 1) return nullptr;
    return make_held_bodies(hardware_, gravity().constant, precision);
  }

  void synchronize() override {
    catch_up();
    courier_.wait();
  }

  std::uint64_t memory_bytes() const override {
    return bytes_of(position_, velocity_, acceleration_, masses_, terms_, powers_, probe_,
                    potential_, slabs_) +
           team_sum_.memory_bytes() + arrays_.memory_bytes();
  }

 private:
  using Stage = Backlog::Stage;

  std::vector<double> sum_potentials(const PairSum& sum) {
    catch_up();
    const DeviceSpan<double> totals = room_for(mass_.size(), potential_);
    enqueue_totals(sum.enqueue({stars_.position, mass_, potential_units_}, slab_room_), totals);
    std::vector<double> result;
    courier_.fetch(totals, result);
    synchronize();
    team().sum(result);
    return result;
  }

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
    DeviceSpan<Vec3> position = stars_.position;
    if (displacement != 0) {
      stream_.select();
      enter(Stage::probe);
      position = backlog_.probe = room_for(mass_.size(), probe_);
      backlog_.displacement = displacement;
    }
    catch_up();
    enter(Stage::forces);
    backlog_.slabs = forces_->enqueue({position, mass_, force_units_}, slab_room_);
    if (team().share().count > 1) {
      catch_up();
      team_sum_(stars_.acceleration);
    }
    if (field_.size() > 0) {
      backlog_.stage = Stage::forces;
      backlog_.field = field_;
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
    enqueue_changing_field(
        stars_.acceleration, position,
        courier_.send<FieldTerm>(arrays_.for_card(view.field, courier_), changing_), view.frame,
        room_for(mass_.size(), powers_));
    courier_.fetch(room_for(mass_.size(), powers_), host_powers_);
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
    rough_potentials_ = whole_sum(hardware_, count, Law::potential, Precision::mixed);
    const std::size_t slab_values =
        n * std::max({3 * forces_->slab_count(), potentials_->slab_count(),
                      rough_potentials_->slab_count()});
    if (n > most_stars_) {
      require_memory(n * bytes_per_star() + slab_values * sizeof(double), n);
      most_stars_ = n;
    }
    slab_room_ = room_for(slab_values, slabs_);
    mass_ = courier_.send<double>(stars.mass, masses_);
  }

  void upload_stars(const Particles& stars) override {
    drop_backlog();
    stars_ = {courier_.send<Vec3>(stars.position, position_),
              courier_.send<Vec3>(stars.velocity, velocity_),
              cleared(room_for(stars.size(), acceleration_))};
  }

  void download_stars(Particles& stars) override {
    catch_up();
    courier_.fetch(stars_.position, stars.position);
    courier_.fetch(stars_.velocity, stars.velocity);
    synchronize();
  }

  /// Afterwards the arrays are up to date in stream order, and the slabs are free.
  void catch_up() {
    stream_.select();
    if (backlog_.stage != Stage::none) {
      enqueue_backlog(stars_, backlog_);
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
  std::unique_ptr<PairSum> rough_potentials_;
  WorkingUnits force_units_;
  WorkingUnits potential_units_;
  Backlog backlog_;

  // The parts of the vectors below that are in use.
  DeviceStars stars_;
  DeviceSpan<const double> mass_;
  DeviceSpan<const FieldTerm> field_;
  DeviceSpan<double> slab_room_;

  DeviceVector<Vec3> position_;
  DeviceVector<Vec3> velocity_;
  DeviceVector<Vec3> acceleration_;
  DeviceVector<double> masses_;
  DeviceVector<FieldTerm> terms_;
  DeviceVector<FieldTerm> changing_;
  FieldArrays arrays_;
  DeviceVector<FieldPower> powers_;
  std::vector<FieldPower> host_powers_;
  DeviceVector<Vec3> probe_;
  DeviceVector<double> potential_;
  DeviceVector<double> slabs_;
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
