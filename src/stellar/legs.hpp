#pragma once

#include <string>

#include "core/leg.hpp"
#include "stellar/model.hpp"

namespace kickdrift::stellar {

/// A pair's leg never ends in the midst of mass transfer, which COSMIC cannot take up again. The
/// stars of a pair must be off their tracks. Throws AccuracyError if COSMIC fails in all attempts.
Leg work_out(const Model& model, const Origin& origin);

/// That of a star on the user's tracks.
Leg follow_track(const Model& model, const Origin& origin);

/// For a message, with all the digits.
std::string describe(const Origin& origin);

}  // namespace kickdrift::stellar
