#include "classical/methods.h"

namespace fovea::classical {
namespace {

template <Method (*Make)()>
Method fixed(const Weights& /*learned*/, const Backend& /*backend*/) {
  return Make();
}

template <Method (*Make)(const Weights&)>
Method fitted(const Weights& learned, const Backend& /*backend*/) {
  return Make(learned);
}

constexpr auto kMethods = std::to_array<MethodEntry>({
    {"itti", "Itti, Koch & Niebur 1998.", fixed<itti>},
    {"gbvs", "Harel, Koch & Perona 2006.", fixed<gbvs>},
    {"aim", "Bruce & Tsotsos 2006.", aim, true},
    {"judd", "Judd et al. 2009, without detectors.", fitted<judd>, true},
    {"spectral-residual", "Hou & Zhang 2007, as in OpenCV.", fixed<spectral_residual>},
    {"centre", "Ignores the picture.", fitted<centre>, true},
});

}  // namespace

std::span<const MethodEntry> methods() { return kMethods; }

const MethodEntry* find_method(std::string_view name) {
  for (const MethodEntry& method : kMethods) {
    if (method.name == name) return &method;
  }
  return nullptr;
}

}  // namespace fovea::classical
