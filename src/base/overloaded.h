// Joins lambdas into one visitor for std::visit.
#pragma once

namespace fovea {

template <typename... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};

}  // namespace fovea
