#include "stellar/legs.hpp"

namespace kickdrift::stellar {
namespace {

/// COSMIC lets no lighter core collapse.
constexpr double collapsing_core = 1.44;

cosmic::Remnant remnant_of(const Model& model, const Track& track, Star last, std::uint32_t seed) {
  const Flags& flags = model.settings.flags;
  cosmic::Setting setting = model.setting();
  setting.seed = seed;
  last.mass = track.final_mass();
  const double sigma = flags["sigma"];
  switch (track.fate()) {
    case Fate::electron_capture: {
      const double divisor = flags["sigmadiv"];
      return cosmic::remnant_of(setting, last, (flags["ecsn"] + flags["ecsn_mlow"]) / 2,
                                collapsing_core, divisor > 0 ? -sigma / divisor : divisor);
    }
    case Fate::collapse: {
      const double carbon = std::max(std::min(track.carbon_core(), last.mass), collapsing_core);
      const double helium = std::min(track.helium_core(), last.mass);
      return cosmic::remnant_of(setting, last, std::max({helium, carbon, 1.001 * flags["ecsn"]}),
                                carbon, sigma);
    }
    default: {
      const int type = static_cast<int>(Type::helium_white_dwarf) + static_cast<int>(track.fate());
      return {{static_cast<Type>(type), Star::cosmic, last.mass, last.mass, last.mass}};
    }
  }
}

}  // namespace

Leg follow_track(const Model& model, const Origin& origin) {
  const Star& first = origin.stars.front();
  const Track track = model.tracks.value().of(first.track_mass);
  Leg leg = Leg::at_origin(origin);
  leg.knots.front().radius = track.at(first.age).radius;
  for (const Stage stage : track.stages()) {
    const double age = track.age_at(stage);
    if (age < first.age) continue;
    const Appearance now = track.at(stage);
    leg.knots.push_back({age - first.age,
                         {now.type, Star::table, now.mass, first.track_mass, now.core_mass, age},
                         static_cast<float>(now.radius)});
    if (leg.length() > origin.terms.until && stage.elapsed < 1) return leg;
  }

  const Knot last = leg.knots.back();
  auto [remnant, collapse] = remnant_of(model, track, last.star, origin.terms.seed);
  remnant.mass = std::min(remnant.mass, last.star.mass);
  if (is_white_dwarf(remnant.type)) {
    const Terms rest{.until = origin.terms.until - last.time};
    for (Knot knot : work_out(model, {{remnant}, rest}).knots) {
      knot.time += last.time;
      leg.knots.push_back(knot);
    }
    return leg;
  }
  const double radius = cosmic::structure_of(model.setting(), remnant).appearance.radius;
  leg.knots.push_back({last.time, remnant, static_cast<float>(radius)});
  leg.marks.push_back({.time = last.time,
                       .before = {{{last.star.type, last.star.mass}}},
                       .after = {{{remnant.type, remnant.mass}}},
                       .collapse = collapse});
  leg.is_final = true;
  return leg;
}

}  // namespace kickdrift::stellar
