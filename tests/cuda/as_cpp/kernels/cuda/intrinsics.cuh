#pragma once

// Hides the real file of this name from clang-tidy.
namespace kickdrift::gpu {

float estimate_inverse_root(float x);
double estimate_inverse_root(double x);
void* shared_memory();

}  // namespace kickdrift::gpu
