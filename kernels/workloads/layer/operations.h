// A layer as a list of typed operations, on no particular chip. A family of models makes the list, Eigen evaluates it,
// and each chip lowers it to kernels. Weights, gains, tables and inputs need not be exact in bf16: a chip rounds them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernels/workloads/gemm/gemm_workload.h"

namespace attnsim::ops {

/// An index into Graph::activations.
enum class ActivationId : std::uint32_t {};

/// A bf16 matrix that one operation writes. Each row is `heads` parts of `width` columns, side by side.
struct Activation {
  std::string name;
  /// One for each new token, a sequence's together and in order. Between Route and SumChoices, one for each of a
  /// token's choices: row t x k + j is choice j of token t.
  std::uint32_t rows = 0;
  std::uint32_t heads = 1;
  std::uint32_t width = 0;

  std::uint32_t columns() const { return heads * width; }
};

/// RMSNorm of each head by itself.
struct Norm {
  ActivationId input;
  Matrix gains;  ///< [1, width]
  double epsilon = 0;
  ActivationId result;
};

struct Projection {
  Matrix weights;              ///< [inputs, outputs]
  std::optional<Matrix> bias;  ///< [1, outputs]
  ActivationId result;
};

/// Projections of one input, which a chip runs as one product.
struct Product {
  ActivationId input;
  std::vector<Projection> parts;
  WeightStorage storage;
};

/// Each head times bf16 weights of its own: the absorbed projections of latent attention.
struct HeadProduct {
  ActivationId input;
  std::function<Matrix(std::uint32_t head)> weights;  ///< [the input's width, the result's width]
  ActivationId result;
};

/// Turns columns 2i and 2i + 1 of each head: (x, y) becomes (x cos - y sin, x sin + y cos). A family that pairs other
/// columns reorders its weights to suit. The tables also carry any factor, and hold 1 and 0 for columns left alone.
struct Rope {
  std::vector<ActivationId> inputs;  ///< One or two, with heads of the same width.
  Matrix cosines;                    ///< [rows, width / 2]
  Matrix sines;
  std::vector<ActivationId> results;
};

/// Each head of the result is that head of `left`, and then that of `right`.
struct Join {
  ActivationId left;
  ActivationId right;
  ActivationId result;
};

/// Writes the new tokens' rows into the last `q_len` positions of each sequence's cache.
struct Append {
  ActivationId keys;
  std::optional<ActivationId> values;  ///< Nothing if the values are the first columns of the keys.
};

/// The block's attention, over the cache as Append has left it.
struct Attend {
  ActivationId queries;
  ActivationId result;
};

enum class GateFunction : std::uint8_t {
  kSilu,         ///< up x gate x sigmoid(gate)
  kGeluTanh,     ///< up x GeLU(gate), in its tanh form
  kGelu,         ///< The same with erf
  kClampedSilu,  ///< (up + 1) x gate x sigmoid(1.702 gate), with gate at most `limit` and up within +-`limit`
  kSigmoid,      ///< up x sigmoid(gate)
};

/// Its three activations have the same heads and width.
struct Gate {
  ActivationId gate;
  ActivationId up;
  GateFunction function = GateFunction::kSilu;
  float limit = 0;
  ActivationId result;
};

/// (first + second) x scale.
struct Add {
  ActivationId first;
  ActivationId second;
  float scale = 1;
  ActivationId result;
};

/// Which experts the tokens go to. Addresses depend on it, so it is settled before the run.
struct Routing {
  std::uint32_t experts = 0;
  std::uint32_t per_token = 0;
  std::vector<std::uint32_t> choices;  ///< [tokens][per_token]

  /// For each expert, the indices into `choices` that name it, in order.
  std::vector<std::vector<std::uint32_t>> choices_by_expert() const;
};

enum class Scoring : std::uint8_t { kSoftmax, kSigmoid };

/// Turns the router's logits into the weights of each token's choices.
struct Route {
  ActivationId logits;  ///< [tokens, experts]
  std::shared_ptr<const Routing> routing;
  Scoring scoring = Scoring::kSoftmax;  ///< Over all the experts.
  bool normalises = true;               ///< The chosen scores are divided by their sum.
  float scale = 1;
  ActivationId result;  ///< [tokens, per_token]
};

struct ExpertProjection {
  std::function<Matrix(std::uint32_t expert)> weights;  ///< [inputs, outputs]
  std::function<Matrix(std::uint32_t expert)> bias;     ///< [1, outputs]; null for none.
  ActivationId result;                                  ///< A row for each choice.
};

/// Each choice's row times its expert's weights. The input has a row for each token, or one for each choice.
struct GroupedProduct {
  ActivationId input;
  std::shared_ptr<const Routing> routing;
  std::vector<ExpertProjection> parts;
  WeightStorage storage;
};

/// Each token's sum of its choices' rows times their weights. With one choice, that scales the rows.
struct SumChoices {
  ActivationId input;
  ActivationId weights;  ///< A Route's result.
  ActivationId result;
};

struct Operation {
  std::string stage;  ///< Its name in results. Neighbours may share one.
  std::variant<Norm, Product, HeadProduct, Rope, Join, Append, Attend, Gate, Add, Route, GroupedProduct, SumChoices>
      work;
};

/// An activation whose values the host provides.
struct Input {
  ActivationId id;
  Matrix values;
};

struct Graph {
  std::vector<Activation> activations;
  std::vector<Input> inputs;
  std::vector<Operation> operations;  ///< In order, with at most one Append and one Attend.
  ActivationId output{};

  const Activation& operator[](ActivationId id) const { return activations.at(static_cast<std::size_t>(id)); }
};

std::vector<ActivationId> inputs_of(const Operation& operation);
std::vector<ActivationId> results_of(const Operation& operation);

}  // namespace attnsim::ops
