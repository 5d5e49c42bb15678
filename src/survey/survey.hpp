#pragma once

#include <functional>
#include <string_view>

#include "kernels/backends.hpp"
#include "survey/survey_folder.hpp"

namespace kickdrift {

/// How far a survey has come, in members, over all its processes.
struct SurveyStatus {
  double progress = 0;  ///< With a part of one for each that is under way.
  std::size_t complete = 0;
  std::size_t failed = 0;
  std::size_t inaccurate = 0;  ///< Of those that have failed.
  bool has_lost_gpu = false;   ///< To a fault, which has ended the work of its process.
};

/// Where and how a survey is carried out. None of it changes a member's bits.
struct SurveyJob {
  Hardware hardware;  ///< Its team shares out the members, and each member has one process.
  int threads = 1;
  /// In each process. By default one for each thread, or more if they share a GPU's launches.
  std::optional<int> members_at_once;
  double checkpoint_every = 0;
  bool overwrite = false;

  // Any thread may ask these. Out of time, a survey still gets somewhere before it stops.
  std::function<bool()> is_interrupted;
  std::function<bool()> is_out_of_time;

  // These are called only by the thread that runs the survey.
  std::function<void(int members_at_once)> begin;
  std::function<void(std::string_view)> warning;
  std::function<void(const SurveyStatus&)> progress;
};

/// Starts the survey in `folder`, or goes on with it. It checks the scenario of every member that
/// has not started before it changes a file. A member that fails is recorded, and ends no other.
SurveyStatus run_survey(const Survey& survey, SurveyFolder& folder, const SurveyJob& job);

}  // namespace kickdrift
