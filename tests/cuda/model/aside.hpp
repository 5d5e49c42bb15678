#pragma once

#include "core/critical_path.hpp"

namespace kickdrift::model {

/// Keeps what the model itself does out of the host's time.
class Aside {
 public:
  Aside() = default;
  Aside(const Aside&) = delete;
  ~Aside() {
    if (path_ != nullptr) path_->leave_out(thread_seconds() - start_);
    CriticalPath::active = path_;
  }

 private:
  CriticalPath* path_ = std::exchange(CriticalPath::active, nullptr);
  double start_ = thread_seconds();
};

}  // namespace kickdrift::model
