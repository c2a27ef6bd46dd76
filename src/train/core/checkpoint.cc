#include "train/core/checkpoint.h"

#include <numeric>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "io/json.h"
#include "io/safetensors.h"
#include "model/stage_json.h"

namespace fovea {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LogRow, step, stage, loss, score, nss)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Normalisation, mean, deviation)

namespace {

using nlohmann::json;

constexpr const char* kFormat = "fovea-checkpoint";
constexpr int kFormatVersion = 2;
constexpr std::string_view kBestPrefix = "best.";

void store(const Best& best, TensorFile& file) {
  file.metadata["best"] =
      json{{"step", best.step}, {"nss", best.nss}, {"output", best.output}}.dump();
  Weights tensors = best.weights;
  store_biases(best.output, tensors);
  for (auto& [name, tensor] : tensors) file.tensors[message(kBestPrefix, name)] = std::move(tensor);
}

// In version 1, an output of 0 stood for mid-grey in deepnet. Now it stands for black.
void migrate_deepnet(Weights& state) {
  const auto bias = state.find("decoder.conv9.bias");
  const auto deconv = state.find("decoder.up.weight");
  if (bias == state.end() || deconv == state.end()) return;
  constexpr double kPixelsACell = 16;
  const std::vector<float>& taps = deconv->second.values;
  const double gain = std::accumulate(taps.begin(), taps.end(), 0.0) / kPixelsACell;
  for (float& value : bias->second.values)
    value += static_cast<float>(kMidGrey / kClippedScale / gain);
}

Checkpoint decode(TensorFile file) {
  if (file.metadata["format"] != kFormat || !file.metadata.contains(kChecksumKey)) {
    fail(ErrorCode::unsupported_format, "it is not a fovea checkpoint");
  }
  Checkpoint checkpoint;
  checkpoint.settings = file.metadata["settings"];
  checkpoint.data = file.metadata["data"];
  checkpoint.ended = file.metadata["ended"] == "true";
  parse_json(file.metadata["log"]).get_to(checkpoint.log);
  if (file.metadata.contains("digests"))
    parse_json(file.metadata["digests"]).get_to(checkpoint.digests);
  if (file.metadata.contains("normalisation"))
    checkpoint.normalisation = parse_json(file.metadata["normalisation"]).get<Normalisation>();

  Best best;
  for (auto& [name, tensor] : file.tensors) {
    if (name.starts_with(kBestPrefix)) {
      best.weights[name.substr(kBestPrefix.size())] = std::move(tensor);
    } else {
      checkpoint.state[name] = std::move(tensor);
    }
  }
  if (file.metadata[kVersionKey] == "1") migrate_deepnet(checkpoint.state);
  if (!file.metadata.contains("best")) return checkpoint;
  const json about = parse_json(file.metadata["best"]);
  best.step = about.at("step");
  about.at("nss").get_to(best.nss);
  about.at("output").get_to(best.output);
  take_biases(best.weights, best.output);
  checkpoint.best = std::move(best);
  return checkpoint;
}

}  // namespace

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  TensorFile out{.metadata = {{"format", kFormat},
                              {kVersionKey, std::to_string(kFormatVersion)},
                              {"settings", checkpoint.settings},
                              {"data", checkpoint.data},
                              {"digests", json(checkpoint.digests).dump()},
                              {"ended", checkpoint.ended ? "true" : "false"},
                              {"log", json(checkpoint.log).dump()}},
                 .tensors = checkpoint.state};
  if (checkpoint.normalisation)
    out.metadata["normalisation"] = json(*checkpoint.normalisation).dump();
  if (checkpoint.best) store(*checkpoint.best, out);
  return encode_safetensors(out, Storage::fp32);
}

Checkpoint decode_checkpoint(std::string_view bytes, const std::filesystem::path& file) {
  constexpr const char* kRemedy = "Delete it to train from the start.";
  try {
    return decode(decode_safetensors(bytes, kFormatVersion));
  } catch (const LaterVersion& error) {
    fail(error.code(), file, ": ", error.what(), ". Upgrade fovea to resume it.");
  } catch (const Error& error) {
    fail(error.code(), file, ": ", error.what(), ". ", kRemedy);
  } catch (const json::exception&) {
    fail(ErrorCode::corrupt, file, ": its metadata is incomplete. ", kRemedy);
  }
}

}  // namespace fovea
