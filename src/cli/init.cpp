#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "run/advice.hpp"
#include "run/export_stars.hpp"
#include "run/initial_state.hpp"
#include "run/leader.hpp"
#include "scenario/built_in.hpp"

namespace kickdrift::cli {

void init_command(const Options& options, const Machine& machine) {
  Team& team = *machine.hardware.team;
  std::optional<StarExport> target;
  on_leader(team,
            [&] { target.emplace(options.output, options.overwrite, options.galactocentric); });
  Document document = open_scenario(options.input).with(options.settings);
  if (options.exact && (document.has("cluster.n") || document.has("cluster.total_mass")))
    document.put("cluster.exact_scaling", {true});
  Console console(options, machine);
  InitialState state =
      make_initial_state(document, {machine.hardware, options.exact}, nullptr, &console);
  console.clear();
  for (const std::string& warning : state.warnings) console.warning(warning);
  advise_on_virial_ratio(state.stars, state.measurement.diagnostics, console);
  on_leader(team, [&] {
    StellarColumns stellar;
    if (state.population) {
      stellar = state.population->columns(std::exchange(state.lives, {}), state.stars.ids,
                                          state.settings.start);
    }
    const std::string summary =
        target->write({.stars = std::move(state.stars),
                       .stellar = std::move(stellar),
                       .units = state.units.run,
                       .time = state.settings.start,
                       .sun = state.settings.sun,
                       .henon = state.units.henon,
                       .softening = state.settings.gravity.softening,
                       .seed = state.seed,
                       .energy_scale = state.measurement.scales.energy_scale,
                       .scenario = document.text()},
                      state.measurement, console);
    if (!options.quiet) print_result(summary + '\n');
  });
}

}  // namespace kickdrift::cli
