#include "kernels/tensix/layer/block_stages.h"

#include <algorithm>
#include <variant>

#include "kernels/tensix/gemm/gemm_program.h"
#include "kernels/tensix/layer/head_padding.h"
#include "kernels/tensix/layer/vector_stages.h"

namespace attnsim {
namespace {

/// A product with this closes the gap between a left part of `left` columns and a right part that starts a new tile.
Matrix gap_closer(std::uint32_t left, std::uint32_t right) {
  const std::uint32_t right_start = tiles_for(left) * kTileSide;
  Array selection = zeros(right_start + right, left + right);
  for (std::uint32_t column = 0; column < left + right; ++column)
    row_of(selection, column < left ? column : column - left + right_start)[column] = 1;
  return Matrix::of(std::move(selection));
}

/// The block with its weights as memory holds them.
Block with_stored_weights(Block block) {
  for (ops::Operation& operation : block.graph.operations) {
    if (auto* product = std::get_if<ops::Product>(&operation.work)) {
      for (ops::Projection& part : product->parts)
        part.weights = part.weights.stored_as(weight_format(product->storage));
    } else if (auto* grouped = std::get_if<ops::GroupedProduct>(&operation.work)) {
      for (ops::ExpertProjection& part : grouped->parts) {
        part.weights = [exact = part.weights, format = weight_format(grouped->storage)](std::uint32_t expert) {
          return exact(expert).stored_as(format);
        };
      }
    }
  }
  return block;
}

double cache_tolerance(DataFormat format) {
  if (!is_block_format(format)) return 0;
  return format == DataFormat::kBfp4 ? 0.35 : 0.01;
}

}  // namespace

BlockStages::BlockStages(const Block& block, StageList& stages, ProductStages& products)
    : block_(block), stages_(stages), products_(products) {
  stages.prefix = block.prefix;
  for (const ops::Input& input : block.graph.inputs) place_input(input);
  for (const ops::Operation& operation : block.graph.operations)
    std::visit([&](const auto& work) { lower(operation.stage, work); }, operation.work);
}

/// Where the layer before would have left it.
void BlockStages::place_input(const ops::Input& input) {
  TiledActivation tiled = stages_.place_result(block_.graph[input.id]);
  tiled.buffer.content = tiled_buffer("", with_padded_columns({{input.values, tiled.shape.width}})).content;
  activations_[input.id] = std::move(tiled);
}

const TiledActivation& BlockStages::place(ops::ActivationId id, const std::shared_ptr<const RowOrder>& order) {
  return activations_[id] = stages_.place_result(block_.graph[id], order);
}

template <typename Part>
std::vector<TiledActivation> BlockStages::place_parts(const std::vector<Part>& parts,
                                                      const std::shared_ptr<const RowOrder>& order) {
  std::vector<ops::Activation> shapes;
  shapes.reserve(parts.size());
  for (const Part& part : parts) shapes.push_back(block_.graph[part.result]);
  std::vector<TiledActivation> results = stages_.place_results(shapes, order);
  for (std::size_t part = 0; part < parts.size(); ++part) activations_[parts[part].result] = results[part];
  return results;
}

TiledActivation BlockStages::in_order(ops::ActivationId id, const std::shared_ptr<const RowOrder>& order) {
  const TiledActivation& held = activations_.at(id);
  return held.order == order ? held : reorder_rows(stages_, "ungroup_tokens", held, order);
}

void BlockStages::lower(const std::string& name, const ops::Norm& norm) {
  const TiledActivation& input = activations_.at(norm.input);
  add_norm(stages_, name, norm, input, place(norm.result, input.order));
}

void BlockStages::lower(const std::string& name, const ops::Product& product) {
  TiledActivation input = in_order(product.input);
  if (input.tile_columns() != input.across) input = reorder_rows(stages_, "split_columns", input, nullptr);
  products_.add(name, product, input, place_parts(product.parts, nullptr));
}

void BlockStages::lower(const std::string& name, const ops::HeadProduct& product) {
  const TiledActivation input = in_order(product.input);
  products_.add(name, product, input, place(product.result));
}

void BlockStages::lower(const std::string& name, const ops::Rope& rope) {
  std::vector<TiledActivation> inputs;
  std::vector<TiledActivation> results;
  for (std::size_t index = 0; index < rope.inputs.size(); ++index) {
    inputs.push_back(in_order(rope.inputs[index]));
    results.push_back(place(rope.results[index]));
  }
  add_rope(stages_, name, rope, inputs, results);
}

/// Whole tiles are copied. If the left part ends inside a tile, a product then shifts the right part's columns.
void BlockStages::lower(const std::string& name, const ops::Join& join) {
  const TiledActivation left = in_order(join.left);
  const TiledActivation right = in_order(join.right);
  ops::Activation shape = block_.graph[join.result];
  shape.width = left.head_tiles() * kTileSide + right.shape.width;
  const TiledActivation tiles = stages_.place_result(shape);
  std::vector<RowMove> moves;
  for (std::uint32_t row = 0; row < tiles.tile_rows(); ++row) {
    for (std::uint32_t head = 0; head < shape.heads; ++head) {
      const std::uint32_t first = tiles.page(row, head * tiles.head_tiles());
      moves.push_back({{left.page(row, head * left.head_tiles()), 0}, {first, 0}, left.head_tiles(), kTileSide, 0});
      moves.push_back({{right.page(row, head * right.head_tiles()), 0},
                       {first + left.head_tiles(), 0},
                       right.head_tiles(),
                       kTileSide,
                       1});
    }
  }
  move_rows(stages_, name, {left.buffer, right.buffer}, tiles.buffer, std::move(moves));
  activations_[join.result] = tiles;
  if (left.shape.width % kTileSide == 0) return;
  const ops::HeadProduct shift = {
      .weights = [matrix = gap_closer(left.shape.width, right.shape.width)](std::uint32_t /*head*/) { return matrix; }};
  products_.add(name, shift, tiles, place(join.result), true);
}

void BlockStages::lower(const std::string& name, const ops::Append& append) { append_.emplace(name, append); }

void BlockStages::lower(const std::string& name, const ops::Attend& attend) {
  AttentionStages& attention = attention_.emplace(stages_, block_.attention.value());
  if (append_) {
    const auto& [append_name, append] = *append_;
    attention.add_append(append_name, activations_.at(append.keys),
                         append.values ? std::optional(activations_.at(*append.values)) : std::nullopt);
  }
  activations_[attend.result] =
      attention.add_attention(name, activations_.at(attend.queries), block_.graph[attend.result]);
}

void BlockStages::lower(const std::string& name, const ops::Gate& gate) {
  const TiledActivation& first = activations_.at(gate.gate);
  add_gate(stages_, name, gate, {first, in_order(gate.up, first.order), place(gate.result, first.order)});
}

void BlockStages::lower(const std::string& name, const ops::Add& sum) {
  add_sum(stages_, name, sum, {in_order(sum.first), in_order(sum.second), place(sum.result)});
}

void BlockStages::lower(const std::string& name, const ops::Route& route) {
  const TiledActivation logits = in_order(route.logits);
  ops::Activation shape = block_.graph[route.result];
  shape.heads = route.routing->per_token;
  shape.width = 1;
  add_route(stages_, name, route, logits, activations_[route.result] = stages_.place_result(shape));
}

void BlockStages::lower(const std::string& name, const ops::GroupedProduct& product) {
  const ExpertRows& experts = expert_rows_.try_emplace(product.routing.get(), *product.routing).first->second;
  TiledActivation input = activations_.at(product.input);
  if (input.order != experts.order)
    input =
        reorder_rows(stages_, "group_tokens", input, experts.order, product.routing->choices.size() / input.shape.rows);
  products_.add(name, product, experts, input, place_parts(product.parts, experts.order));
}

void BlockStages::lower(const std::string& name, const ops::SumChoices& sum) {
  const TiledActivation& weights = activations_.at(sum.weights);
  const TiledActivation input = in_order(sum.input, order_by_choice(weights.shape.rows, weights.shape.heads));
  add_weighted_sum(stages_, name, input, weights, place(sum.result));
}

Array BlockStages::output(const OutputAudit& audit) const { return activations_.at(block_.graph.output).read(audit); }

Check BlockStages::check(const OutputAudit& audit) const {
  BlockValues run = {
      .activation = [&](ops::ActivationId id) { return std::optional(activations_.at(id).read(audit)); }};
  BlockTolerances tolerances = {
      .product = [&](const WeightStorage& storage, std::uint32_t /*k*/) { return products_.tolerance(storage); }};
  if (attention_ && append_) {
    run.appended_keys = attention_->read_appended(audit, "keys");
    run.appended_values = attention_->read_appended(audit, "values");
  }
  if (attention_) {
    tolerances.cache = cache_tolerance(block_.attention.value().kv_format);
    tolerances.attention = attention_->precision();
  }
  return check_block(with_stored_weights(block_), run, tolerances);
}

}  // namespace attnsim
