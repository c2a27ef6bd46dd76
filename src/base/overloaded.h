// Joins lambdas into one visitor for std::visit.
#pragma once

namespace fovea {

template <typename... Lambdas>
struct Overloaded : Lambdas... {  // NOLINT(misc-multiple-inheritance): that is the idiom.
  using Lambdas::operator()...;
};

}  // namespace fovea
