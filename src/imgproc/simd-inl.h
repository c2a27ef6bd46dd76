// Loops over whole vectors and a shorter last one, for the kernels that Highway compiles once for
// each instruction set. So it has Highway's toggled guard, and no `#pragma once`.
#if defined(FOVEA_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SIMD_INL_H
#undef FOVEA_SIMD_INL_H
#else
#define FOVEA_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include <cstddef>

// Before a loop whose array of vectors is to stay in registers.
#define FOVEA_UNROLLED _Pragma("GCC unroll 32")

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The part of an array that one vector covers.
struct Whole {
  std::size_t first;
};
struct Tail {
  std::size_t first;
  std::size_t count;
};

template <typename D, typename Body>
HWY_INLINE void for_each_vector(D d, std::size_t size, const Body& body) {
  const std::size_t lanes = hn::Lanes(d);
  std::size_t first = 0;
  for (; first + lanes <= size; first += lanes) body(Whole{first});
  if (first < size) body(Tail{first, size - first});
}

template <typename D>
HWY_INLINE hn::Vec<D> load(D d, const hn::TFromD<D>* array, Whole part) {
  return hn::LoadU(d, array + part.first);
}

// The lanes past a tail are 0.
template <typename D>
HWY_INLINE hn::Vec<D> load(D d, const hn::TFromD<D>* array, Tail part) {
  return hn::LoadN(d, array + part.first, part.count);
}

template <typename D>
HWY_INLINE void store(hn::Vec<D> vector, D d, hn::TFromD<D>* array, Whole part) {
  hn::StoreU(vector, d, array + part.first);
}

template <typename D>
HWY_INLINE void store(hn::Vec<D> vector, D d, hn::TFromD<D>* array, Tail part) {
  hn::StoreN(vector, d, array + part.first, part.count);
}

// Puts `neutral` in the lanes past a tail, so that a reduction ignores them.
template <typename D>
HWY_INLINE hn::Vec<D> pad(D /*d*/, hn::Vec<D> vector, hn::TFromD<D> /*neutral*/, Whole /*part*/) {
  return vector;
}

template <typename D>
HWY_INLINE hn::Vec<D> pad(D d, hn::Vec<D> vector, hn::TFromD<D> neutral, Tail part) {
  return hn::IfThenElse(hn::FirstN(d, part.count), vector, hn::Set(d, neutral));
}

}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
