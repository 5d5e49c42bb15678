#pragma once

#include "scenario/section.hpp"
#include "stellar/flags.hpp"

namespace kickdrift {

/// A quantity that cannot be in nbody units, since it is needed before there are stars.
double read_size(Section& section, std::string_view name, double usual, const Measure& measure);

/// COSMIC's flags, from `[stellar_evolution]` and its table `cosmic`, into which it writes them
/// all.
stellar::Flags read_cosmic_flags(Section evolution, double metallicity);

}  // namespace kickdrift
