#pragma once

#include "stellar/model.hpp"

// One star at one time.
namespace kickdrift::stellar {

/// Brown dwarfs and planets keep their mass, and are dark.
constexpr bool is_substellar(double mass) { return mass < 0.0799; }
double substellar_radius(double mass);

/// On the zero-age main sequence.
Star newborn(const Model& model, double mass);

/// A star of which only the type and the mass are known: a new remnant, one that starts its main
/// sequence, or a giant halfway through its phase. Throws InputError if there is no such star.
Star star_of_type(const Model& model, Type type, double mass);

Appearance appearance(const Model& model, const Star& star);

/// COSMIC's star of the same type and mass, and as far through that phase. It is for one that has
/// followed a table of tracks, which need not be the model's.
Star off_track(const Model& model, const Star& star);

/// A star of 0.2.0, in which all had tracks. It stays on the user's if it has not interacted.
Star adopted(const Model& model, const Star& star);

/// After it has gained or lost matter at its surface. It keeps its core.
Star with_mass(const Model& model, Star star, double mass);

/// Of the stars whose main sequence ends at `age`. Infinite while none does.
double turn_off_mass(const Model& model, double age);

/// The effective temperature in K, or 0 for what does not shine.
double temperature(const Appearance& star);

/// The radius of a star's Roche lobe over the separation (Eggleton 1983).
double roche_lobe(double mass, double companion_mass);

/// Two stars that come closer than this overflow.
double least_pericentre(const Appearance& one, const Appearance& other);

}  // namespace kickdrift::stellar
