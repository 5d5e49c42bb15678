#include "survey/survey.hpp"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "kernels/launch_shape.hpp"
#include "run/leader.hpp"
#include "run/runs.hpp"

namespace kickdrift {
namespace {

using Status = Outcome::Status;

/// Hardware for one member, which shares its sums with no other process.
Hardware alone_on(Hardware hardware) {
  hardware.team = std::make_shared<Team>();
  return hardware;
}

/// Every member's status as the leader sees it, so that all the processes deal out the same list.
std::vector<Status> statuses_of(const Survey& survey, const SurveyFolder& folder,
                                const SurveyJob& job) {
  std::vector<double> codes(survey.grid.size());
  on_leader(*job.hardware.team, [&] {
    for (std::size_t k = 0; k < codes.size() && !job.overwrite; ++k) {
      codes[k] = static_cast<int>(folder.outcome(survey, k).status);
    }
  });
  job.hardware.team->sum(codes);
  std::vector<Status> statuses(codes.size());
  std::ranges::transform(codes, statuses.begin(),
                         [](double code) { return static_cast<Status>(static_cast<int>(code)); });
  return statuses;
}

/// This process's share of the members that have one of these statuses, in their order.
std::vector<std::size_t> share_of(std::span<const Status> statuses,
                                  std::initializer_list<Status> wanted, Share share) {
  std::vector<std::size_t> members;
  int dealt = 0;
  for (const Status status : wanted) {
    for (std::size_t k = 0; k < statuses.size(); ++k) {
      if (statuses[k] == status && dealt++ % share.count == share.index) members.push_back(k);
    }
  }
  return members;
}

/// Sets each member up as its run will, stars and all. Throws for the first that is refused, and
/// returns the most stars that any has.
std::size_t check_members(const Survey& survey, const SurveyFolder& folder,
                          std::span<const std::size_t> members, const SurveyJob& job) {
  std::atomic<std::size_t> first_refused = survey.grid.size();
  std::string fault;
  std::size_t most_stars = 0;
  std::mutex mutex;
  for_each_index(members.size(), /*grain=*/1, [&](std::size_t k) {
    const std::size_t member = members[k];
    if (member > first_refused || job.is_interrupted()) return;
    try {
      const Document scenario = survey.grid.scenario_of(member, survey.base);
      if (const RunFolder run(folder.member(member)); !job.overwrite && run.has_own_scenario()) {
        require_resumable(run, limits_of(scenario), alone_on(job.hardware));
      } else {
        const std::size_t stars = set_up(scenario, alone_on(job.hardware)).stars.size();
        const std::scoped_lock lock(mutex);
        most_stars = std::max(most_stars, stars);
      }
    } catch (const InputError& error) {
      const std::scoped_lock lock(mutex);
      if (member > first_refused) return;
      first_refused = member;
      fault = fmt::format("{}: {}", survey.grid.describe(member), error.what());
    }
  });

  // Each process needs an error of its own, since any may be the one that speaks.
  Team& team = *job.hardware.team;
  std::vector<double> refused(team.share().count);
  refused[team.share().index] = static_cast<double>(first_refused);
  team.sum(refused);
  const auto member = static_cast<std::size_t>(std::ranges::min(refused));
  if (member == survey.grid.size()) return most_stars;
  std::vector<double> letters(4096);
  if (member == first_refused)
    std::copy_n(fault.begin(), std::min(fault.size(), letters.size()), letters.begin());
  team.sum(letters);
  throw InputError(std::string(letters.begin(), std::ranges::find(letters, 0)));
}

/// A small cluster mostly waits for a GPU, and the more that wait, the more share a launch.
int members_at_once(const SurveyJob& job, std::size_t most_stars) {
  const LaunchShape shape = default_shape(static_cast<int>(most_stars), Precision::fp32);
  const bool shares_launches = job.hardware.processor == Processor::cuda &&
                               most_stars >= fewest_for_gpu &&
                               std::holds_alternative<OneSidedShape>(shape);
  return job.members_at_once.value_or((shares_launches ? 4 : 1) * job.threads);
}

/// Threads that each take the next member, run it and record its outcome, until none is left.
class Crew {
 public:
  struct News {
    SurveyStatus status;
    std::vector<std::string> warnings;
    bool is_busy = false;
  };

