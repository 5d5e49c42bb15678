// The stars' states as rows of numbers, which snapshots and Python hold.
#pragma once

#include <span>

#include "core/life.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {

inline constexpr std::size_t star_width = 10;
inline constexpr std::size_t transfer_width = 9 + 2 * star_width;

inline bool is_possible(const stellar::Star& star) {
  return star.type <= stellar::Type::none && star.guide <= stellar::Star::helium_table &&
         star.mass >= 0 && star.track_mass >= 0 &&
         std::isfinite(star.mass + star.track_mass + star.core_mass + star.age + star.rotation +
                       star.magnetic_field + star.accreted_mass + star.accreting_time);
}

inline std::vector<double> table_of(const std::vector<stellar::Star>& stars) {
  std::vector<double> table;
  table.reserve(star_width * stars.size());
  for (const stellar::Star& x : stars) {
    table.insert(table.end(), {static_cast<double>(x.type), static_cast<double>(x.guide), x.mass,
                               x.track_mass, x.core_mass, x.age, x.rotation, x.magnetic_field,
                               x.accreted_mass, x.accreting_time});
  }
  return table;
}

inline std::vector<stellar::Star> stars_of_table(std::span<const double> table) {
  std::vector<stellar::Star> stars;
  for (auto x = table; x.size() >= star_width; x = x.subspan(star_width)) {
    const auto whole = [&](int k) { return x[k] >= 0 && x[k] < 99 ? static_cast<int>(x[k]) : 99; };
    const auto rough = [&](int k) { return static_cast<float>(x[k]); };
    stars.push_back({static_cast<stellar::Type>(whole(0)),
                     static_cast<stellar::Star::Guide>(whole(1)), x[2], x[3], x[4], x[5], rough(6),
                     rough(7), rough(8), rough(9)});
    if (!is_possible(stars.back())) throw InputError("a star cannot be");
  }
  return stars;
}

inline std::vector<double> table_of(const std::vector<Transfer>& transfers) {
  std::vector<double> table;
  for (const auto& [id, side, elapsed, origin] : transfers) {
    const auto& [orbit, until, pace, seed] = origin.terms;
    table.insert(table.end(),
                 {static_cast<double>(id >> 32U), static_cast<double>(id & 0xffffffffU),
                  static_cast<double>(side), elapsed, orbit.semi_major_axis, orbit.eccentricity,
                  until, pace, static_cast<double>(seed)});
    const std::vector<double> stars = table_of(origin.stars);
    table.insert(table.end(), stars.begin(), stars.end());
  }
  return table;
}

inline std::vector<Transfer> transfers_of_table(std::span<const double> table) {
  std::vector<Transfer> transfers;
  for (auto x = table; x.size() >= transfer_width; x = x.subspan(transfer_width)) {
    if (!std::ranges::all_of(x.first(9), [](double each) { return each >= 0 && each < 0x1p32; }) ||
        x[2] > 1 || x[5] >= 1) {
      throw InputError("a transfer cannot be");
    }
    const auto whole = [&](int k) { return static_cast<std::uint32_t>(x[k]); };
    transfers.push_back(
        {std::uint64_t{whole(0)} << 32U | whole(1),
         static_cast<std::uint8_t>(x[2]),
         x[3],
         {stars_of_table(x.subspan(9, 2 * star_width)), {{x[4], x[5]}, x[6], x[7], whole(8)}}});
  }
  return transfers;
}

}  // namespace kickdrift
