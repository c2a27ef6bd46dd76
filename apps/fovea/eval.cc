#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>

#include "common/command.h"
#include "common/progress.h"
#include "fovea/error.h"
#include "fovea/files.h"
#include "fovea/json.h"
#include "fovea/report.h"

namespace fovea::cli {
namespace {

namespace fs = std::filesystem;

struct Source {
  std::string name;
  std::optional<Stored> kind;  // Nothing for a model.
};

struct EvalFlags {
  std::string data;
  std::vector<Source> sources;
  std::string protocol = "tuebingen";
  std::vector<std::string> metrics;
  std::string baseline = "uniform";
  std::string log_baseline;
  std::string ground_truth;
  std::string format = "text";
  std::string csv;
  std::string report;
  bool skip_seen = false;
  RunFlags run;
};

void check_result(const fs::path& file, std::string_view extension, const Dataset& data) {
  if (file.empty()) return;
  std::error_code missing;
  if (fs::equivalent(file, data.folder / "fixations.csv", missing)) {
    refuse_call(file.string() + ": is the data set's own table. Choose another name.");
  }
  check_output(file, extension);
}

std::variant<Baseline, Candidate> load_baseline(const EvalFlags& flags, const Dataset& data) {
  if (!flags.log_baseline.empty()) {
    return Candidate::stored(flags.log_baseline, Stored::log_densities, data);
  }
  if (flags.baseline == "uniform") return Baseline::uniform;
  if (flags.baseline == "centre") return Baseline::centre;
  return Candidate::stored(flags.baseline, Stored::densities, data);
}

int eval(const EvalFlags& flags) {
  if (flags.sources.empty()) {
    refuse_call("there is nothing to score. Give --model, --maps, --densities or --log-densities.");
  }
  const TableFormat format = parse_table_format(flags.format);
  EvaluateOptions options{.protocol = parse_protocol(flags.protocol),
                          .roc_curves = !flags.report.empty(),
                          .threads = flags.run.threads,
                          .skip_seen = flags.skip_seen};
  for (const std::string& name : flags.metrics) options.metrics.push_back(parse_metric(name));
  const Dataset data =
      open_dataset(flags.data, flags.ground_truth.empty()
                                   ? std::nullopt
                                   : std::optional(parse_ground_truth(flags.ground_truth)));
  options.ig_baseline = load_baseline(flags, data);
  std::vector<Candidate> candidates;
  candidates.reserve(flags.sources.size());
  for (const auto& [name, kind] : flags.sources) {
    candidates.push_back(kind ? Candidate::stored(name, *kind, data)
                              : Candidate::model(name, flags.run.load(name)));
  }
  check_result(flags.csv, ".csv", data);
  check_result(flags.report, ".html", data);

  keep_freed_memory();
  Progress progress;
  options.on_progress = [&](std::size_t done, std::size_t total) { progress.show(done, total); };
  const Evaluation evaluation = evaluate(candidates, data, options);
  progress.hide();
  for (const std::string& note : evaluation.notes) complain(note);
  for (const std::string& warning : seen_warnings(evaluation)) complain(warning);
  const auto has_seen_some = [](const Result& result) {
    return result.seen && !result.seen->images.empty();
  };
  if (std::ranges::any_of(evaluation.results, has_seen_some))
    complain("Training pictures flatter a model. Add --skip-seen to leave them out.");
  if (flags.run.json) {
    std::cout << json_line(evaluation, data) << '\n';
  } else {
    std::cout << score_table(evaluation, format);
  }
  if (!flags.csv.empty()) write_file(flags.csv, scores_csv(evaluation));
  if (!flags.report.empty()) write_file(flags.report, html_report(evaluation, candidates, data));
  return kAllDone;
}

}  // namespace

Action declare_eval(CLI::App& command) {
  const auto flags = std::make_shared<EvalFlags>();
  command.add_option("--data", flags->data, "A data set's folder")->required();
  // Each is taken as it is parsed, so that the rows follow the command line.
  const auto add_source = [&](const char* name, std::optional<Stored> kind, const char* purpose) {
    const auto add = [sources = &flags->sources, kind](const std::string& value) {
      sources->push_back({value, kind});
    };
    command.add_option_function<std::string>(name, add, purpose)->trigger_on_parse();
  };
  add_source("--model", {}, "A model's name or file. Repeat or mix these four to compare");
  add_source("--maps", Stored::maps, "A folder of saliency maps, scored as they are");
  add_source("--densities", Stored::densities, "A folder of densities, scored as a model's are");
  add_source("--log-densities", Stored::log_densities, "A folder of their natural logarithms");
  command.add_option("--protocol", flags->protocol, "tuebingen or mit [tuebingen]");
  command
      .add_option("--metrics", flags->metrics,
                  "Any of auc, auc_judd, auc_borji, sauc, nss, ig, cc, sim, kl, emd, accuracy, "
                  "mean_iou, weighted_iou and salient_iou [all that apply]")
      ->delimiter(',');
  CLI::Option* baseline = command.add_option(
      "--ig-baseline", flags->baseline, "uniform, centre, or a density's file or folder [uniform]");
  command.add_option("--ig-log-baseline", flags->log_baseline, "A log density's file or folder")
      ->excludes(baseline);
  command.add_option("--ground-truth", flags->ground_truth,
                     "fixations or maps, for a set that has both [fixations]");
  command.add_flag("--skip-seen", flags->skip_seen,
                   "Leave out the pictures that any of the models was trained on");
  command.add_option("--csv", flags->csv, "Write each picture's scores to this file");
  command.add_option("--report", flags->report, "Write a report to this HTML file");
  flags->run.declare(command);
  command.add_option("--format", flags->format, "Of the table: text, markdown or latex [text]")
      ->excludes("--json");
  command.footer(
      "Example:\n  fovea eval --data osie/val --model default --maps mine --report r.html");
  return [flags] { return eval(*flags); };
}

}  // namespace fovea::cli
