#pragma once

#include "run/reporter.hpp"
#include "run/setup.hpp"

// Warnings about input that is allowed, but is unlikely to give what the user wants.
namespace kickdrift {

/// A wrong unit shows as an absurd virial ratio.
void advise_on_virial_ratio(const Particles& stars, const Diagnostics& measured,
                            Reporter& reporter);

/// Says so if stars that do not evolve would have died before the run ends.
std::optional<std::string> immortal_stars(const Setup& setup);

void advise_on_settings(const Setup& setup, const Hardware& hardware, Reporter& reporter);

/// `checkpoint` is as large as each of the snapshots that are still to come.
void advise_on_space(const Timeline& timeline, double now, const std::filesystem::path& checkpoint,
                     Reporter& reporter);

/// The galaxy's frame is right-handed, so a disc orbit is easily set up against its patterns.
void advise_on_patterns(const PhasePoint& orbit, const FieldHistory& history,
                        std::vector<std::string>& warnings);

}  // namespace kickdrift
