#pragma once

#include <optional>

#include "core/notes/binaries.hpp"
#include "core/notes/decline.hpp"
#include "core/notes/drag.hpp"
#include "core/notes/ejections.hpp"

namespace kickdrift {

/// What the processes remember from one interval to the next, each in a record of its own. They
/// keep nothing themselves, so a rollback or a restart cannot leave them out of step with the
/// stars.
struct Notes : BinaryNotes, EjectionNotes {
  std::optional<Decline> decline;
  Drag drag;
};

}  // namespace kickdrift
