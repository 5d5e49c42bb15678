#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/hand_over.hpp"
#include "cli/tasks.hpp"
#include "core/limits.hpp"
#include "core/version.hpp"
#include "kickdrift/error.hpp"
#include "run/leader.hpp"

namespace kickdrift::cli {
namespace {

constexpr const char* footer =
    "Exit codes: 0 done, 1 failure of the machine or of I/O, 2 bad input or usage,\n"
    "3 stopped for accuracy, 75 stopped early and resumable.\n"
    "A first run: kickdrift run plummer";

using Command = void (*)(const Options&, const Machine&);

/// Declares the commands and their flags, which fill `options` and `chosen`.
class Parser {
 public:
  Parser() {
    app.set_version_flag("--version", std::string("kickdrift ") + version);
    app.require_subcommand(0, 1)->footer(footer);
    declare_run();
    declare_resume();
    declare_survey();
    declare_init();
    declare_info();
    declare_convert();
    for (const auto& [name, summary] : package_commands) app.add_subcommand(name, summary);
    add("scenarios", "List the built-in scenarios, or print one to start from", scenarios_command)
        .add_option("NAME", options.input, "The one to print");
    declare_bench();
    where(add("check", "Test this installation on this hardware", check_command));
    add("completion", "Print the script that completes these commands in a shell",
        completion_command)
        .add_option("SHELL", options.input, "bash, zsh or fish")
        ->required()
        ->transform(CLI::IsMember({"bash", "zsh", "fish"}, CLI::ignore_case).description(""));
  }

  Vocabulary vocabulary() const {
    Vocabulary commands;
    for (const CLI::App* command : app.get_subcommands({})) {
      std::vector<std::string>& flags = commands[command->get_name()];
      for (const CLI::Option* option : command->get_options()) {
        for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
      }
    }
    return commands;
  }

  bool writes_runs() const {
    return chosen == run_command || chosen == resume_command || chosen == survey_command;
  }

  CLI::App app{"Direct-summation N-body simulations of star clusters.", "kickdrift"};
  Options options;
  Command chosen = nullptr;

 private:
  CLI::App& add(const std::string& name, const std::string& summary, Command command) {
    return *app.add_subcommand(name, summary)->callback([this, command] { chosen = command; });
  }

  void declare_run() {
    CLI::App& command = add("run", "Evolve a scenario", run_command);
    scenario(command);
    output(command, "DIR", "The run's folder; runs/NAME by default");
    command.add_flag("--overwrite", options.overwrite, "Replace a run that is in the folder");
    pacing(command);
  }

  void declare_resume() {
    CLI::App& command =
        add("resume", "Continue a run, extend it, or branch from it", resume_command);
    command.add_option("DIR", options.input, "The run's folder, or with -o a snapshot")->required();
    settings(command);
    CLI::Option* from =
        command
            .add_option("--from", options.from, "Branch from this snapshot: its number or its file")
            ->type_name("SNAPSHOT");
    from->needs(output(command, "NEW", "The branch's folder"));
    pacing(command);
  }

  void declare_survey() {
    CLI::App& command = add("survey", "Evolve a grid of scenarios, many at once", survey_command);
    scenario(command);
    command
        .add_option("--vary", options.varied,
                    "A key and its values, as in cluster.seed=1..100 or cluster.w0=3,6")
        ->type_name("KEY=VALUES")
        ->allow_extra_args(false);
    CLI::Option* prior =
        command
            .add_option("--prior", options.priors,
                        "A key to draw, as in 'cluster.n=loguniform(500, 5000)', or with "
                        "uniform(LOW, HIGH) or normal(MEAN, SIGMA)")
            ->type_name("KEY=LAW")
            ->allow_extra_args(false);
    prior->needs(
        command.add_option("--draws", options.draws, "How many to draw from the priors")
            ->check(
                CLI::Range(std::int64_t{1}, std::int64_t{limits::survey_members}).description(""))
            ->type_name("N")
            ->needs(prior));
    command
        .add_flag("--together", options.together,
                  "Take the first value of each --vary, then the second, and not every combination")
        ->excludes(prior);
    output(command, "DIR", "The survey's folder; runs/NAME-survey by default");
    command.add_flag("--overwrite", options.overwrite, "Start anew, and do not go on");
    command
        .add_option(
            "--jobs", options.jobs,
            "Members at once; by default one for each thread, or four of small ones on a GPU")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    pacing(command);
  }

  void declare_init() {
    CLI::App& command = add("init", "Write a scenario's initial conditions", init_command);
    scenario(command);
    output(command, "FILE", "Ends in .hdf5, .csv or .10")->required();
    exporting(command);
  }

  void declare_info() {
    CLI::App& command = add("info", "Measure the stars of a file, or a run's newest", info_command);
    command.add_option("FILE", options.input, "A star file, or a run's folder")->required();
    units(command);
    command.add_flag("--json", options.json, "Print one JSON object");
    summing(command);
  }

