#include "fovea/dataset.h"

#include <string>

#include "fovea/image.h"
#include "io/files.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

class DatasetTest : public testing::Test {
 protected:
  DatasetTest() {
    for (const char* name : {"images/a.png", "images/b, \"c\".png"}) {
      write_file(scratch / name, encode_png(Grey({2000, 30})));
    }
    write_file(scratch / "images/Thumbs.db", "not a picture");
  }

  Dataset with(const std::string& fixations) {
    write_file(scratch / "fixations.csv", fixations);
    return Dataset::open(scratch.path());
  }

  testing::AssertionResult refuses(const std::string& fixations, const std::string& words) {
    return test::fails_with(words, [&] { with(fixations).require_gaze(); });
  }

  test::Scratch scratch;
};

TEST_F(DatasetTest, ReadsATableHoweverItWasSaved) {
  for (const char* text : {
           "image,x,y\na.png,10.5,2\na.png,1200,3.25\n",
           "\xEF\xBB\xBFImage;X;Y\r\na.png;10,5;2\r\n;;\r\n\r\na.png;1200;3,25",
           "image,x,y\na.png,10.50,2.00\na.png,\"1,200.00\",3.25",
           "image;x;y\na.png;10,50;2,00\na.png;1.200,00;3,25",
           "image;x;y\na.png;10,5;2\na.png;1\u00A0200;3,25",
           "My study\n\ny\tobserver\tx\timage\n2\t1\t10.5\ta.png\n3.25\t\t1200\ta.png\n",
           "\"image\", \"x\", \"y\"\r\"a.png\", \"10,5\", 2\ra.png,12e2,\"3,25\",,\r",
       }) {
    SCOPED_TRACE(text);
    const Dataset data = with(text);
    ASSERT_EQ(data.stimuli.size(), 2);
    const std::vector<Point>& points = data.stimuli[0].fixations;
    ASSERT_EQ(points.size(), 2);
    EXPECT_EQ(points[0].x, 10.5);
    EXPECT_EQ(points[0].y, 2);
    EXPECT_EQ(points[1].x, 1200);
    EXPECT_EQ(points[1].y, 3.25);
  }
}

TEST_F(DatasetTest, ReadsAQuotedName) {
  const Dataset data = with("image,x,y\n\"b, \"\"c\"\".png\",5,6\n");
  EXPECT_EQ(data.stimuli[1].name, "b, \"c\"");
  EXPECT_EQ(data.stimuli[1].fixations.size(), 1);
}

TEST_F(DatasetTest, AnAccentMatchesHoweverItIsComposed) {
  write_file(scratch / "images/cafe\u0301.png", encode_png(Grey({20, 30})));
  write_file(scratch / "images/d\u00E9.png", encode_png(Grey({20, 30})));
  const Dataset data = with("image,x,y\ncaf\u00E9.png,5,6\nde\u0301.png,5,6\n");
  EXPECT_TRUE(data.stimuli[2].has_gaze() && data.stimuli[3].has_gaze());
  EXPECT_TRUE(refuses("image,x,y\ncaf\xE9.png,5,6\n", "save the table in UTF-8"));
}

TEST_F(DatasetTest, CountsFixationsOutsideThePicture) {
  const Dataset data = with("image,x,y\na.png,-0.4,5\na.png,5,30\na.png,0,29.9\na.png,9,9\n");
  EXPECT_EQ(data.dropped_fixations, 2);
  EXPECT_EQ(data.stimuli[0].fixations.size(), 2);
  EXPECT_FALSE(data.stimuli[1].has_gaze());
}

TEST_F(DatasetTest, RefusesWhatItMightMisread) {
  EXPECT_TRUE(refuses("image,x,y\na.png,5,5\n\nz.png,5,5\n", ":4: there is no picture \"z.png\""));
  EXPECT_TRUE(refuses("image,x,y\na.png,0.5,0.25\n", "0..1"));
  EXPECT_TRUE(refuses("image,x,y\na.png,5,500\n", "1 of 1 fixations are outside"));
  EXPECT_TRUE(refuses("image,x,y\na.png,nan,5\n", ":2: x is \"nan\""));
  EXPECT_TRUE(refuses("image,x,y\na.png,5,5,6,5\n", ":2: has 5 cells"));
  EXPECT_TRUE(refuses("image,x,y\na.png,5\n", ":2: has 2 cells"));
  EXPECT_TRUE(refuses("image;x;y\na.png;1.200;5,5\n", "earlier numbers have '.'"));
  EXPECT_TRUE(refuses("image;x;y\na.png;1,200.5;5\na.png;1,200;5", "earlier numbers have '.'"));
  EXPECT_TRUE(refuses("image;x;y\na.png;1,20.5;5\n", "not a number"));
  EXPECT_TRUE(refuses("image;x;y\na.png;1.200;5\n", "decimals or thousands"));
  EXPECT_TRUE(refuses("image,x,y\n\"a.png,5,5\n", ":2: there is no picture"));
  EXPECT_TRUE(refuses("image,x,x,y\n", "two columns are named x"));
  EXPECT_TRUE(refuses("a.png,5,5\n", "no row names the columns image, x, y"));
  EXPECT_TRUE(refuses("image,x,y\n", "no picture has any gaze"));
}

TEST_F(DatasetTest, NeedsAMapForEveryPictureIfItHasNoFixations) {
  write_file(scratch / "maps/a.png", encode_png(Grey({4, 4})));
  EXPECT_TRUE(test::fails_with("has 0 maps for b", [&] { Dataset::open(scratch.path()); }));
  write_file(scratch / "maps/b, \"c\".png", encode_png(Grey({4, 4})));
  EXPECT_EQ(Dataset::open(scratch.path()).stimuli[0].map, scratch / "maps/a.png");
}

TEST_F(DatasetTest, AScanpathIsOneObserversTrialInOrderOfTime) {
  const Dataset data = with(
      "image,x,y,observer,trial,onset_ms,duration_ms\n"
      "a.png,2,1,ann,1,300,90\na.png,5,1,bo,1,0,80\na.png,1,1,ann,1,0,250\na.png,3,1,ann,2,0,70\n");
  const std::vector<Scanpath> paths = read_scanpaths(data).at(0);
  ASSERT_EQ(paths.size(), 3);
  ASSERT_EQ(paths[0].size(), 2);
  EXPECT_EQ(paths[0][0].duration_ms, 250);
  EXPECT_EQ(paths[0][1].point.x, 2);
  EXPECT_EQ(paths[1].at(0).point.x, 3);
  EXPECT_EQ(data.observers.at(paths[2].at(0).observer), "bo");
  EXPECT_TRUE(
      test::fails_with("no scanpaths", [&] { read_scanpaths(with("image,x,y\na.png,5,6\n")); }));
}

}  // namespace
}  // namespace fovea
