// Marks what the shared library exports. All else in it is hidden.
#pragma once

#define FOVEA_API [[gnu::visibility("default")]]
