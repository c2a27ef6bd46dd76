#include "import/public/mat_file.h"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>

#include "base/fail.h"
#include "imgproc/resample.h"
#include "import/public/matio_module.h"
#include "io/files.h"

namespace fovea {
namespace {

constexpr const char* kRemedy = ". Download it again, and give it as it is published.";
constexpr std::size_t kMostElements = 100'000'000;

using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

// matio reports damage only to its log, and hands back what it has read.
thread_local bool damaged = false;
void on_log(int level, const char* /*message*/) { damaged |= level <= MATIO_LOG_LEVEL_WARNING; }

template <typename T>
std::vector<double> to_doubles(const void* data, std::size_t count) {
  const std::span values(static_cast<const T*>(data), count);
  return {values.begin(), values.end()};
}

// Empty for a type that is not a number.
std::vector<double> numbers(matio_types type, const void* data, std::size_t count) {
  if (data == nullptr) return {};
  switch (type) {
    case MAT_T_DOUBLE:
      return to_doubles<double>(data, count);
    case MAT_T_SINGLE:
      return to_doubles<float>(data, count);
    case MAT_T_INT8:
      return to_doubles<std::int8_t>(data, count);
    case MAT_T_UINT8:
    case MAT_T_UTF8:
      return to_doubles<std::uint8_t>(data, count);
    case MAT_T_INT16:
      return to_doubles<std::int16_t>(data, count);
    case MAT_T_UINT16:
    case MAT_T_UTF16:
      return to_doubles<std::uint16_t>(data, count);
    case MAT_T_INT32:
      return to_doubles<std::int32_t>(data, count);
    case MAT_T_UINT32:
      return to_doubles<std::uint32_t>(data, count);
    case MAT_T_INT64:
      return to_doubles<std::int64_t>(data, count);
    case MAT_T_UINT64:
      return to_doubles<std::uint64_t>(data, count);
    default:
      return {};
  }
}

std::vector<double> dense_numbers(const matvar_t& value) {
  const std::size_t width = std::max<std::size_t>(1, matio().Mat_SizeOf(value.data_type));
  return numbers(value.data_type, value.data, value.nbytes / width);
}

std::vector<double> sparse_numbers(const matvar_t& value) {
  const auto& sparse = *static_cast<const mat_sparse_t*>(value.data);
  const std::vector<double> stored = numbers(value.data_type, sparse.data, sparse.ndata);
  const std::size_t rows = value.dims[0];
  std::vector<double> all(rows * value.dims[1]);
  for (std::size_t column = 0; column < value.dims[1] && column + 1 < sparse.njc; ++column) {
    for (std::size_t i = sparse.jc[column]; i < sparse.jc[column + 1]; ++i) {
      if (i >= stored.size() || i >= sparse.nir || sparse.ir[i] >= rows) return {};
      all[column * rows + sparse.ir[i]] = stored[i];
    }
  }
  return all;
}

}  // namespace

struct MatValue::Root {
  std::filesystem::path file;
  Variable variable;
};

MatValue::MatValue(std::shared_ptr<const Root> root, matvar_t* value)
    : root_(std::move(root)), value_(value) {}

MatValue MatValue::read(const std::filesystem::path& file, const std::vector<std::string>& names) {
  static std::once_flag once;
  std::call_once(once, [] { matio().Mat_LogInitFunc("fovea", on_log); });
  require_within(file, limits::kTable);
  damaged = false;
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> mat(
      matio().Mat_Open(file.c_str(), MAT_ACC_RDONLY), matio().Mat_Close);
  while (mat && !damaged) {
    Variable variable(matio().Mat_VarReadNext(mat.get()), matio().Mat_VarFree);
    if (!variable || damaged) break;
    const bool wanted =
        names.empty() ? variable->class_type == MAT_C_STRUCT
                      : variable->name != nullptr && std::ranges::contains(names, variable->name);
    if (!wanted) continue;
    matvar_t* value = variable.get();
    return {std::make_shared<const Root>(file, std::move(variable)), value};
  }
  if (!mat || damaged) fail(ErrorCode::corrupt, file, ": is cut off, or no MAT file", kRemedy);
  fail(ErrorCode::corrupt, file, ": has no variable ",
       names.empty() ? "that is a struct" : comma_separated(names), kRemedy);
}

void MatValue::fail_to_find(const std::string& what) const {
  fail(ErrorCode::corrupt, root_->file, ": lacks ", what, " where one belongs", kRemedy);
}

std::size_t MatValue::count() const {
  if (value_->dims == nullptr || value_->rank < 1) return 0;
  double count = 1;
  for (const std::size_t side : std::span(value_->dims, value_->rank))
    count *= static_cast<double>(side);
  if (count > kMostElements)
    fail_to_find(message("an array of at most ", kMostElements, " values"));
  return static_cast<std::size_t>(count);
}

MatValue MatValue::cell(std::size_t index) const {
  const bool has = value_->class_type == MAT_C_CELL && value_->data != nullptr && index < count();
  matvar_t* cell = has ? matio().Mat_VarGetCell(value_, static_cast<int>(index)) : nullptr;
  if (cell == nullptr) fail_to_find("a cell array");
  return {root_, cell};
}

MatValue MatValue::field(const std::string& name, std::size_t index) const {
  const bool has = value_->class_type == MAT_C_STRUCT && value_->data != nullptr && index < count();
  matvar_t* field =
      has ? matio().Mat_VarGetStructFieldByName(value_, name.c_str(), index) : nullptr;
  if (field == nullptr) fail_to_find("a field " + name);
  return {root_, field};
}

std::string MatValue::text() const {
  if (value_->class_type != MAT_C_CHAR) fail_to_find("a name");
  std::string text;
  for (const double code : dense_numbers(*value_))
    text += static_cast<char>(static_cast<int>(code));
  return text;
}

Field MatValue::matrix(int least_columns) const {
  if (count() == 0) return {};
  if (value_->rank != 2 || value_->isComplex != 0 || value_->data == nullptr ||
      std::cmp_less(value_->dims[1], least_columns)) {
    fail_to_find(message("a matrix of ", least_columns, " or more columns"));
  }
  Field by_columns;
  by_columns.size = {static_cast<int>(value_->dims[0]), static_cast<int>(value_->dims[1])};
  by_columns.values =
      value_->class_type == MAT_C_SPARSE ? sparse_numbers(*value_) : dense_numbers(*value_);
  if (by_columns.values.size() != count()) fail_to_find("a matrix of numbers");
  return transposed(by_columns);
}

}  // namespace fovea
