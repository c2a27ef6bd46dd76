#include "import/public/matio_module.h"

FOVEA_MODULE(fovea::Matio, fovea::Matio)
