// The published networks, each in a file of its name.
#pragma once

#include "networks/network.h"

namespace fovea {

Network vgg16_fusion(const NetworkOptions& options = {});
Network segnet();
Network dva();
Network shallownet();
Network deepnet();
Network mr_cnn();

}  // namespace fovea
