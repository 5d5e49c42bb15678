// Each shell's script only asks the program, so it never goes out of date.
#include "cli/completion.hpp"

#include <filesystem>
#include <set>

#include "cli/commands.hpp"
#include "cli/hand_over.hpp"
#include "scenario/built_in.hpp"
#include "scenario/key_path.hpp"

namespace kickdrift::cli {
namespace {

constexpr const char* bash_script = R"bash(_kickdrift() {
  local found
  found=$(kickdrift --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  mapfile -t found <<<"$found"
  COMPREPLY=()
  local each
  for each in "${found[@]}"; do
    if [[ -n $each && $each == "$2"* ]]; then COMPREPLY+=("$each"); fi
  done
  if [[ ${COMPREPLY[0]-} == *[=/] ]]; then compopt -o nospace; fi
}
complete -o default -F _kickdrift kickdrift
)bash";

constexpr const char* zsh_script = R"zsh(_kickdrift() {
  local -a found=(${(f)"$(kickdrift --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -S '' -- ${(M)found:#*[=/]} || compadd -- ${found:#*[=/]} || _files
}
compdef _kickdrift kickdrift
)zsh";

constexpr const char* fish_script = R"fish(function __kickdrift_words
  set -l word (commandline -ct)
  kickdrift --complete (commandline -opc)[2..] "$word" 2>/dev/null
end
complete -c kickdrift -a '(__kickdrift_words)'
)fish";

std::vector<std::string> scenario_names(bool with_files) {
  std::vector<std::string> names;
  for (const BuiltInScenario& each : built_in_scenarios()) names.emplace_back(each.name);
  if (!with_files) return names;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(".")) {
    if (file.extension() == ".toml" || is_directory(file))
      names.push_back(file.filename().string() + (is_directory(file) ? "/" : ""));
  }
  return names;
}

std::vector<std::string> candidates(const std::vector<std::string>& words,
                                    const Vocabulary& commands) {
  using Names = std::set<std::string>;
  std::vector<std::string> found;
  if (words.size() <= 3) {
    for (const auto& [name, flags] : commands) found.push_back(name);
    return found;
  }
  const std::string& command = words[2];
  const std::string& previous = words[words.size() - 2];
  if (!commands.contains(command)) return {};
  if (words.back().starts_with('-')) {
    if (is_package_command(command)) hand_over({words[0], command, "--complete"});
    return commands.at(command);
  }
  if (Names{"--set", "--vary", "--prior"}.contains(previous)) {
    for (const std::string& key : scenario_keys) found.push_back(key + '=');
    return found;
  }
  if (previous == "--backend") return {"auto", "cuda", "cpu"};
  if (previous == "completion") return {"bash", "zsh", "fish"};
  if (previous == "scenarios") return scenario_names(/*with_files=*/false);
  if (Names{"run", "survey", "fit", "init"}.contains(previous)) return scenario_names(true);
  return {};
}

}  // namespace

void complete(const std::vector<std::string>& words, const Vocabulary& commands) {
  for (const std::string& each : candidates(words, commands)) print_result(each + '\n');
}

void completion_command(const Options& options, const Machine& /*machine*/) {
  const std::map<std::string, const char*> scripts{
      {"bash", bash_script}, {"zsh", zsh_script}, {"fish", fish_script}};
  print_result(scripts.at(options.input));
}

}  // namespace kickdrift::cli
