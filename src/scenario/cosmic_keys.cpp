#include "scenario/cosmic_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace kickdrift {
namespace {

using stellar::Flag;

/// A flag that a key of `[stellar_evolution]` sets, unless the flag itself is given.
struct Alias {
  std::string_view flag;
  std::string_view key;
  double (*read)(Section&, std::string_view key);
};

constexpr auto aliases = std::to_array<Alias>({
    {"remnantflag", "supernova",
     [](Section& section, std::string_view key) {
       return section.fallback(key, {"delayed"}).choice(key, {"delayed", "rapid"}) == 0 ? 4.0 : 3.0;
     }},
    {"sigma", "kick_sigma",
     [](Section& section, std::string_view key) {
       const double sigma = read_size(section, key, 265, measures::velocity);
       if (sigma > 1e4) section.refuse(key, "must be at most 10000 km/s");
       return sigma;
     }},
    {"bhspinmag", "black_hole_spin",
     [](Section& section, std::string_view key) {
       return section.fallback(key, {0.0}).number_between(key, 0, 1);
     }},
    {"alpha1", "envelope_alpha",
     [](Section& section, std::string_view key) {
       return section.fallback(key, {1.0}).number_between(key, 0.01, 100);
     }},
    {"lambdaf", "envelope_lambda",
     [](Section& section, std::string_view key) {
       return -section.fallback(key, {0.5}).number_between(key, 0.001, 100);
     }},
});

/// Between some values that stand for a recipe there are none.
bool has_meaning(std::string_view name, double value) {
  const bool is_whole = value == std::floor(value);
  if (name == "windflag") return value != 4;
  const bool has_recipes =
      name == "beta" || name == "pisn" || name == "gamma" || name == "acc_lim" || name == "smt_q";
  return !has_recipes || value >= 0 || is_whole;
}

std::vector<double> values_of(const Section& cosmic, const Flag& flag) {
  const Value& given = cosmic.value(flag.name);
  const auto* list = given.as<Value::List>();
  if (list != nullptr && (flag.count == 1 || list->size() != flag.count)) {
    cosmic.refuse(flag.name, flag.count == 1 ? "must be one number"
                                             : fmt::format("must be one number or {}", flag.count));
  }
  std::vector<double> values;
  for (const Value& each : list != nullptr ? std::span(*list) : std::span(&given, 1)) {
    double value = NAN;
    if (const auto* real = each.as<double>()) value = *real;
    if (const auto* whole = each.as<std::int64_t>()) value = *whole;
    if (!(value >= flag.min && value <= flag.max) ||
        (flag.is_whole && value != std::floor(value))) {
      cosmic.refuse(flag.name, fmt::format("must be a {}number from {:g} to {:g}",
                                           flag.is_whole ? "whole " : "", flag.min, flag.max));
    }
    if (!has_meaning(flag.name, value)) {
      cosmic.refuse(flag.name, fmt::format("COSMIC gives {:g} no meaning", value));
    }
    values.push_back(value);
  }
  return values;
}

void check_together(const Section& cosmic, const stellar::Flags& flags, double metallicity) {
  if (flags["remnantflag"] == 6) {
    cosmic.refuse("remnantflag",
                  "6 depends on a star's first mass transfer, which is not kept from one partner "
                  "to the next");
  }
  if (flags["ecsn"] > 0 && flags["ecsn_mlow"] > flags["ecsn"]) {
    cosmic.refuse("ecsn_mlow", "must be at most ecsn");
  }
  if (flags["rtmsflag"] == 0) return;
  const auto known = flags["rtmsflag"] == 1 ? std::array{1.1e-4, 2.1e-4, 1.05e-3, 2.1e-3}
                                            : std::array{1e-4, 2e-4, 1e-3, 2e-3};
  if (std::ranges::none_of(known,
                           [&](double z) { return std::abs(z / metallicity - 1) < 0.0999; })) {
    cosmic.refuse("rtmsflag", fmt::format("COSMIC has those radii only within 10% of Z = {}",
                                          fmt::join(known, ", ")));
  }
}

}  // namespace

double read_size(Section& section, std::string_view name, double usual, const Measure& measure) {
  const Amount amount = section.fallback(name, usual, measure).not_negative(name, measure);
  if (amount.is_relative())
    amount.refuse(fmt::format("must be in a unit such as {}", measure.unit));
  return amount.in({section.units()});
}

stellar::Flags read_cosmic_flags(Section evolution, double metallicity) {
  Section cosmic = evolution.child("cosmic");
  if (cosmic.has("grflag")) cosmic.refuse("grflag", "gravity.relativity sets it");
  stellar::Flags flags;
  for (const Flag& flag : stellar::cosmic_flags) {
    if (flag.name == "grflag") continue;
    const auto* alias = std::ranges::find(aliases, flag.name, &Alias::flag);
    if (alias != aliases.end() && !cosmic.has(flag.name)) {
      flags.set(flag.name, {alias->read(evolution, alias->key)});
      continue;
    }
    if (alias != aliases.end() && evolution.has(alias->key)) {
      cosmic.refuse(flag.name,
                    fmt::format("stellar_evolution.{} sets it too; leave one out", alias->key));
    }
    cosmic.fallback(flag.name, flag.is_whole ? Value{static_cast<std::int64_t>(flag.usual)}
                                             : Value{flag.usual});
    flags.set(flag.name, values_of(cosmic, flag));
  }
  // No kind of supernova kicks harder than a core collapse.
  flags.set("sigmadiv", {std::max(flags["sigmadiv"], -flags["sigma"])});
  check_together(cosmic, flags, metallicity);
  return flags;
}

}  // namespace kickdrift
