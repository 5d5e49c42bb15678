#pragma once

#include <thrust/device_vector.h>  // The copy beside this one has the policy too.
