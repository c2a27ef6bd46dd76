#include "import/selection.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "base/fail.h"
#include "base/names.h"
#include "fovea/dataset.h"

namespace fovea {
namespace {

void require_positive(std::string_view name, std::optional<double> value, double most) {
  if (!value || (*value > 0 && *value <= most)) return;
  fail(ErrorCode::invalid_argument, name, " is ", *value, ". Give a number above 0, up to ", most,
       ".");
}

void require_what_options_need(const Study& study, const ImportOptions& options) {
  bool any = false;
  bool any_first = false;
  bool all_timed = true;
  for (const Study::Picture& picture : study.pictures) {
    for (const Fixation& fixation : picture.fixations) {
      any = true;
      any_first |= fixation.starts_trial;
      all_timed &= fixation.onset_ms.has_value();
    }
  }
  if (any && options.drop_first && !any_first) {
    fail(ErrorCode::invalid_argument, study.format,
         " does not keep each trial's first fixation apart. Leave out ", option("drop_first"), ".");
  }
  if (options.first_seconds && !all_timed) {
    fail(ErrorCode::invalid_argument, study.format, " does not say here when each fixation began. ",
         "Export its times, or leave out ", option("first_seconds"), ".");
  }
  for (const std::string& name : options.excluded_observers) {
    if (!any || std::ranges::contains(study.observers.names(), name)) continue;
    fail(ErrorCode::invalid_argument, option("excluded_observers"), ": there is no observer \"",
         name, "\". The observers are: ", comma_separated(study.observers.names()), ".");
  }
}

// Null for a fixation that stays. The first is dropped as such even if it lies outside.
const char* reason_to_drop(const Fixation& fixation, Size size, const Study& study,
                           const ImportOptions& options) {
  if (options.excluded_observers.contains(std::string(study.observers.name(fixation.observer)))) {
    return "of an observer left out";
  }
  if (options.drop_first && fixation.starts_trial) return "first of their trial";
  if (options.first_seconds && fixation.onset_ms >= 1000 * *options.first_seconds) {
    return "after the first seconds";
  }
  return size.contains(fixation.point) ? nullptr : "outside the picture";
}

}  // namespace

void validate(const ImportOptions& options) {
  constexpr double kMostPixels = 1e6;
  require_positive(option("sigma_px"), options.sigma_px, Dataset::kWidestSigma);
  require_positive(option("pixels_per_degree"), options.pixels_per_degree, Dataset::kWidestSigma);
  require_positive(option("first_seconds"), options.first_seconds, 1e6);
  if (options.sigma_px && options.pixels_per_degree) {
    fail(ErrorCode::invalid_argument, "Give ", option("sigma_px"), " or ",
         option("pixels_per_degree"), ", not both.");
  }
  if (options.screen) {
    require_positive(message("the width of ", option("screen")), options.screen->width,
                     kMostPixels);
    require_positive(message("the height of ", option("screen")), options.screen->height,
                     kMostPixels);
  }
  if (options.shown_at) {
    require_positive(message("the width of ", option("shown_at")),
                     std::abs(options.shown_at->width), kMostPixels);
    require_positive(message("the height of ", option("shown_at")),
                     std::abs(options.shown_at->height), kMostPixels);
    if (options.placement) {
      fail(ErrorCode::invalid_argument, "Give ", option("shown_at"), " or ", option("placement"),
           ", not both.");
    }
  }
  constexpr auto kRoles = std::to_array<std::string_view>(
      {"image", "x", "y", "observer", "trial", "onset_ms", "time_ms", "duration_ms"});
  for (const auto& [role, column] : options.columns)
    parse_name<int>(kRoles, role, option("columns"));
  if (!options.images.empty() && !std::filesystem::exists(options.images)) {
    fail(ErrorCode::not_found, options.images, ": no such folder. Check ", option("images"), ".");
  }
}

void refuse_options_for_exports(const Study& study, const ImportOptions& options) {
  for (const auto& [name, is_given] : {std::pair(option("stimuli"), !options.stimuli.empty()),
                                       {option("skip_unmatched"), options.skip_unmatched},
                                       {option("columns"), !options.columns.empty()},
                                       {option("encoding"), !options.encoding.empty()},
                                       {option("screen"), options.screen.has_value()},
                                       {option("placement"), options.placement.has_value()},
                                       {option("shown_at"), options.shown_at.has_value()},
                                       {option("eye"), options.eye.has_value()}}) {
    if (is_given) {
      fail(ErrorCode::invalid_argument, name, " is for an eye tracker's exports, and this is ",
           study.format, ". Leave it out.");
    }
  }
}

void select_fixations(Study& study, const ImportOptions& options) {
  require_what_options_need(study, options);
  for (Study::Picture& picture : study.pictures) {
    std::erase_if(picture.fixations, [&](const Fixation& fixation) {
      const char* reason = reason_to_drop(fixation, picture.size, study, options);
      if (reason != nullptr) ++study.dropped[reason];
      return reason != nullptr;
    });
  }
}

double choose_sigma(Study& study, const ImportOptions& options) {
  const auto tidy = [](double sigma) {
    return std::clamp(std::round(100 * sigma) / 100, 0.01, Dataset::kWidestSigma);
  };
  if (options.sigma_px) {
    study.sigma_px = options.sigma_px;
  } else if (options.pixels_per_degree) {
    study.sigma_px = tidy(*options.pixels_per_degree * study.picture_px_per_screen_px);
  } else if (study.sigma_px) {
    study.notes.push_back(message("sigma_px is ", *study.sigma_px, ", the set's own default. ",
                                  option("sigma_px"), " changes it."));
  } else {
    std::vector<double> sigmas;
    sigmas.reserve(study.pictures.size());
    for (const Study::Picture& picture : study.pictures)
      sigmas.push_back(default_sigma(picture.size));
    std::ranges::sort(sigmas);
    study.sigma_px = tidy(sigmas[sigmas.size() / 2]);
    study.notes.push_back(
        message("sigma_px is ", *study.sigma_px,
                " by default: 24 for each 1,024 pixels of a picture's longer side. Give ",
                option("pixels_per_degree"), " or ", option("sigma_px"), " for your set-up."));
  }
  return *study.sigma_px;
}

}  // namespace fovea
