#include <iostream>
#include <memory>

#include "fovea/files.h"
#include "fovea/report.h"
#include "pictures.h"

namespace fovea::cli {
namespace {

struct RegionsFlags {
  std::vector<std::string> regions;
  std::string file;
  std::string viewport;
  std::string report;
  PictureFlags pictures;
};

int regions(const RegionsFlags& flags) {
  RegionOptions options;
  for (const std::string& text : flags.regions) options.regions.push_back(NamedBox::parse(text));
  if (!flags.file.empty())
    std::ranges::move(read_regions(flags.file), std::back_inserter(options.regions));
  if (!flags.viewport.empty()) options.viewport = parse_size(flags.viewport);
  const bool reports = !flags.report.empty();
  if (reports) check_output(flags.report, ".html");

  std::vector<BatchItem> drafts;
  const int status = flags.pictures.process(
      {.folder = {}, .outputs = {}, .questions = {.regions = options}, .figures = reports},
      [&](const BatchItem& item) {
        if (reports || !flags.pictures.run.json) drafts.push_back(item);
        return "";
      });
  if (!flags.pictures.run.json) std::cout << regions_table(drafts);
  if (reports && !drafts.empty()) write_file(flags.report, regions_report(drafts));
  return status;
}

}  // namespace

Action declare_regions(CLI::App& command) {
  const auto flags = std::make_shared<RegionsFlags>();
  command.add_option("--region", flags->regions, "NAME=X,Y,W,H. May be repeated [the hot spots]")
      ->allow_extra_args(false);
  command.add_option("--regions", flags->file,
                     "A CSV or JSON file of name, x, y, width, height and perhaps image");
  command.add_option("--viewport", flags->viewport,
                     "WxH: also give the attention in each screen of a long page");
  command.add_option("--report", flags->report, "Write a report to this HTML file");
  flags->pictures.declare(command);
  command.footer(
      "Example:\n  fovea regions a.png b.png --region logo=40,20,300,120 --report check.html");
  return [flags] { return regions(*flags); };
}

}  // namespace fovea::cli
