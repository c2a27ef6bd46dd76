#pragma once

#include <vips/vips8>

namespace fovea {

// Starts libvips, once, for a program that runs its own threads and reads each picture once.
void start_vips();

}  // namespace fovea
