#include "metrics/emd.h"

#define LEMON_ONLY_TEMPLATES  // Then there is no library to link.
#include <lemon/network_simplex.h>
#include <lemon/static_graph.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "metrics/field.h"

namespace fovea {
namespace {

constexpr int kCellPixels = 32;

// The solver takes whole numbers. The product of these two stays far below 2^63.
constexpr double kUnitsOfMass = 1e10;
constexpr double kUnitsOfDistance = 1e6;

// `width` x `height` of the field's pixels, shrunk onto the grid, to sum to 1.
Field downsample_to_grid(const Field& field, double width, double height, Size grid) {
  const auto along = [](int inputs, double length, int outputs) {
    return resize_filter<double>(inputs, {0, length}, outputs, Interpolation::cubic);
  };
  Field cells = filter_down(field, along(field.size.height, height, grid.height));
  cells = transposed(filter_down(transposed(cells), along(field.size.width, width, grid.width)));
  const double sum = std::accumulate(cells.values.begin(), cells.values.end(), 0.0);
  for (double& cell : cells.values) {
    cell = sum > 0 ? cell / sum : 1 / static_cast<double>(grid.area());
  }
  return cells;
}

// `surplus` sums to 0.
double transport_cost(const std::vector<std::int64_t>& surplus, int width) {
  const auto cells = static_cast<int>(surplus.size());
  std::vector<std::pair<int, int>> routes;
  for (int from = 0; from < cells; ++from) {
    for (int to = 0; to < cells && surplus[from] > 0; ++to) {
      if (surplus[to] < 0) routes.emplace_back(from, to);
    }
  }
  if (routes.empty()) return 0;

  using Graph = lemon::StaticDigraph;
  Graph graph;
  graph.build(cells, routes.begin(), routes.end());
  Graph::NodeMap<std::int64_t> supply(graph);
  for (int cell = 0; cell < cells; ++cell) supply[Graph::node(cell)] = surplus[cell];
  Graph::ArcMap<std::int64_t> cost(graph);
  for (int arc = 0; const auto& [from, to] : routes) {
    const int dx = from % width - to % width;
    const int dy = from / width - to / width;
    cost[Graph::arc(arc++)] = std::llround(kUnitsOfDistance * std::sqrt(dx * dx + dy * dy));
  }

  using Solver = lemon::NetworkSimplex<Graph, std::int64_t>;
  Solver solver(graph);
  if (solver.supplyMap(supply).costMap(cost).run() != Solver::OPTIMAL) {
    fail(ErrorCode::internal, "emd found no way to move the mass. Leave that metric out.");
  }
  return solver.totalCost<double>() / (kUnitsOfMass * kUnitsOfDistance);
}

}  // namespace

Size emd_grid(Size picture) {
  return {(picture.width + kCellPixels - 1) / kCellPixels,
          (picture.height + kCellPixels - 1) / kCellPixels};
}

// MIT shrinks the truth by exactly 32, even where that overhangs it, and the map to fit the grid.
double emd(const Field& map, const Field& truth) {
  const Size grid = emd_grid(truth.size);
  const Field from = downsample_to_grid(map, map.size.width, map.size.height, grid);
  const Field to =
      downsample_to_grid(truth, kCellPixels * grid.width, kCellPixels * grid.height, grid);
  std::vector<std::int64_t> surplus(grid.area());
  std::ranges::transform(from.values, to.values, surplus.begin(),
                         [](double a, double b) { return std::llround(kUnitsOfMass * (a - b)); });
  const std::int64_t rounding = std::accumulate(surplus.begin(), surplus.end(), std::int64_t{0});
  *std::ranges::max_element(surplus) -= rounding;
  return transport_cost(surplus, grid.width);
}

}  // namespace fovea