  Crew(const Survey& survey, const SurveyFolder& folder, const SurveyJob& job,
       std::vector<std::size_t> members, int at_once)
      : survey_(survey),
        folder_(folder),
        job_(job),
        members_(std::move(members)),
        has_new_limits_(folder.has_new_limits()),
        checksums_(folder.checksums()),
        working_(std::min<std::size_t>(at_once, members_.size())),
        shares_done_(working_) {
    for (auto& share : shares_done_) {
      threads_.emplace_back([this, &share](const std::stop_token& stop) { work(share, stop); });
    }
  }

  void stop() {
    for (std::jthread& thread : threads_) thread.request_stop();
  }

  bool has_lost_gpu() const { return has_lost_gpu_; }

  /// Waits for a tenth of a second, or until the last member ends.
  News wait_for_news() {
    std::unique_lock lock(mutex_);
    const bool was_busy = working_ > 0 || !std::exchange(has_told_of_end_, true);
    ended_.wait_for(lock, std::chrono::milliseconds(100),
                    [&] { return was_busy && working_ == 0; });
    News news{status_, std::exchange(warnings_, {}), working_ > 0};
    for (const std::atomic<double>& share : shares_done_) news.status.progress += share;
    return news;
  }

 private:
  /// Passes on what one member says.
  class Listener final : public Reporter {
   public:
    Listener(Crew& crew, std::size_t member, std::atomic<double>& share_done)
        : crew_(crew), member_(member), share_done_(share_done) {}

    void note(std::string_view /*text*/) override {}
    void warning(std::string_view text) override { crew_.warn(member_, text); }
    void begin(const Setup& setup, const std::filesystem::path& /*folder*/) override {
      steps_ = std::abs(setup.timeline.end - setup.timeline.start) / setup.timeline.dt;
    }
    void progress(const RunStatus& status) override {
      share_done_ = status.steps < steps_ ? status.steps / steps_ : 1;
    }

   private:
    Crew& crew_;
    std::size_t member_;
    std::atomic<double>& share_done_;
    double steps_ = 0;
  };

  /// What many members say alike is passed on once.
  void warn(std::size_t member, std::string_view text) {
    const std::scoped_lock lock(mutex_);
    if (said_.emplace(text).second) warnings_.push_back(fmt::format("member {}: {}", member, text));
  }

  void work(std::atomic<double>& share_done, const std::stop_token& stop) {
    const std::function<bool()> must_stop = [&] {
      return stop.stop_requested() || has_lost_gpu_ || job_.is_interrupted() ||
             job_.is_out_of_time();
    };
    tbb::task_arena arena(std::max(job_.threads / static_cast<int>(shares_done_.size()), 1));
    for (std::size_t k = next_++; k < members_.size(); k = next_++) {
      Listener listener(*this, members_[k], share_done);
      const Job job{alone_on(job_.hardware), job_.checkpoint_every, must_stop, listener};
      arena.execute([&] { settle(members_[k], job, share_done); });
      if (must_stop()) break;
    }
    const std::scoped_lock lock(mutex_);
    if (--working_ == 0) ended_.notify_one();
  }

  Outcome evolve_member(std::size_t member, const Job& job) const {
    const Document scenario = survey_.grid.scenario_of(member, survey_.base);
    Checksums known = checksums_;
    check_inputs(survey_, {&member, 1}, known);
    RunFolder run(folder_.member(member));
    const RunStatus end =
        run.has_own_scenario()
            ? resume_run(run, has_new_limits_ ? limits_of(scenario) : std::vector<std::string>{},
                         job)
            : start_run(scenario, run, /*overwrite=*/false, job);
    const Status ended = end.dissolved_at ? Status::dissolved : Status::finished;
    return {end.finished ? ended : Status::unfinished, end.time, end.largest_energy_error, "",
            end.dissolution_time.value_or(NAN)};
  }

