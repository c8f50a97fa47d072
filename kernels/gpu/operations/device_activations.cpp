#include "kernels/gpu/operations/device_activations.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/arithmetic.h"
#include "kernels/gpu/common/buffers.h"
#include "kernels/gpu/elementwise/row_kernels.h"

namespace attnsim {
namespace {

constexpr std::uint32_t kTmaAlignment = 16;

bool suits_tma(const DeviceMatrix& matrix) {
  return matrix.first.offset % kTmaAlignment == 0 && matrix.pitch * bytes_of(matrix.element) % kTmaAlignment == 0;
}

}  // namespace

DeviceActivations::DeviceActivations(const ops::Graph& graph, gpu::Program& program,
                                     std::map<ops::ActivationId, float> largest)
    : graph_(graph), program_(program), largest_(std::move(largest)) {}

rowwise::ScaledMatrix DeviceActivations::place(ops::ActivationId id, gpu::Element element) {
  return written_[id] = add_buffer(id, "", element);
}

void DeviceActivations::place_input(const ops::Input& input) {
  Matrix padded = input.values;
  padded.columns = round_up(padded.columns, kTmaAlignment / bytes_of(gpu::Element::kBf16));
  bind(input.id, place_matrix(program_, graph_[input.id].name, padded).column_range(0, input.values.columns));
}

rowwise::ScaledMatrix DeviceActivations::product_input(ops::ActivationId id, gpu::Element element) {
  const rowwise::ScaledMatrix& matrix = written_.at(id);
  if (matrix.element == element && suits_tma(matrix)) return matrix;
  const auto [copy, is_new] = copies_.try_emplace({id, element});
  if (is_new) add_copy(id, copy->second = add_buffer(id, "_copy", element));
  return copy->second;
}

DeviceMatrix DeviceActivations::dense(ops::ActivationId id, gpu::Element element) {
  const DeviceMatrix& matrix = written_.at(id);
  const bool has_no_gap = matrix.rows == 1 || matrix.pitch == matrix.columns;
  if (matrix.element == element && has_no_gap && matrix.first.offset % kTmaAlignment == 0) return matrix;
  const DeviceMatrix copy = place_result(program_, graph_[id].name + "_copy", matrix.rows, matrix.columns, element);
  add_copy(id, {copy});
  return copy;
}

rowwise::ScaledMatrix DeviceActivations::add_buffer(ops::ActivationId id, const std::string& suffix,
                                                    gpu::Element element) {
  const ops::Activation& shape = graph_[id];
  const std::uint32_t pitch = round_up(shape.columns(), kTmaAlignment / bytes_of(element));
  DeviceMatrix matrix = place_result(program_, shape.name + suffix, shape.rows, pitch, element);
  if (pitch != shape.columns()) {
    // A product reads the padding, so the host clears it.
    const auto cleared = [](auto, auto, std::span<float> values) { std::ranges::fill(values, 0.0F); };
    program_.buffers.back().content = matrix_buffer("", shape.rows, pitch, element, cleared).content;
  }
  matrix.columns = shape.columns();
  return {matrix, element == gpu::Element::kE4m3 ? e4m3_scale(id) : 1};
}

void DeviceActivations::add_copy(ops::ActivationId id, const rowwise::ScaledMatrix& copy) {
  const char* name = copy.element == gpu::Element::kE4m3 ? "quantize" : "copy";
  program_.launches.push_back(rowwise::convert_launch(name, written_.at(id), copy));
}

/// The power of two that puts the largest value between 128 and 256, which leaves some room below e4m3's 448.
float DeviceActivations::e4m3_scale(ops::ActivationId id) const {
  constexpr float kLargestOfRandom = 16;
  const float largest = largest_.empty() ? 0 : largest_.at(id);
  return std::ldexp(1.0F, std::ilogb(std::isnormal(largest) ? largest : kLargestOfRandom) - 7);
}

}  // namespace attnsim