  void declare_convert() {
    CLI::App& command = add("convert", "Write a star file in another format", convert_command);
    command.add_option("IN", options.input, "A star file, or a run's folder")->required();
    command.add_option("OUT,-o,--output", options.output, "Ends in .hdf5, .csv or .10")->required();
    units(command);
    exporting(command);
  }

  void declare_bench() {
    CLI::App& command = add("bench", "Time whole steps, beside a baseline", bench_command);
    const auto list = [&](const std::string& name, auto& values, const std::string& help) {
      return command.add_option(name, values, help)->delimiter(',');
    };
    list("--n", options.sizes, "Numbers of stars; by default from 1024 up, for about a minute")
        ->check(CLI::Range(std::int64_t{2}, std::int64_t{limits::stars}).description(""))
        ->type_name("N,...");
    list("--precision", options.precisions, "double, mixed or single")->type_name("P,...");
    list("--integrator", options.integrators, "By default leapfrog and nested")->type_name("I,...");
    command.add_flag("--shapes", options.shapes, "On a GPU, time other launch shapes too");
    command.add_flag("--json", options.json, "Print one JSON object, which kickdrift plot draws");
    where(command);
  }

  void scenario(CLI::App& command) {
    command.add_option("SCENARIO", options.input, "A TOML file, or the name of a built-in one")
        ->required();
    settings(command);
  }

  void settings(CLI::App& command) {
    command.add_option("--set", options.settings, "Change a key of the scenario, as in run.end=10")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  }

  CLI::Option* output(CLI::App& command, const std::string& type, const std::string& help) {
    const auto not_empty = [](const std::string& path) {
      return path.empty() ? "it is empty" : "";
    };
    return command.add_option("-o,--output", options.output, help)
        ->type_name(type)
        ->check(not_empty);
  }

  void units(CLI::App& command) {
    command
        .add_option("--units", options.units,
                    "Of another program's file: nbody, or as in Msun,pc,km/s")
        ->type_name("UNITS");
    command
        .add_option("--columns", options.columns,
                    "Of a table, in their order, as in id,_,x,y,z,vx,vy,vz,m")
        ->type_name("NAMES");
  }

  void exporting(CLI::App& command) {
    command.add_flag("--overwrite", options.overwrite, "Replace the file if it exists");
    command.add_flag("--galactocentric", options.galactocentric,
                     "In a table, add the frame's origin to every star");
    summing(command);
  }

  void summing(CLI::App& command) {
    command.add_flag("--exact", options.exact, "Sum W over all pairs, even above 100,000 stars");
    where(command);
  }

  void pacing(CLI::App& command) {
    command
        .add_option("--wall-limit", options.wall_limit,
                    "Stop with a checkpoint after this long, as in 23h")
        ->type_name("TIME");
    command.add_option("--checkpoint-every", options.checkpoint_every, "5min by default")
        ->type_name("TIME");
    command.add_flag("--independent", options.independent,
                     "Under srun or mpirun without MPI: each task has work of its own");
    where(command);
  }

  void where(CLI::App& command) {
    command
        .add_option("--backend", options.backend,
                    "auto takes a usable GPU, unless the CPU is faster")
        ->transform(CLI::IsMember({"auto", "cuda", "cpu"}, CLI::ignore_case).description(""))
        ->type_name("auto|cuda|cpu");
    command.add_option("--device", options.device, "The GPU's number, from 0")
        ->check(CLI::Range(0, 1023).description(""))
        ->type_name("K");
    command.add_option("--threads", options.threads, "By default, one for each core")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    command.add_flag("-q,--quiet", options.quiet, "Leave out progress and notes, but not warnings");
  }
};

}  // namespace

void dispatch(int argc, char** argv, const launch::Place& place) {
  if (!is_leader(*place.team)) silence();
  const std::vector<std::string> words(argv, argv + argc);
  const std::string first = argc > 1 ? words[1] : "";
  if (is_package_command(first)) {
    if (place.team->share().count == 1) hand_over(words);
    throw InputError("kickdrift " + first + " is one process; start it without MPI");
  }
  Parser parser;
  if (first == "--complete") return complete(words, parser.vocabulary());
  try {
    parser.app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    parser.app.exit(request, text);
    return print_result(text.str());
  } catch (const CLI::ParseError& error) {
    const auto commands = parser.app.get_subcommands();
    throw InputError(std::string(error.what()) + "; see kickdrift " +
                     (commands.empty() ? "" : commands.front()->get_name() + ' ') + "--help");
  }
  if (parser.chosen == nullptr) {
    throw InputError(
        "a command is needed, such as run, resume, info or plot; see kickdrift --help");
  }

  Options& options = parser.options;
  if (parser.chosen == scenarios_command || parser.chosen == completion_command)
    return parser.chosen(options, {});
  if (parser.writes_runs() && !options.independent) refuse_unjoined_tasks(*place.team);
  const Machine machine = choose_machine(options, place);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, machine.threads);
  tbb::task_arena(machine.threads).execute([&] { parser.chosen(options, machine); });
}

}  // namespace kickdrift::cli