  void settle(std::size_t member, const Job& job, std::atomic<double>& share_done) {
    Outcome outcome;
    bool is_inaccurate = false;
    bool may_have_lost_gpu = false;
    const auto attempt = [&](const auto& action) {
      try {
        action();
      } catch (const std::exception& error) {
        if (outcome.status == Status::failed) return;  // The first cause is the one to tell.
        outcome = {Status::failed, NAN, NAN, error.what()};
        may_have_lost_gpu = dynamic_cast<const MachineError*>(&error) != nullptr;
        is_inaccurate = dynamic_cast<const AccuracyError*>(&error) != nullptr;
      }
    };
    attempt([&] { outcome = evolve_member(member, job); });
    // Only the first member to meet a fault is blamed for it. The others stay as they were.
    if (may_have_lost_gpu && is_lost(job.hardware) && has_lost_gpu_.exchange(true)) return;
    attempt([&] { folder_.record(survey_, member, outcome); });
    if (outcome.status == Status::unfinished) return;

    const std::scoped_lock lock(mutex_);
    share_done = 0;
    ++status_.progress;
    ++(outcome.is_complete() ? status_.complete : status_.failed);
    if (is_inaccurate) ++status_.inaccurate;
    if (outcome.is_complete()) return;
    warnings_.push_back(
        fmt::format("{} failed: {}", survey_.grid.describe(member), outcome.message));
  }

  const Survey& survey_;
  const SurveyFolder& folder_;
  const SurveyJob& job_;
  const std::vector<std::size_t> members_;
  const bool has_new_limits_;
  const Checksums checksums_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> has_lost_gpu_ = false;

  std::mutex mutex_;
  std::condition_variable ended_;
  std::size_t working_;
  bool has_told_of_end_ = false;
  SurveyStatus status_;
  std::vector<std::string> warnings_;
  std::set<std::string> said_;

  std::vector<std::atomic<double>> shares_done_;  ///< Of each thread's present member.
  std::vector<std::jthread> threads_;             ///< Last, so that they end before the rest.
};

}  // namespace

SurveyStatus run_survey(const Survey& survey, SurveyFolder& folder, const SurveyJob& job) {
  Team& team = *job.hardware.team;
  on_leader(team, [&] { folder.require_room(survey, job.overwrite); });
  const std::vector<Status> statuses = statuses_of(survey, folder, job);
  const auto earlier = static_cast<std::size_t>(
      std::ranges::count_if(statuses, [](Status each) { return Outcome{each}.is_complete(); }));
  const bool has_other_limits = anyone(team, is_leader(team) && folder.has_other_limits(survey));
  const std::size_t most_stars = check_members(
      survey, folder,
      has_other_limits ? share_of(statuses, {Status::unfinished, Status::pending}, team.share())
                       : share_of(statuses, {Status::pending}, team.share()),
      job);
  if (anyone(team, job.is_interrupted())) return {static_cast<double>(earlier), earlier};
  on_leader(team, [&] {
    folder.open(survey, job.overwrite);
    folder.write_table(survey);
  });

  const int at_once = members_at_once(job, most_stars);
  job.begin(at_once);
  // A failure may have been the machine's, so those members are tried again after the others.
  Crew crew(survey, folder, job,
            share_of(statuses, {Status::unfinished, Status::pending, Status::failed}, team.share()),
            at_once);
  Stopwatch since_table;
  for (double table_every = 2;;) {
    const auto [own, warnings, is_busy] = crew.wait_for_news();
    for (const std::string& warning : warnings) job.warning(warning);
    const bool wants_table = is_leader(team) && since_table.seconds() > table_every;
    std::array<double, 8> sums{own.progress,
                               static_cast<double>(own.complete),
                               static_cast<double>(own.failed),
                               static_cast<double>(own.inaccurate),
                               is_busy ? 1.0 : 0.0,
                               job.is_interrupted() ? 1.0 : 0.0,
                               wants_table ? 1.0 : 0.0,
                               crew.has_lost_gpu() ? 1.0 : 0.0};
    team.sum(sums);
    const auto [progress, complete, failed, inaccurate, busy, interrupted, table_is_due, lost] =
        sums;
    const SurveyStatus status{earlier + progress, earlier + static_cast<std::size_t>(complete),
                              static_cast<std::size_t>(failed),
                              static_cast<std::size_t>(inaccurate), lost > 0};
    job.progress(status);
    if (interrupted > 0) crew.stop();
    if (busy > 0 && table_is_due == 0) continue;
    const Stopwatch writing;
    on_leader(team, [&] { folder.write_table(survey); });
    if (busy == 0) return status;
    table_every = std::max(2.0, 100 * writing.seconds());
    since_table = {};
  }
}

}  // namespace kickdrift
