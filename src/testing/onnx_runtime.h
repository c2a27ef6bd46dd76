// Runs an exported model in ONNX Runtime, for tests.
#pragma once

#include <core/session/onnxruntime_cxx_api.h>

#include <string>

#include "imgproc/tensor.h"

namespace fovea::test {

// The first output of an ONNX model with one input.
inline Tensor run_in_onnx_runtime(const std::string& model, Tensor input) {
  static const Ort::Env environment(ORT_LOGGING_LEVEL_ERROR);
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  Ort::Session session(environment, model.data(), model.size(), options);
  const Ort::Value value = Ort::Value::CreateTensor(
      Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault), input.values.data(),
      input.values.size(), input.shape.data(), input.shape.size());
  const std::string in_name = session.GetInputNames().at(0);
  const std::string out_name = session.GetOutputNames().at(0);
  const char* in = in_name.c_str();
  const char* out = out_name.c_str();
  const std::vector<Ort::Value> results = session.Run({}, &in, &value, 1, &out, 1);
  const Shape shape = results[0].GetTensorTypeAndShapeInfo().GetShape();
  const auto* values = results[0].GetTensorData<float>();
  return {shape, {values, values + element_count(shape)}};
}

}  // namespace fovea::test
