#include "import/archive_module.h"

FOVEA_MODULE(fovea::LibArchive, fovea::LibArchive)
