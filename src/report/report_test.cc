#include "fovea/report.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "fovea/json.h"
#include "report/plot.h"
#include "report/short_names.h"
#include "tables/table.h"

namespace fovea {
namespace {

using testing::HasSubstr;
using testing::Not;

Result make_result(const std::string& name, double nss) {
  return {.name = name,
          .images = {{"a", {{Metric::nss, nss - 1}}}, {"b", {{Metric::nss, nss + 1}}}},
          .mean = {{Metric::nss, nss}},
          .ci95 = {{Metric::nss, {nss - 1, nss + 1}}}};
}

Evaluation make_evaluation(const std::string& model, double nss = 2.5) {
  Evaluation evaluation;
  evaluation.data = "study";
  evaluation.metrics = {Metric::nss};
  evaluation.results = {make_result(model, nss)};
  evaluation.centre = make_result("centre", 1);
  return evaluation;
}

BatchItem make_draft(const std::string& path, std::vector<Region> regions) {
  return {{.size = {100, 100}, .focus = {}, .regions = std::move(regions)}, path};
}

TEST(ScoreTable, GivesEachMeanWithItsInterval) {
  const Evaluation evaluation = make_evaluation("mine");
  EXPECT_THAT(score_table(evaluation, TableFormat::markdown),
              HasSubstr("| mine | 2.500 [1.500, 3.500] |\n| centre | 1.000 [0.000, 2.000] |\n"));
  EXPECT_THAT(score_table(evaluation, TableFormat::text),
              HasSubstr("nss   2.500 [1.500, 3.500]   1.000 [0.000, 2.000]\n"));
  EXPECT_THAT(score_table(evaluation, TableFormat::latex), HasSubstr("mine & $2.500$"));
}

TEST(ScoreTable, ShowsNoNegativeZero) {
  EXPECT_THAT(score_table(make_evaluation("mine", -1e-9), TableFormat::markdown),
              HasSubstr("| mine | 0.000 "));
}

TEST(ScoreTable, KeepsANameAsText) {
  const Evaluation evaluation = make_evaluation("a|b_c\n%");
  EXPECT_THAT(score_table(evaluation, TableFormat::markdown), HasSubstr(R"(| a\|b\_c % |)"));
  EXPECT_THAT(score_table(evaluation, TableFormat::latex), HasSubstr(R"(a\textbar{}b\_c \% &)"));
}

TEST(ScoreTable, WarnsOfPicturesSeenInTraining) {
  Evaluation evaluation = make_evaluation("mine");
  EXPECT_THAT(seen_warnings(evaluation), testing::IsEmpty());
  evaluation.results[0].seen = Seen{{"a"}};
  EXPECT_THAT(score_table(evaluation, TableFormat::text),
              HasSubstr("mine was trained on 1 of the 2 scored pictures."));
}

TEST(ScoresCsv, ReadsBackWithAFormulaGuarded) {
  const std::string name = "=1+1, \"quoted\"";
  const TextFile file{"scores.csv", scores_csv(make_evaluation(name))};
  EXPECT_THAT(file.content, HasSubstr("\n\"'=1+1"));

  Table table = Table::open(file, {"model", "image", "nss"});
  ASSERT_TRUE(table.next());
  EXPECT_EQ(table.text(0), name);
  EXPECT_EQ(table.text(1), "a");
  EXPECT_EQ(table.number(2), 1.5);
}

TEST(RegionsTable, PutsRegionsOfOneNameInOneRow) {
  const std::string table =
      regions_table({make_draft("a.png", {{"logo", {}, 0.25, 2}}),
                     make_draft("b.png", {{"button", {}, 0.1, 1}, {"logo", {}, 0.5, 4}})});
  EXPECT_THAT(table, testing::ContainsRegex("logo +25.0% 2.0x +50.0% 4.0x\n"));
  EXPECT_THAT(table, testing::ContainsRegex("button +10.0% 1.0x\n"));
}

TEST(RegionsReport, EscapesNamesAndHidesFolders) {
  const std::string html = regions_report({make_draft("/private/a.png", {{"<b>", {}, 0.25, 2}})});
  EXPECT_THAT(html, HasSubstr("<th>&lt;b&gt;</th>"));
  EXPECT_THAT(html, HasSubstr("a.png"));
  EXPECT_THAT(html, Not(HasSubstr("private")));
}

TEST(JsonLine, ReplacesBytesThatAreNotUtf8) {
  BatchItem item = make_draft("caf\xE9.png", {});
  item.error = Error(ErrorCode::corrupt, "cut off");
  EXPECT_EQ(
      nlohmann::json::parse(json_line(item)),
      (nlohmann::json{{"image", "caf\uFFFD.png"}, {"error", "cut off"}, {"code", "corrupt"}}));
}

TEST(ShortenPaths, KeepsJustEnoughToTellThemApart) {
  const auto names = shorten_paths({"/x/one/maps", "/x/two/maps", "/x/model", "near/by"});
  EXPECT_EQ(names.at("/x/one/maps"), "one/maps");
  EXPECT_EQ(names.at("/x/two/maps"), "two/maps");
  EXPECT_EQ(names.at("/x/model"), "model");
  EXPECT_EQ(names.at("near/by"), "near/by");
}

TEST(Plot, HasRoundTicksAndEscapedLabels) {
  const std::string svg = draw_svg({{"a < b", {"step", {3, 97}}, {"loss", {0, 1}}}});
  EXPECT_THAT(svg, HasSubstr(">a &lt; b<"));
  for (const char* tick : {">20<", ">80<", ">0.2<", ">1<"}) EXPECT_THAT(svg, HasSubstr(tick));
  EXPECT_THAT(svg, Not(HasSubstr(">100<")));
}

}  // namespace
}  // namespace fovea
