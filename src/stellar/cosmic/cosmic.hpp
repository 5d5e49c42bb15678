// The seam to COSMIC (Breivik et al. 2020). Its Fortran keeps its settings in common blocks, so
// each call here takes one lock and sets them all. No result depends on any call before it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/leg.hpp"
#include "kickdrift/vec3.hpp"

namespace kickdrift::stellar::cosmic {

struct Setting {
  std::string_view flags;  ///< As `Flags::namelist` gives them.
  double metallicity = 0;
  double pace = 1;         ///< The steps, over those of the flags,
  double haste = 1;        ///< and those of the main sequence over that again.
  std::uint32_t seed = 1;  ///< From 1 to 2³¹ − 1.
};

/// One or two stars, after a step or on the verge of an interaction.
struct Row {
  enum Kind : std::uint8_t { step, contact, envelope, merger } kind = step;
  std::array<Knot, 2> stars;  ///< With the radii that they would have alone.
  Elements orbit;
  std::array<double, 2> filling{};  ///< Each radius over that of the Roche lobe.
};

class Watcher {
 public:
  virtual ~Watcher() = default;

  /// Returns whether to go on. Neither call may throw.
  virtual bool see(const Row& row) = 0;

  /// A star of `mass` has collapsed. The next step shows its remnant on the same `orbit`.
  virtual void see(std::size_t side, double mass, const Collapse& collapse, Elements orbit) = 0;
};

/// Evolves a star, or two if the second is not `none`, until the watcher has seen enough. Returns
/// false if COSMIC ends first, or is caught in a loop.
bool evolve(const Setting& setting, const std::array<Star, 2>& stars, Elements orbit,
            Watcher& watcher);

struct Structure {
  Appearance appearance;
  double main_sequence = 0;  ///< How long that lasts, or the helium main sequence.
};

Structure structure_of(const Setting& setting, const Star& star);

/// On the zero-age main sequence, in km/s at the equator.
double speed_of_rotation(double mass, bool is_startrack);

struct Remnant {
  Star star;
  Collapse collapse;
};

/// What a star leaves whose helium and carbon cores have these masses. `sigma` is that of the kick.
Remnant remnant_of(const Setting& setting, const Star& star, double helium_core, double carbon_core,
                   double sigma);

/// In km/s, with the star's axis as z.
Vec3 natal_kick(const Setting& setting, double mass, const Aftermath& remnant,
                const Collapse& collapse);

}  // namespace kickdrift::stellar::cosmic
