// A step waits three times: for the bodies that the host is lent, and for each of its two sums.
#include "kernels/cuda/held_bodies.cuh"

#include <algorithm>

#include "kernels/cuda/held_kernels.cuh"
#include "kernels/cuda/hilbert_order.cuh"
#include "kernels/cuda/smooth_sums.cuh"

namespace kickdrift::gpu {
namespace {

class CudaHeldBodies final : public HeldBodies {
 public:
  CudaHeldBodies(const Hardware& hardware, double gravitational_constant, Precision precision)
      : constant_(gravitational_constant),
        stream_(hardware.device, /*is_shared=*/false),
        courier_(stream_),
        sums_(hardware, gravitational_constant, precision, courier_, bytes_per_held_body) {}

  void load(std::span<const HeldBody> bodies, std::size_t slots) override {
    stream_.select();
    slot_count_ = slots;
    listed_.clear();
    mass_.clear();
    points_.clear();
    for (const HeldBody& body : bodies) {
      listed_.push_back(body.slot);
      mass_.push_back(body.extent.gm / constant_);
      points_.push_back(body.position);
    }
    sorter_.fit_to(points_);
    sums_.plan(mass_);
    make_room();
    send_list();
    has_returns_ = false;
    const DeviceSpan<const HeldBody> posted = courier_.post(bodies);
    courier_.dispatch();
    enqueue_take_back(all_, posted);
  }

  void relist(std::span<const std::uint32_t> slots, std::span<const double> gm) override {
    stream_.select();
    listed_.assign(slots.begin(), slots.end());
    mass_.resize(gm.size());
    std::ranges::transform(gm, mass_.begin(), [&](double each) { return each / constant_; });
    sums_.plan(mass_);
    send_list();
  }

  FieldPower sum(const Moves& moves, double radius, const FieldView& field,
                 std::span<const LentProbe> lent, std::span<Vec3> pulls,
                 const Closing* closing) override {
    stream_.select();
    const DeviceSpan<const LentProbe> probes = courier_.post(lent);
    const DeviceSpan<const FieldTerm> terms = sums_.post(&field);
    courier_.dispatch();
    enqueue_moves(all_, moves, net_pull_, radius, probes);

    const std::size_t n = all_.count;
    const Pulls found{room_for(n, pulls_), room_for(terms.size() > 0 ? n : 0, tides_),
                      room_for(terms.size() > 0 && field.changes ? n : 0, powers_)};
    SmoothSums::enqueue_pulls(sums_.enqueue_pairs({radius}, positions(), {}), positions(), &field,
                              terms, found);
    loads_.resize(parts_of(n));
    const DeviceSpan<held::Load> loads = courier_.expect<held::Load>(loads_);
    enqueue_notes(all_,
                  {found.of_bodies.data(), data_or_null(found.tides), data_or_null(found.powers)},
                  courier_.expect(pulls), loads);
    accounts_.resize(closing != nullptr ? parts_of(n) : 0);
    if (closing != nullptr)
      enqueue_closing(all_, step_, *closing, middle_, loads,
                      courier_.expect<held::Account>(accounts_));
    courier_.wait();

    const held::Load total = held::total_of(loads_);
    net_pull_ = held::net_pull_of(total.force, total.mass);
    for (Vec3& pull : pulls) pull -= net_pull_;
    if (closing != nullptr) read_accounts();
    return total.power;
  }

  void lend(const HeldStep& step, Loan& loan) override {
    stream_.select();
    step_ = step;
    send_returns();
    if (steps_since_sort_++ % steps_per_sort == 0) sorter_.enqueue(positions());
    Tally tally;
    do {
      loan.pairs.resize(room_for_pairs_);
      loan.bodies.resize(room_for_lent_);
      const DeviceSpan<Tally> counts = courier_.expect(std::span(&tally, 1));
      enqueue_widths(all_, step, counts);
      const std::size_t n = all_.count;
      const Paths<DeviceSpan> paths{
          positions(), {all_.velocity, n}, {all_.reach, n}, sums_.mass(), step.dt};
      enqueue_search(
          {paths, sorter_.order(), 1 / step.widths.radius},
          {{&counts.data()->pairs, 1}, courier_.expect<RowPair>(loan.pairs), {all_.links, n}},
          sums_.scratch());
      enqueue_casting(all_, step, counts, courier_.expect<LentBody>(loan.bodies));
      courier_.wait();
      room_for_pairs_ = room_after(tally.pairs, room_for_pairs_);
      room_for_lent_ = room_after(tally.lent, room_for_lent_);
    } while (tally.pairs > loan.pairs.size() || tally.lent > loan.bodies.size());

    loan.pairs.resize(tally.pairs);
    loan.bodies.resize(tally.lent);
    loan.middle = middle_ = tally.middle;
    for (RowPair& pair : loan.pairs) pair = {listed_[pair.first], listed_[pair.second]};
    for (LentBody& body : loan.bodies) body.pull -= net_pull_;
  }

