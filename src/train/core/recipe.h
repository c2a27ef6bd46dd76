// Every setting of a training run. docs/training.md describes the keys.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fovea/precision.h"
#include "graph/low_rank.h"
#include "io/safetensors.h"
#include "model/input_stage.h"
#include "networks/architectures.h"

namespace fovea {

struct Recipe {
  enum class Optimiser : std::uint8_t { adamw, sgd, nesterov, muon };
  enum class Decay : std::uint8_t { none, cosine, linear };
  struct Augmentation {
    bool flip = true;
    double crop = 1;    // The least fraction of each side to keep.
    double colour = 0;  // Brightness and saturation change by up to this fraction.
    double rotate = 0;  // Degrees, either way.
    double shift = 0;   // Pixels of the input, either way.
    // Aspect ratio bucketing: each picture is cropped to the nearest of these, if there are any.
    std::vector<double> buckets = {};
  };
  // Consistency regularisation, the recipe's [twins]: the first pictures of each batch are shown
  // again, degraded, and must give the same density.
  struct Consistency {
    int count = 0;
    double weight = 1;  // Of the divergence between the two densities, in the loss.
  };
  struct Data {
    std::string name;
    double repeats = 1;  // How often an epoch shows each picture, on average.
    double blend = 1;    // This set's weight in the output stage that the model is served with.
    bool gaze = true;    // If not, only the teacher labels its pictures.
    // If there are any, the set is so many synthetic layouts, made from the others' pictures.
    int layouts = 0;
    bool synthetic = false;   // Its pictures are in nobody's data set, so they are not recorded.
    bool flip = true;         // Whether the augmentation may mirror its pictures.
    bool distilled = true;    // Whether the teacher labels its pictures.
    double cutmix = 0;        // The fraction of its samples that are pieced together: see cutmix.h.
    std::string output = {};  // Sets that give the same name share an output stage.
    std::string heads = {};   // A table of their boxes, in place of the set's faces.csv.
  };
  // Knowledge distillation: a model whose densities are learned beside the gaze.
  struct Teacher {
    std::string model;
    double weight = 1;        // In the loss, where the gaze has 1.
    std::string output = {};  // As a data set's.
    int views = 1;  // The CutMix pictures that it labels for each picture, unless it is online.
    bool online = false;  // It sees every augmented view, and not each whole picture once.
    // For a published network, which learns each sample from the gaze or else from the teacher:
    double fraction = 0;     // Of the samples that have gaze, those that the teacher labels.
    double crop = 1;         // Takes the place of the augmentation's in its samples.
    double centre_bias = 1;  // The weight of its centre bias, which is centred on the crop.
  };
  // A model whose feature maps are learned: see hint_loss.h.
  struct Hints {
    std::string model;
    std::map<std::string, std::string> layers;  // The teacher's, by the student's.
  };
  // The weights of a published network's losses.
  struct Losses {
    double paper = 1;
    double branches = 1;  // Times the weight that the paper's loss gives them.
    double kl = 0;
    double nss = 0;
    double iou = 0;            // For a network with a mask.
    double temperature = 1;    // The target is raised to the power 1 / temperature.
    bool contrastive = false;  // For a network of patches: see draw_contrastive_patches().
  };
  struct Stage {
    std::string name;
    int steps = 0;
    int warmup = 0;
    Decay decay = Decay::none;
    // By the start of a weight's name. The longest match holds, and a weight with none is frozen.
    std::map<std::string, double> rates;
    double floor = 0;                   // The fraction of the rates that the decay ends at.
    std::optional<Size> input = {};     // In place of a published network's.
    double hints = 0;                   // Their weight in the loss.
    std::optional<Losses> losses = {};  // In place of the recipe's.
    bool batch_statistics = false;      // Whether a backbone's batch norms use them.
  };

  std::string text;      // As it was written.
  std::string settings;  // The same for two recipes that differ only in comments and layout.

