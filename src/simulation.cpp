#include "kickdrift/simulation.hpp"

#include <charconv>

#include "run/live_run.hpp"
#include "scenario/built_in.hpp"

namespace kickdrift {

struct Simulation::State : LiveRun {
  using LiveRun::LiveRun;
};

Simulation::Simulation(const std::string& scenario, const std::vector<std::string>& settings,
                       const Placement& placement)
    : state_(std::make_unique<State>(open_scenario(scenario).with(settings), placement)) {}

Simulation::Simulation(const Particles& stars, Units units,
                       const std::vector<std::string>& settings, const Placement& placement) {
  const Snapshot given{.stars = stars, .units = {units == Units::physical}};
  state_ = std::make_unique<State>(Document("", "the scenario").with(settings), placement, &given);
}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

bool Simulation::advance() { return state_->advance({}); }

bool Simulation::advance_to(double time, const std::function<bool()>& must_stop) {
  return state_->advance_to(time, must_stop);
}

double Simulation::time() const { return state_->time(); }
const Particles& Simulation::stars() const { return state_->stars(); }
double Simulation::energy_error() const { return state_->energy_error(); }
std::vector<std::string> Simulation::take_warnings() { return state_->take_warnings(); }

const std::vector<double>& Simulation::potential() const {
  return state_->output().sample.potential;
}

std::vector<bool> Simulation::bound() const {
  const std::vector<std::uint8_t>& bound = state_->output().diagnostics.bound;
  return {bound.begin(), bound.end()};
}

std::vector<int> Simulation::stellar_types() const {
  const std::vector<std::uint8_t> types = state_->snapshot().stellar.type;
  return {types.begin(), types.end()};
}

std::map<std::string, double> Simulation::diagnostics() const {
  std::map<std::string, double> row;
  for (const auto& [name, value] : state_->diagnostics()) row[name] = value;
  return row;
}

std::vector<LoggedEvent> Simulation::events() const {
  const EventColumns columns = event_columns(state_->setup());
  std::vector<LoggedEvent> log;
  Events events = state_->events();
  events.insert(events.end(), state_->open_events().begin(), state_->open_events().end());
  for (const Event& event : events) {
    LoggedEvent logged{event.true_time(), std::string(name_of(event.kind)), {event.star.id}};
    logged.cause = name_of(event.cause);
    if (event.other) logged.ids.push_back(event.other->id);
    if (event.third) logged.ids.push_back(event.third->id);
    for (const auto& [name, text] : columns.cells_of(event)) {
      if (text.empty() || name == "kind" || name == "cause" || name.ends_with("id")) continue;
      std::from_chars(text.data(), text.data() + text.size(), logged.values[name]);
    }
    log.push_back(std::move(logged));
  }
  return log;
}

void Simulation::kick(const std::vector<Vec3>& velocity, const std::optional<Ids>& ids) {
  state_->edit([&](const Editor& editor) { return editor.kick(velocity, ids); });
}

void Simulation::move(const std::vector<Vec3>& displacement, const std::optional<Ids>& ids) {
  state_->edit([&](const Editor& editor) { return editor.move(displacement, ids); });
}

void Simulation::set_mass(const std::vector<double>& mass, const std::optional<Ids>& ids) {
  state_->edit([&](const Editor& editor) { return editor.set_mass(mass, ids); });
}

void Simulation::remove(const Ids& ids) {
  state_->edit([&](const Editor& editor) { return editor.remove(ids); });
}

Simulation::Ids Simulation::add(const Particles& stars) {
  Snapshot given{.stars = stars};
  given.stars.ids = state_->new_ids(stars.size());
  state_->edit([&](const Editor& editor) { return editor.add(given); });
  return given.stars.ids;
}

void Simulation::save(const std::filesystem::path& path, bool overwrite) const {
  state_->save(path, overwrite);
}

}  // namespace kickdrift
