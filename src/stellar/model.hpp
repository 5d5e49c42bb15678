#pragma once

#include <optional>
#include <string>

#include "core/track_table.hpp"
#include "stellar/cosmic/cosmic.hpp"
#include "stellar/flags.hpp"
#include "stellar/tracks.hpp"

namespace kickdrift::stellar {

inline constexpr double least_metallicity = 1e-4;
inline constexpr double most_metallicity = 0.03;

struct Settings {
  double metallicity = 0.02;
  Flags flags;
  double swallowed_fraction = 0.5;  ///< Of a star that a black hole disrupts.
  double mass_loss_fraction = 0;    ///< Of two stars that collide.
};

/// All that the stars of a run share. It never changes.
class Model {
 public:
  /// `table` is the user's, or null. Throws InputError if it or COSMIC lacks the metallicity.
  Model(Settings chosen, const TrackTable* table);

  /// Throws InputError if no star can be born with this mass.
  void check_initial_mass(double mass) const;

  /// Attempt 0 is as the user has set it. COSMIC's formulae fail here and there, and each further
  /// one is a little farther from that.
  cosmic::Setting setting(int attempt = 0) const;
  static constexpr int attempts = 16;

  Settings settings;
  std::optional<Tracks> tracks;
  std::string tracks_hash;

 private:
  std::string namelist_;
  std::string table_name_;
};

}  // namespace kickdrift::stellar
