// inference-check MODEL WIDTH HEIGHT RGB DENSITY: predicts on raw pixels, and writes a .npy. It
// needs no codec, so it shows that inference works on a CPU for which only that is built.

#include <iostream>
#include <string>

#include "backends/cpu/cpu_backend.h"
#include "fovea/npy.h"
#include "imgproc/cpu_features.h"
#include "imgproc/resample.h"
#include "inference/loaded_model.h"
#include "io/files.h"

int main(int argc, char** argv) try {
  using namespace fovea;
  if (argc != 6) return 2;
  Rgb picture({std::stoi(argv[2]), std::stoi(argv[3])});
  const std::string bytes = read_file(argv[4]);
  if (bytes.size() != picture.values.size()) return 2;
  picture.values.assign(bytes.begin(), bytes.end());
  const LoadedModel model(decode_model(read_safetensors(argv[1]), argv[1]), cpu_backend(),
                          Precision::automatic);
  const Rgb input = resize(picture, model.input_size(picture.size));
  write_file(argv[5], encode_npy(model.predict(input, picture.size, 2).density()));
  std::cout << cpu_features().name() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
