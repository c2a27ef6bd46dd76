#pragma once

#include <cstddef>
#include <vips/vips8>

namespace fovea {

// Starts libvips, once, for a program that runs its own threads and reads each picture once.
void start_vips();

// Warnings are counted, not printed.
std::size_t vips_warnings_on_this_thread();

}  // namespace fovea
