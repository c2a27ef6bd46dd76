// Judd, Ehinger, Durand & Torralba 2009, without its detectors: a linear SVM on features of each
// pixel. The constants are those of the authors' code.

#include "classical/judd_features.h"
#include "classical/methods.h"
#include "classical/operations.h"
#include "graph/weights.h"

namespace fovea::classical {

Method judd(const Weights& learned) {
  return {itti().input_size, [weights = find_weight(learned, kJuddWeights, {kJuddFeatures}).values](
                                 const Rgb& input, int) {
            Map sum;
            for (std::size_t k = 0; const Map& feature : judd_features(input)) {
              add_to(sum, feature, weights[k++]);
            }
            return upsample_and_normalise(sum);
          }};
}

}  // namespace fovea::classical
