#include "run/recorder.hpp"

#include "run/leader.hpp"

namespace kickdrift {

Recorder::Recorder(Run& run, const RunFolder& folder, Team& team, std::optional<Snapshot> resumed)
    : run_(run),
      setup_(run.setup()),
      folder_(folder),
      team_(team),
      last_(std::move(resumed).value_or(Snapshot{})) {
  describe_run(setup_, last_);
  on_leader(team_, [&] {
    rows_.emplace(folder.diagnostics(), "nan");
    events_.emplace(folder.events(), event_columns(setup_));
  });
}

void Recorder::log_events() {
  const Events events = run_.take_events();
  if (!events.empty()) on_leader(team_, [&] { events_->append(events); });
}

void Recorder::log_open_events() {
  const Events events = std::exchange(open_events_, {});
  if (!events.empty() && run_.logged_time() == open_since_)
    on_leader(team_, [&] { events_->append(events); });
}

void Recorder::record(Output output) {
  log_events();
  Restart restart = run_.restart();
  on_leader(team_, [&] {
    rows_->append(cells_of(diagnostics_row(setup_, output, restart.ledger.energy_error)));
  });
  const bool is_snapshot = output.when.snapshot;
  if (is_snapshot) {
    open_events_ = output.sample.events;
    open_since_ = run_.logged_time();
  }
  if (run_.finished()) log_open_events();
  const FieldClock clock = output.sample.clock;
  const Diagnostics measured = is_snapshot ? output.diagnostics : Diagnostics{};
  last_ = snapshot_of(setup_, std::move(output));
  last_.index = restart.ledger.snapshots - 1;
  last_.restart = std::move(restart);
  if (!is_snapshot) return;
  on_leader(team_, [&] {
    add_surroundings(last_, measured, setup_.settings.gravity.at(clock));
    sync_rows();
    write_snapshot(folder_.snapshot(last_.index), last_);
  });
}

double Recorder::checkpoint_last_output() {
  write_checkpoint(last_);
  return last_.time;
}

void Recorder::checkpoint() {
  log_events();
  Snapshot state = last_;
  state.restart = run_.restart();
  if (std::optional<Particles> stars = run_.current_stars()) {
    const RunStatus status = run_.status();
    state.stars = std::move(*stars);
    state.time = status.time;
    state.stellar = stellar_columns(setup_, state.stars, run_.current_lives(), state.time);
    state.step = status.steps_taken;
    state.potential.clear();
    state.external_potential.clear();
    state.tidal_strength.clear();
    state.bound.clear();
    state.cluster.clear();
  }
  write_checkpoint(state);
}

void Recorder::sync_rows() const {
  rows_->sync();
  events_->sync();
}

void Recorder::write_checkpoint(const Snapshot& state) {
  on_leader(team_, [&] {
    sync_rows();
    write_snapshot(folder_.checkpoint(), state, folder_.previous_checkpoint());
  });
}

}  // namespace kickdrift
