#pragma once

#include <cstddef>
#include <functional>

namespace kickdrift {

/// Calls `work` with each index below `count`, from any thread, in batches of about `grain`.
/// Results stay independent of the threads as long as each call writes only its own elements.
void for_each_index(std::size_t count, std::size_t grain,
                    const std::function<void(std::size_t)>& work);

}  // namespace kickdrift
