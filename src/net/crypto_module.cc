#include "net/crypto_module.h"

FOVEA_MODULE(fovea::Crypto, fovea::Crypto)
