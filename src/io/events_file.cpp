#include "io/events_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/plain_file.hpp"

namespace kickdrift {

EventsFile::EventsFile(const std::filesystem::path& path, EventColumns columns)
    : file_(path, ""), columns_(std::move(columns)) {
  file_.name_columns(columns_.cells_of({}));
}

void EventsFile::append(const Events& events) {
  const bool tells_times_apart = file_.has_column(LogFile::order_column);
  for (Event event : events) {
    std::vector<Cell> cells = columns_.cells_of(event);
    if (!tells_times_apart) {  // In a file of release 0.2.0, the time is that of the logging.
      if (std::isnan(event.time)) continue;
      event.encounter_time = not_defined;
      std::ranges::copy_n(columns_.cells_of(event).begin(), columns_.is_physical ? 2 : 1,
                          cells.begin());
    }
    file_.append(cells);
  }
}

std::vector<Cell> EventColumns::cells_of(const Event& event) const {
  std::vector<Cell> cells;
  const auto add = [&](const std::string& name, double value) {
    cells.push_back({name, std::isnan(value) ? "" : digits_of(value)});
  };
  const auto add_time = [&](const std::string& name, double time) {
    add(name + "_nbody", in_nbody(time));
    if (is_physical) add(name + "_myr", time);
  };
  const auto stars = std::to_array<std::pair<std::string, std::optional<Participant>>>(
      {{"", event.star}, {"other_", event.other}, {"third_", event.third}});

  add_time("time", event.true_time());
  cells.push_back({"kind", std::string(name_of(event.kind))});
  for (const auto& [prefix, star] : stars) {
    cells.push_back({prefix + "id", star ? std::to_string(star->id) : ""});
  }
  for (const auto& [prefix, star] : stars) add(prefix + "mass", star ? star->mass : not_defined);
  add("distance", event.distance);
  add("speed", event.speed);
  add("semi_major_axis_before", event.before.semi_major_axis);
  add("eccentricity_before", event.before.eccentricity);
  add("semi_major_axis", event.after.semi_major_axis);
  add("eccentricity", event.after.eccentricity);
  add_time("encounter_time", event.encounter_time);
  if (has_lives) {
    const auto add_type = [&](const std::string& name, std::optional<stellar::Type> type) {
      cells.push_back({name, type ? std::to_string(static_cast<int>(*type)) : ""});
    };
    for (const auto& [prefix, star] : stars) {
      add_type(prefix + "stellar_type", star ? star->type : std::nullopt);
    }
    for (const auto& [prefix, star] : {std::pair{std::string(), event.star_after},
                                       std::pair{std::string("other_"), event.other_after}}) {
      add_type(prefix + "stellar_type_after", star ? std::optional(star->type) : std::nullopt);
      add(prefix + "mass_after", star ? star->mass : not_defined);
    }
    add("spin", event.spin);
    add("kick", event.kick);
    add("merger_time_myr", event.merger_time);
  }
  cells.push_back({"cause", std::string(name_of(event.cause))});
  add("bound", event.is_member ? static_cast<double>(*event.is_member) : not_defined);
  add_time("logged_time", event.time);
  return cells;
}

bool has_edits(const std::filesystem::path& events, bool removes_escapers) {
  std::vector edits{EventKind::addition, EventKind::move, EventKind::kick, EventKind::mass_change};
  if (!removes_escapers) edits.push_back(EventKind::removal);
  const std::vector<std::string> lines = lines_of_file(events);
  return std::ranges::any_of(edits, [&](EventKind kind) {
    const std::string cell = fmt::format(",{},", name_of(kind));
    return std::ranges::any_of(lines, [&](const std::string& line) {
      return !line.starts_with(LogFile::time_column) && line.find(cell) != std::string::npos;
    });
  });
}

}  // namespace kickdrift
