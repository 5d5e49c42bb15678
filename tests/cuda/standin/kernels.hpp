#pragma once

#include "ptx/grid.hpp"

// The kernels that the program's object files have registered.
namespace standin {

/// Those of the modules' variables are among them.
ptx::Allocations& allocations();

/// `handle` is the address that the host knows it by. It is translated on first use.
ptx::Grid& kernel_at(const void* handle);

/// The same, noting that it has been launched.
ptx::Grid& launch_kernel(const void* handle);

}  // namespace standin
