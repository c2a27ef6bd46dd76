#include "net/curl_module.h"

FOVEA_MODULE(fovea::Curl, fovea::Curl)