  const HeldErrors& errors() override { return errors_; }

  void sum_tides(std::span<const Vec3> places, double nearest,
                 std::span<DistantPull> tides) override {
    stream_.select();
    sums_.sum_tides(positions(), middle_, places, nearest, tides);
  }

  /// They travel with the next step.
  void take_back(std::span<const HeldBody> lent) override {
    returns_.assign(lent.begin(), lent.end());
    has_returns_ = true;
  }

  void fetch(std::vector<HeldBody>& bodies) override {
    stream_.select();
    send_returns();
    courier_.fetch(DeviceSpan<HeldBody>(all_.start, slot_count_), bodies);
    courier_.wait();
  }

  std::uint64_t memory_bytes() const override {
    return bytes_of(columns_, pulls_, tides_, powers_) + sums_.memory_bytes() +
           sorter_.memory_bytes() + courier_.memory_bytes();
  }

 private:
  /// Beside the slabs, roughly, with the tray in which they come.
  static constexpr std::uint64_t bytes_per_held_body = 900;

  template <class T>
  static const T* data_or_null(DeviceSpan<T> values) {
    return values.size() > 0 ? values.data() : nullptr;
  }

  DeviceSpan<const Vec3> positions() const { return {all_.probe, all_.count}; }

  /// Parting bodies may make a member of every slot. Cleared memory says that all are lent.
  void make_room() {
    const auto lay_out = [&](char* memory) {
      std::size_t bytes = 0;
      const auto place = [&]<class T>(T*& column) {
        if (memory != nullptr) column = reinterpret_cast<T*>(memory + bytes);
        bytes += (slot_count_ * sizeof(T) + 15) / 16 * 16;
      };
      const auto place_all = [&](auto*&... columns) { (place(columns), ...); };
      place_all(all_.start, all_.moving, all_.summed, all_.member_of, all_.slot_of, all_.probe,
                all_.velocity, all_.width, all_.reach, all_.links, all_.lent_as, all_.verdict);
      return bytes;
    };
    lay_out(cleared(room_for(lay_out(nullptr), columns_)).data());
  }

  void send_list() {
    members_.assign(slot_count_, 0);
    for (std::uint32_t k = 0; k < listed_.size(); ++k) members_[listed_[k]] = k;
    courier_.send<std::uint32_t>(members_, {all_.member_of, members_.size()});
    courier_.send<std::uint32_t>(listed_, {all_.slot_of, listed_.size()});
    all_.mass = sums_.mass().data();
    all_.count = listed_.size();
    steps_since_sort_ = 0;
  }

  void send_returns() {
    if (!std::exchange(has_returns_, false)) return;
    const DeviceSpan<const HeldBody> posted = courier_.post<HeldBody>(returns_);
    courier_.dispatch();
    enqueue_take_back(all_, posted);
  }

  void read_accounts() {
    const held::Account total = held::total_of(accounts_);
    errors_.residual = total.residual;
    errors_.rounding = total.rounding;
    errors_.rough.clear();
    if (total.rough_count == 0) return;
    courier_.fetch(DeviceSpan<RoughBody>(all_.verdict, all_.count), errors_.rough);
    courier_.wait();
    std::erase_if(errors_.rough, [](const RoughBody& body) { return body.residual == 0; });
  }

  double constant_;
  Stream stream_;
  Courier courier_;
  SmoothSums sums_;
  HilbertOrder sorter_;
  int steps_since_sort_ = 0;

  std::size_t slot_count_ = 0;
  held::Arrays all_{};
  DeviceVector<char> columns_;
  DeviceVector<Vec3> pulls_;
  DeviceVector<Vec3> tides_;
  DeviceVector<FieldPower> powers_;

  HeldStep step_;
  Vec3 middle_;
  Vec3 net_pull_;  ///< Of the last sum.
  HeldErrors errors_;
  std::vector<HeldBody> returns_;
  bool has_returns_ = false;
  std::size_t room_for_pairs_ = room_after(0, 0);
  std::size_t room_for_lent_ = room_after(0, 0);

  std::vector<std::uint32_t> listed_;
  std::vector<std::uint32_t> members_;
  std::vector<double> mass_;
  std::vector<Vec3> points_;
  std::vector<held::Load> loads_;
  std::vector<held::Account> accounts_;
};

}  // namespace

std::unique_ptr<HeldBodies> make_held_bodies(const Hardware& hardware,
                                             double gravitational_constant, Precision precision) {
  return std::make_unique<CudaHeldBodies>(hardware, gravitational_constant, precision);
}

}  // namespace kickdrift::gpu
