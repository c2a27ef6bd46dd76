// Keeps libvips' thread pool usable across fork().
#pragma once

namespace fovea {

// Lets the child of a fork() go on using libvips. Call it once, after libvips has started.
void make_vips_fork_safe();

}  // namespace fovea
