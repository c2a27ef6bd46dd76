#include "train/checkpoint.h"

#include <cstddef>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string_view>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "graph/safetensors.h"

namespace fovea {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LogRow, step, stage, bits, nss)

namespace {

using nlohmann::json;

constexpr const char* kFormat = "fovea-checkpoint";
constexpr int kFormatVersion = 1;
constexpr std::string_view kBestPrefix = "best.";
constexpr const char* kCentreBias = "output.centre_bias";

void store(const Best& best, TensorFile& file) {
  const OutputStage& output = best.output;
  file.metadata["best"] = json{
      {"step", best.step},
      {"nss", best.nss},
      {"blur", output.blur},
      {"gain", output.gain},
      {"refine",
       output.refine}}.dump();
  for (const auto& [name, tensor] : best.weights) file.tensors[message(kBestPrefix, name)] = tensor;
  file.tensors[message(kBestPrefix, kCentreBias)] = to_tensor(output.centre_bias);
}

Checkpoint decode(TensorFile file) {
  if (file.metadata["format"] != kFormat || !file.metadata.contains(kChecksumKey)) {
    fail(ErrorCode::unsupported_format, "it is not a fovea checkpoint");
  }
  Checkpoint checkpoint;
  checkpoint.settings = file.metadata["settings"];
  checkpoint.data = file.metadata["data"];
  checkpoint.ended = file.metadata["ended"] == "true";
  json::parse(file.metadata["log"]).get_to(checkpoint.log);

  Best best;
  for (auto& [name, tensor] : file.tensors) {
    (name.starts_with(kBestPrefix) ? best.weights[name.substr(kBestPrefix.size())]
                                   : checkpoint.state[name]) = std::move(tensor);
  }
  if (!file.metadata.contains("best")) return checkpoint;
  const json about = json::parse(file.metadata["best"]);
  best.step = about.at("step");
  about.at("nss").get_to(best.nss);
  best.output = {.blur = about.at("blur"),
                 .gain = about.at("gain"),
                 .centre_bias = to_map(best.weights[kCentreBias]),
                 .refine = about.at("refine")};
  best.weights.erase(kCentreBias);
  checkpoint.best = std::move(best);
  return checkpoint;
}

// A spreadsheet would run a cell that starts like a formula.
std::string as_cell(const std::string& text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  return message(std::quoted((formula ? "'" : "") + text, '"', '"'));
}

}  // namespace

void write_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint) {
  TensorFile out{.metadata = {{"format", kFormat},
                              {kVersionKey, std::to_string(kFormatVersion)},
                              {"settings", checkpoint.settings},
                              {"data", checkpoint.data},
                              {"ended", checkpoint.ended ? "true" : "false"},
                              {"log", json(checkpoint.log).dump()}},
                 .tensors = checkpoint.state};
  if (checkpoint.best) store(*checkpoint.best, out);
  write_file(file, encode_safetensors(out, Storage::fp32), Durability::machine);
}

Checkpoint read_checkpoint(const std::filesystem::path& file) {
  constexpr const char* kRemedy = "Delete it to train from the start.";
  const std::string bytes = read_file(file);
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

std::string log_as_csv(const std::vector<LogRow>& log, const std::vector<std::string>& validation) {
  std::ostringstream csv;
  csv << "step,stage,train_bits";
  for (const std::string& name : validation) csv << ',' << as_cell("nss " + name);
  csv << '\n' << std::fixed << std::setprecision(4);
  for (const LogRow& row : log) {
    csv << row.step << ',' << as_cell(row.stage) << ',' << row.bits;
    for (std::size_t set = 0; set < validation.size(); ++set) {
      csv << ',';
      if (set < row.nss.size()) csv << row.nss[set];
    }
    csv << '\n';
  }
  return csv.str();
}

}  // namespace fovea
