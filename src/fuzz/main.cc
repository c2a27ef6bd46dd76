// libFuzzer's entry, compiled once for each target.
#include <cstddef>
#include <cstdint>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fovea::fuzz::FOVEA_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  fovea::Random random(seed);
  if (random.below(2) == 0) return LLVMFuzzerMutate(data, size, most);
  const std::string changed = fovea::fuzz::with_another_number({data, data + size}, random);
  return changed.copy(reinterpret_cast<char*>(data), most);
}
