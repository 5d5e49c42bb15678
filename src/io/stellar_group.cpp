#include "io/stellar_group.hpp"

#include <algorithm>
#include <cmath>

#include "core/flat.hpp"
#include "core/life_tables.hpp"

namespace kickdrift {
namespace {

using stellar::Star;
using stellar::Type;

template <class T>
void read_if_there(const hdf5::Node& group, const char* name, std::uint64_t count,
                   std::vector<T>& values) {
  if (!group.has(name)) return;
  values.resize(count);
  group[name].read(values.data(), {count});
}

std::vector<double> read_table(const hdf5::Node& group, const char* name, std::uint64_t rows,
                               std::uint64_t width) {
  std::vector<double> values(rows * width);
  group[name].read(values.data(), {rows, width});
  return values;
}

/// In 0.2.0 each star was a place on a track. Its mass is left at 0, by which it is known.
void read_tracked_stars(const hdf5::Node& group, double time, StellarColumns& stellar) {
  const std::uint64_t count = stellar.type.size();
  const auto column = [&](const char* name) {
    std::vector<double> values(count);
    group[name].read(values.data(), {count});
    return values;
  };
  const std::vector<double> starts = column("TrackType");
  const std::vector<double> masses = column("TrackMass");
  const std::vector<double> births = column("BirthTime");
  for (std::size_t i = 0; i < count; ++i) {
    const auto start = static_cast<Type>(starts[i] == 7 ? 7 : 1);
    stellar.stars.push_back({.type = Type{stellar.type[i]},
                             .guide = stellar::guide_of(start),
                             .track_mass = masses[i],
                             .age = std::max(time - births[i], 0.0)});
    if (!is_possible(stellar.stars.back())) throw InputError("a star cannot be");
  }
  // Rejuvenated stars and remnants are younger than the population, and most stars are neither.
  std::vector<double> ages;
  for (const Star& star : stellar.stars) ages.push_back(star.age);
  std::ranges::sort(ages);
  stellar.age = ages.at(ages.size() * 3 / 4);
}

void read_lives(const hdf5::Node& group, double time, StellarColumns& stellar) {
  const std::uint64_t count = stellar.type.size();
  if (count == 0 || stellar.initial_mass.empty()) throw hdf5::Error("Lives has no StellarType");
  stellar.metallicity = group.get<double>("Metallicity");
  stellar.tracks_hash = group.text("Tracks");
  stellar.draws.resize(count);
  group["Draws"].read(stellar.draws.data(), {count});
  try {
    if (group.has("TrackType")) return read_tracked_stars(group, time, stellar);
    stellar.age = group.get<double>("Age_Myr");
    stellar.first_age = group.get<double>("FirstAge_Myr");
    stellar.turn_off_mass = group.get<double>("TurnOffMass");
    stellar.stars = stars_of_table(read_table(group, "Stars", count, star_width));
    if (!group.has("Transfers")) return;
    const std::uint64_t rows = std::min(group["Transfers"].shape().at(0), count);
    stellar.transfers = transfers_of_table(read_table(group, "Transfers", rows, transfer_width));
  } catch (const InputError& error) {
    throw hdf5::Error(std::string("in Lives, ") + error.what());
  }
}

}  // namespace

void write_lives(const hdf5::Node& run, const StellarColumns& stellar) {
  const std::uint64_t count = stellar.stars.size();
  if (count == 0) return;
  const hdf5::Node group = run.add_group("Lives");
  group.set("Metallicity", stellar.metallicity);
  group.set("Age_Myr", stellar.age);
  group.set("FirstAge_Myr", stellar.first_age.value_or(stellar.age));
  group.set("TurnOffMass", stellar.turn_off_mass);
  group.set_text("Tracks", stellar.tracks_hash);
  group.add_dataset("Draws", stellar.draws.data(), {count}).close();
  group.add_dataset("Stars", table_of(stellar.stars).data(), {count, star_width}).close();
  if (const std::uint64_t rows = stellar.transfers.size(); rows > 0) {
    group.add_dataset("Transfers", table_of(stellar.transfers).data(), {rows, transfer_width})
        .close();
  }
}

StellarColumns read_stellar_columns(const hdf5::Node& file, std::uint64_t count) {
  StellarColumns stellar;
  const hdf5::Node stars = file["PartType4"];
  read_if_there(stars, "StellarType", count, stellar.type);
  read_if_there(stars, "StellarRadius", count, stellar.radius);
  read_if_there(stars, "Luminosity", count, stellar.luminosity);
  read_if_there(stars, "EffectiveTemperature", count, stellar.temperature);
  read_if_there(stars, "InitialMass", count, stellar.initial_mass);
  read_if_there(stars, "CoreMass", count, stellar.core_mass);
  read_if_there(stars, "RotationPeriod", count, stellar.rotation_period);
  read_if_there(stars, "MassTransferRate", count, stellar.transfer_rate);
  if (stars.has("Spin")) {
    stellar.spin.resize(count);
    stars["Spin"].read(as_doubles(stellar.spin).data(), {count, 3});
    if (!std::ranges::all_of(stellar.spin, [](Vec3 spin) { return norm(spin) < 1 + 1e-12; })) {
      throw hdf5::Error("a Spin is longer than 1, or no number");
    }
  }
  const hdf5::Node run = file["Run"];
  if (run.has("Lives")) read_lives(run["Lives"], file["Header"].get<double>("Time_Myr"), stellar);
  return stellar;
}

}  // namespace kickdrift
