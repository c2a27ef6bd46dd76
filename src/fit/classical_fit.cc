#include "fit/classical_fit.h"

#include <map>

#include "base/fail.h"
#include "base/parallel.h"
#include "fit/training_pictures.h"
#include "fovea/models.h"
#include "io/files.h"
#include "model/model.h"

namespace fovea {

void fit_method(const std::string& name, const std::vector<Dataset>& data,
                const FitOptions& options) {
  const std::map<std::string, decltype(&classical::fit_aim)> fits = {
      {"aim", classical::fit_aim},
      {"judd", classical::fit_judd},
      {"centre", classical::fit_centre}};
  if (!fits.contains(name) || data.empty()) {
    fail(ErrorCode::invalid_argument, name,
         " cannot be fitted. Give aim, judd or centre, and data.");
  }
  check_output_name(options.model, ".safetensors");
  make_folder(options.model.parent_path());
  Model model;
  model.method = name;
  std::vector<classical::TrainingImage> images;
  for (const Dataset& set : data) {
    set.require_gaze();
    const std::vector<const Stimulus*> pictures = set.with_gaze();
    for (const Stimulus* stimulus : pictures) images.push_back({stimulus, set.sigma_px});
    model.provenance.data.push_back({set.name, static_cast<int>(pictures.size())});
    model.provenance.pictures.add(hash_pictures(pictures, resolve_threads(options.threads)));
  }
  model.weights = fits.at(name)(images, resolve_threads(options.threads));
  write_file(options.model, encode_model(model, Storage::fp32), Durability::machine);
}

}  // namespace fovea