  std::uint64_t seed = 1;
  int batch = 8;
  Precision precision = Precision::automatic;
  Storage storage = Storage::fp16;
  Optimiser optimiser = Optimiser::adamw;
  double momentum = 0.9;
  double final_momentum = 0.9;             // Reached along a line,
  int momentum_steps = 0;                  // after so many steps. 0 for never.
  std::map<std::string, double> max_norm;  // Of each filter, by its layer's name.
  double bias_rate = 1;                    // Times the rate of the other weights.
  double weight_decay = 0;
  double clip = 2;  // The longest gradient that is taken as it is. 0 for any.
  bool balance_classes = true;
  int checkpoint_every = 50;

  std::string architecture = "resnet18";  // A name in the registry.
  NetworkOptions network_options;
  bool dropout = true;  // Whether the network's dropout layers act.
  std::string weights;  // The backbone's: a hub name or a path. Empty for random ones.
  std::string sha256;
  std::string start;  // A model that gives every tensor that it shares with this one.
  std::map<std::string, Ranks> ranks;  // By the name of a layer that is learned as factors.
  Losses losses;
  InputStage input;
  bool gives_normalisation = false;  // If not, the pretrained weights say what they need.
  Augmentation augment;
  Consistency consistency;
  std::optional<Teacher> teacher;
  std::optional<Hints> hints;
  double heads_weight = 1;  // In the loss, if the network finds heads.
  double sharpness = 1;     // Multiplies the log density that is served.
  int int8_pictures = 0;    // To calibrate on.
  std::vector<Data> data;
  std::vector<std::string> validation;
  double holdout = 0;  // The fraction of each set with gaze that is validated on, and not learned.
  int validate_every = 0;  // 0 for only at the end.
  std::vector<Stage> stages;

  [[nodiscard]] bool learns_density() const {
    return !find_architecture(architecture).is_published();
  }
  // The validation sets, and then the parts that are held out.
  [[nodiscard]] std::vector<std::string> validation_names() const {
    std::vector<std::string> names = validation;
    for (const Data& set : data) {
      if (holdout > 0 && set.gaze) names.push_back(set.name + " (held out)");
    }
    return names;
  }
  [[nodiscard]] std::size_t output_stages() const { return data.size() + (teacher ? 1 : 0); }
  // The teacher's output stage comes after the sets'. Of those that share one, it is the first's.
  [[nodiscard]] std::size_t output_stage_of(std::size_t set) const {
    const std::string name =
        set < data.size() ? data[set].output : teacher.value_or(Teacher()).output;
    const auto first = std::ranges::find(data, name, &Data::output);
    return name.empty() ? set : static_cast<std::size_t>(first - data.begin());
  }
  [[nodiscard]] bool has_frozen_backbone() const { return !network().features.empty(); }
  [[nodiscard]] bool has_online_teacher() const { return teacher && teacher->online; }
  // Whether a picture is only ever shown whole, or mirrored.
  [[nodiscard]] bool repeats_views() const {
    return augment.crop == 1 && augment.colour == 0 && augment.buckets.empty() &&
           consistency.count == 0 && !has_online_teacher();
  }
  // The base of a layer that has factors stays as it is.
  [[nodiscard]] bool may_learn(const Parameter& parameter) const {
    const std::string layer = parameter.name.substr(0, parameter.name.rfind('.'));
    return parameter.learned() &&
           (parameter.role != Parameter::Role::kernel || !ranks.contains(layer));
  }
  [[nodiscard]] Network network() const {
    Network chosen = build_network(architecture, network_options);
    if (chosen.output.kind == OutputKind::hard_mask) {  // Its blur is a fraction of the picture.
      chosen.output.blur *= static_cast<double>(input.size_for({}).width) / kVgg16Input.width;
    }
    chosen.input = input;
    return chosen;
  }
};

}  // namespace fovea
