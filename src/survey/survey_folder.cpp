#include "survey/survey_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fcntl.h>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <set>

#include "core/plain_file.hpp"
#include "scenario/input_files.hpp"

namespace kickdrift {
namespace fs = std::filesystem;
namespace {

// survey.toml is the scenario, under comments that hold the rest.
constexpr std::string_view plan_mark = "# Written by kickdrift survey.";
constexpr std::string_view axis_mark = "# --vary ";
constexpr std::string_view together_mark = "# The number of lists that go together is ";
constexpr std::string_view input_mark = "# It has read the file with the checksum ";
constexpr std::string_view new_limits_mark = "# Its limits have been changed since it began.";

constexpr std::string_view member_prefix = "member_";
constexpr const char* outcome_name = ".outcome";
constexpr std::array limit_keys{"run.end", "run.max_energy_error"};
constexpr auto status_names =
    std::to_array<std::string_view>({"pending", "unfinished", "finished", "dissolved", "failed"});

std::string_view name_of(Outcome::Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

/// Text that a spreadsheet would take for a formula gets an apostrophe before it.
std::string text_cell(std::string_view text) {
  const bool is_number = text.find_first_not_of("+-.0123456789eE") == std::string_view::npos &&
                         text.find_first_of("+-", 1) >= text.find_first_of("eE");
  const bool needs_mark = text.find_first_of("=+-@'") == 0 && !is_number;
  std::string cell = needs_mark ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return text.find_first_of(",;\"") == std::string_view::npos ? cell : '"' + cell + '"';
}

/// A plain string of TOML loses its quotes, as it could have done on the command line.
std::string value_cell(std::string_view value) {
  const bool is_quoted =
      value.starts_with('"') && value.find_first_of("\"\\", 1) == value.size() - 1;
  return text_cell(is_quoted ? value.substr(1, value.size() - 2) : value);
}

std::string number_cell(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

std::vector<std::string> other_differences(const Document& one, const Document& other) {
  std::vector<std::string> keys = one.differences(other);
  for (const char* key : limit_keys) std::erase(keys, key);
  return keys;
}

}  // namespace

std::vector<std::string> limits_of(const Document& scenario) {
  std::vector<std::string> settings;
  for (const char* key : limit_keys) {
    const Value* value = scenario.find(key);
    settings.push_back(fmt::format("{}={}", key, value != nullptr ? value->text() : "default"));
  }
  return settings;
}

void check_inputs(const Survey& survey, std::span<const std::size_t> members, Checksums& known) {
  std::set<std::string> seen;
  for (const std::size_t member : members) {
    for (const auto& [written, path] : input_files(survey.grid.scenario_of(member, survey.base))) {
      const std::string name = on_one_line(written);
      // A file that is gone fails the members that still need it.
      if (!seen.insert(name).second || !is_regular_file(path)) continue;
      const std::uint32_t checksum = checksum_of_file(path);
      if (known.try_emplace(name, checksum).first->second == checksum) continue;
      throw InputError(fmt::format(
          "{} has changed since the survey began; restore it, replace the survey with --overwrite, "
          "or choose another folder with -o",
          path.string()));
    }
  }
}

Checksums SurveyFolder::checksums() const {
  Checksums found;
  for (const std::string& line : lines_of_file(plan())) {
    const std::size_t colon = line.find(": ");
    if (!line.starts_with(input_mark) || colon == std::string::npos) continue;
    found[line.substr(colon + 2)] = std::strtoul(line.c_str() + input_mark.size(), nullptr, 10);
  }
  return found;
}

bool SurveyFolder::has_other_limits(const Survey& survey) const {
  const std::optional<Survey> earlier = stored();
  return earlier && limits_of(earlier->base) != limits_of(survey.base);
}

fs::path SurveyFolder::member(std::size_t index) const {
  return path() / fmt::format("{}{:05}", member_prefix, index);
}

std::vector<fs::path> SurveyFolder::member_folders() const {
  std::vector<Path> found;
  if (!is_directory(path())) return found;
  for (const fs::directory_entry& entry : fs::directory_iterator(path())) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(member_prefix)) continue;
    const std::size_t index = std::strtoull(name.c_str() + member_prefix.size(), nullptr, 10);
    if (name == member(index).filename()) found.push_back(entry.path());
  }
  return found;
}

std::optional<Survey> SurveyFolder::stored() const {
  if (!is_regular_file(plan()) || !file_starts_with(plan(), plan_mark)) return std::nullopt;
  std::vector<std::string> lists;
  std::size_t together = 0;
  for (const std::string& line : lines_of_file(plan())) {
    if (line.starts_with(together_mark)) together = std::atoi(line.c_str() + together_mark.size());
    if (line.starts_with(axis_mark)) lists.push_back(line.substr(axis_mark.size()));
  }
  return Survey{Document::from_file(plan()), Grid(lists, together)};
}

bool SurveyFolder::has_new_limits() const {
  return std::ranges::count(lines_of_file(plan()), new_limits_mark) > 0;
}

void SurveyFolder::require_room(const Survey& survey, bool overwrite) {
  const std::string name = path().string();
  if (exists(path()) && !is_directory(path())) {
    throw InputError(fmt::format("{} is a file, but a survey needs a folder", name));
  }
  const std::optional<Survey> earlier = stored();
  if (!earlier) {
    std::vector<Path> files = member_folders();
    if (top_.has_own_scenario()) files.push_back(top_.scenario());
    files.insert(files.end(), {plan(), table()});
    for (const Path& file : files) {
      if (!exists(symlink_status(file))) continue;
      throw InputError(fmt::format(
          "{} is in the way, and no survey wrote it; move it, or choose another folder with -o",
          file.string()));
    }
    return;
  }
  top_.lock();
  if (overwrite) {
    for (const Path& each : member_folders()) RunFolder(each).require_free(/*overwrite=*/true);
    return;
  }
  const std::vector<std::string> keys = other_differences(survey.base, earlier->base);
  if (keys.empty() && survey.grid.continues(earlier->grid)) return;
  const Grid& grid = earlier->grid;
  const std::string members = grid.together() > 0
                                  ? fmt::format("{} other members", grid.size())
                                  : fmt::format("--vary {}", fmt::join(grid.lists(), " --vary "));
  throw InputError(fmt::format(
      "{} holds a survey with {}. Only run.end and run.max_energy_error can change, and the first "
      "--vary or --draws can grow; replace it with --overwrite, or choose another folder with -o",
      name, keys.empty() ? members : "another " + keys.front()));
}

void SurveyFolder::open(const Survey& survey, bool overwrite) {
  top_.lock();
  require_room(survey, overwrite);  // Another process may have come and gone meanwhile.
  std::string text = fmt::format("{}\n", plan_mark);
  for (const std::string& list : survey.grid.lists())
    text += fmt::format("{}{}\n", axis_mark, list);
  if (survey.grid.together() > 0) {
    text += fmt::format("{}{}\n", together_mark, survey.grid.together());
  }
  if (!overwrite && (has_new_limits() || has_other_limits(survey))) {
    text += fmt::format("{}\n", new_limits_mark);
  }
  Checksums known = overwrite ? Checksums{} : checksums();
  std::vector<std::size_t> members(survey.grid.size());
  std::iota(members.begin(), members.end(), 0);
  check_inputs(survey, members, known);
  for (const auto& [name, checksum] : known) {
    text += fmt::format("{}{}: {}\n", input_mark, checksum, name);
  }
  publish(plan(), [&](const Path& temporary) {
    Descriptor(temporary, O_WRONLY | O_CREAT | O_TRUNC).write(text + survey.base.text());
    if (overwrite) remove_members();  // Only now that there is a plan to take their place.
  });
}

void SurveyFolder::remove_members() const {
  for (const Path& each : member_folders()) RunFolder(each).lock();
  for (const Path& each : member_folders()) {
    RunFolder run(each);
    run.lock();
    remove(each / outcome_name);
    run.clear();
    remove(each / ".lock");
    if (is_empty(each)) remove(each);
  }
}

Outcome SurveyFolder::outcome(const Survey& survey, std::size_t index) const {
  using Status = Outcome::Status;
  const std::vector<std::string> lines = lines_of_file(member(index) / outcome_name);
  const auto* name =
      lines.size() >= 5 ? std::ranges::find(status_names, lines[0]) : status_names.end();
  if (name == status_names.end()) {
    return {RunFolder(member(index)).has_own_scenario() ? Status::unfinished : Status::pending};
  }
  Outcome found{static_cast<Status>(name - status_names.begin()), std::atof(lines[1].c_str()),
                std::atof(lines[2].c_str()), lines[4]};
  if (lines.size() > 5) found.dissolution_time = std::atof(lines[5].c_str());
  if (lines[3] == fmt::to_string(fmt::join(limits_of(survey.base), " "))) return found;
  return {Status::unfinished, found.time, found.largest_energy_error};
}

void SurveyFolder::record(const Survey& survey, std::size_t index, const Outcome& outcome) const {
  create_directories(member(index));
  publish_text(member(index) / outcome_name,
               fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n", name_of(outcome.status), outcome.time,
                           outcome.largest_energy_error, fmt::join(limits_of(survey.base), " "),
                           on_one_line(outcome.message), outcome.dissolution_time));
}

void SurveyFolder::write_table(const Survey& survey) const {
  std::string text = "member,folder";
  for (const Grid::Axis& axis : survey.grid.axes()) text += ',' + text_cell(axis.key);
  text += ",status,time,largest_energy_error,message,dissolution_time\n";
  for (std::size_t index = 0; index < survey.grid.size(); ++index) {
    text += fmt::format("{},{}", index, member(index).filename().string());
    for (const std::string& value : survey.grid.values_of(index)) text += ',' + value_cell(value);
    const Outcome row = outcome(survey, index);
    text += fmt::format(",{},{},{},{},{}\n", name_of(row.status), number_cell(row.time),
                        number_cell(row.largest_energy_error), text_cell(row.message),
                        number_cell(row.dissolution_time));
  }
  publish_text(table(), text);
}

}  // namespace kickdrift
