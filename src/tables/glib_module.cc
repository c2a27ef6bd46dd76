#include "tables/glib_module.h"

FOVEA_MODULE(fovea::Glib, fovea::Glib)
