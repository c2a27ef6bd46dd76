#include "networks/architectures.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "networks/published.h"
#include "networks/pyramid.h"
#include "networks/readout.h"

namespace fovea {
namespace {

template <Network (*Build)()>
Network without_options(const NetworkOptions& /*options*/) {
  return Build();
}

template <Features (*Backbone)(Graph&)>
Network pyramid_on(const NetworkOptions& options) {
  return pyramid_network(Backbone, options);
}

constexpr auto kArchitectures = std::to_array<Architecture>({
    {"mobilenetv3_large_100", pyramid_on<mobilenet_v3_large>},
    {"mobilenetv3_large_100_cut", pyramid_on<mobilenet_v3_large_cut>},
    {"mobilenetv4_conv_small", pyramid_on<mobilenet_v4_conv_small>},
    {"resnet18", pyramid_on<resnet18>},
    {"resnet50", pyramid_on<resnet50>},
    {"dinov2_small", readout_network},
    {"vgg16-fusion", vgg16_fusion, "Ghariba et al. 2019, as their paper describes it."},
    {"segnet", without_options<segnet>, "Ghariba et al. 2019, as their code builds it."},
    {"dva", without_options<dva>, "Wang & Shen 2018."},
    {"shallownet", without_options<shallownet>, "Pan et al. 2016, their shallow network."},
    {"deepnet", without_options<deepnet>, "Pan et al. 2016, their deep network."},
    {"mr-cnn", without_options<mr_cnn>, "Liu et al. 2015."},
});

std::vector<std::string> list_names(bool published) {
  std::vector<std::string> names;
  for (const Architecture& architecture : kArchitectures) {
    if (architecture.is_published() == published) names.emplace_back(architecture.name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

std::span<const Architecture> architectures() { return kArchitectures; }

const Architecture& find_architecture(std::string_view name) {
  for (const Architecture& architecture : kArchitectures) {
    if (architecture.name == name) return architecture;
  }
  fail(ErrorCode::invalid_argument, "there is no architecture \"", name, '"');
}

std::vector<std::string> published_network_names() { return list_names(true); }
std::vector<std::string> backbone_names() { return list_names(false); }

}  // namespace fovea
