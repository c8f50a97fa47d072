// From the residual stream to the output projection, for ordinary and for latent attention.
#include <fmt/core.h>

#include <cmath>
#include <memory>

#include "kernels/workloads/layer/graph/builder.h"

namespace attnsim {
namespace {

class AttentionHalf {
 public:
  using Id = ops::ActivationId;

  AttentionHalf(BlockBuilder& builder, const std::vector<std::uint32_t>& positions)
      : builder_(builder),
        spec_(builder.spec().attention.value()),
        storage_(builder.recipe().storage.attention),
        positions_(std::make_shared<const std::vector<std::uint32_t>>(positions)) {}

  Id add(Id stream) {
    const Id normed = builder_.norm("attention_norm", stream, builder_.spec().names.attention_norm);
    if (spec_.has_sinks && !builder_.weights().is_random()) {
      builder_.block().attention.value().sinks =
          builder_.weights().terms({module("sinks")}, Pick::all(spec_.heads)).to_array().values;
    }
    const Id attended = attend_by_kind(normed);
    // Values that come from the keys' projection have their columns in the keys' order.
    const Pick inputs = spec_.projects_values ? Pick::all(builder_[attended].columns()) : turned_heads(spec_.heads);
    const Pick outputs = Pick::all(builder_.spec().hidden_size);
    BlockBuilder::Part part = {"output_projection",
                               builder_.weights().matrix({module("o_proj.weight")}, inputs, outputs)};
    if (spec_.has_output_bias) part.bias = builder_.weights().terms({module("o_proj.bias")}, outputs);
    return builder_.last_product("output_projection", attended, part, storage_);
  }

 private:
  std::string module(std::string_view name) const {
    return fmt::format("{}.{}", builder_.spec().names.attention, name);
  }

  /// With the columns that RoPE pairs as neighbours.
  Pick in_pairs(const Pick& heads, std::uint32_t width) const {
    if (!spec_.rope || spec_.rope->pairs_neighbours) return heads;
    return heads.paired(width, spec_.rope->paired_columns(width));
  }
  Pick turned_heads(std::uint32_t heads) const { return in_pairs(Pick::all(heads * spec_.head_dim), spec_.head_dim); }

  BlockBuilder::Part heads_part(const std::string& name, std::string_view projection, Id input, const Pick& outputs,
                                std::uint32_t heads) const {
    return builder_.part(name, module(projection), input, outputs, spec_.has_qkv_bias, heads);
  }

  Id attend_by_kind(Id normed) {
    if (spec_.latent) return attend_latent(normed);
    return spec_.shares_cache ? attend_shared_cache(normed) : attend_heads(normed);
  }

  Id attend_shared_cache(Id normed) {
    const BlockBuilder::Part part = heads_part("q", "q_proj", normed, turned_heads(spec_.heads), spec_.heads);
    const Id projected = builder_.product("query_projection", normed, {part}, storage_).front();
    Id queries = head_norm(projected, spec_.head_norm, "q_norm");
    if (spec_.rope) add_rope({&queries}, {});
    return attend_cache(queries);
  }

  Id attend_heads(Id normed) {
    const std::uint32_t dim = spec_.head_dim;
    const std::uint32_t stored_dim = spec_.has_output_gate ? 2 * dim : dim;
    std::vector<BlockBuilder::Part> parts = {
        heads_part("q", "q_proj", normed, in_pairs(Pick::of_parts(spec_.heads, stored_dim, 0, dim), dim), spec_.heads),
        heads_part("k", "k_proj", normed, turned_heads(spec_.kv_heads), spec_.kv_heads)};
    if (spec_.projects_values)
      parts.push_back(heads_part("v", "v_proj", normed, Pick::all(spec_.kv_heads * spec_.v_head_dim), spec_.kv_heads));
    if (spec_.has_output_gate) {
      parts.push_back(
          heads_part("output_gate", "q_proj", normed, Pick::of_parts(spec_.heads, stored_dim, dim, dim), spec_.heads));
    }
    const std::vector<Id> projected = builder_.product("qkv_projection", normed, parts, storage_);
    Id queries = head_norm(projected[0], spec_.head_norm, "q_norm");
    Id keys = head_norm(projected[1], spec_.head_norm, "k_norm");
    const Id values = head_norm(projected[spec_.projects_values ? 2 : 1],
                                spec_.norms_values ? HeadNorm::kWithoutGains : HeadNorm::kNone, "v_norm");
    turn(queries, keys);
    const Id attended = attend(queries, keys, values);
    if (!spec_.has_output_gate) return attended;
    return builder_.gate("attention_gate", "gated_attention", projected.back(), attended, ops::GateFunction::kSigmoid);
  }

  Id head_norm(Id heads, HeadNorm kind, const std::string& name) {
    if (kind == HeadNorm::kNone) return heads;
    const Matrix gains =
        kind == HeadNorm::kLearned
            ? builder_.weights().gains(module(name + ".weight"), turned_heads(1), builder_.spec().gain_offset)
            : matrix_of(1, builder_[heads].width, [](auto /*row*/, auto /*column*/) { return 1.0F; });
    return builder_.norm("qk_norm", name, heads, gains, builder_.spec().norm_epsilon);
  }

  /// The keys' expansion is absorbed into the queries, and the values' applied after attention.
  Id attend_latent(Id normed) {
    const LatentSpec& latent = *spec_.latent;
    const std::uint32_t rank = spec_.v_head_dim;
    const std::uint32_t turned = spec_.head_dim - rank;
    const auto compressed = [&](const std::string& name, std::uint32_t first, std::uint32_t width) {
      const Pick columns = Pick::of_parts(1, spec_.head_dim, first, width);
      return heads_part(name, "kv_a_proj_with_mqa", normed, first == 0 ? columns : in_pairs(columns, width), 1);
    };
    std::vector<BlockBuilder::Part> parts = {compressed("latent", 0, rank), compressed("k_rope", rank, turned)};
    if (latent.query_rank != 0) {
      parts.push_back(heads_part("q_latent", "q_a_proj", normed, Pick::all(latent.query_rank), 1));
    } else {
      for (const BlockBuilder::Part& part : query_parts("q_proj", normed)) parts.push_back(part);
    }
    const std::vector<Id> projected = builder_.product("qkv_projection", normed, parts, storage_);
    const Id values = latent_norm(projected[0], "kv_a_layernorm");
    std::vector<Id> queries(projected.begin() + 2, projected.end());
    if (latent.query_rank != 0) {
      const Id narrow = latent_norm(projected[2], "q_a_layernorm");
      queries = builder_.product("query_projection", narrow, query_parts("q_b_proj", narrow), storage_);
    }
    const Id absorbed = expand("absorb_keys", queries[0], true);
    Id turned_keys = projected[1];
    turn(queries[1], turned_keys);
    const Id whole_queries = join("q", absorbed, queries[1]);
    return expand("expand_values", attend(whole_queries, join("k", values, turned_keys), std::nullopt), false);
  }

  std::vector<BlockBuilder::Part> query_parts(std::string_view projection, Id input) const {
    const std::uint32_t plain = spec_.latent->plain_dim;
    const std::uint32_t turned = spec_.head_dim - spec_.v_head_dim;
    const Pick turned_columns = in_pairs(Pick::of_parts(spec_.heads, plain + turned, plain, turned), turned);
    const Pick plain_columns = Pick::of_parts(spec_.heads, plain + turned, 0, plain);
    return {builder_.part("q_plain", module(projection), input, plain_columns, false, spec_.heads),
            builder_.part("q_rope", module(projection), input, turned_columns, false, spec_.heads)};
  }

  Id latent_norm(Id input, const std::string& name) {
    constexpr double kEpsilon = 1e-6;  // transformers does not give these norms the config's.
    const Matrix gains = builder_.weights().gains(module(name + ".weight"), Pick::all(builder_[input].width));
    return builder_.norm("latent_norm", builder_[input].name + "_norm", input, gains, kEpsilon);
  }

  /// Multiplies each head by its part of `kv_b_proj`: the keys' part into the latent space, or the values' out of it.
  Id expand(const std::string& stage, Id input, bool is_of_keys) {
    const LatentSpec& latent = *spec_.latent;
    const std::uint32_t rank = spec_.v_head_dim;
    const std::uint32_t both = latent.plain_dim + latent.value_dim;
    const WeightPlace place = {module("kv_b_proj.weight"), !is_of_keys};
    const auto matrices = std::make_shared<std::vector<Matrix>>();
    for (std::uint32_t head = 0; head < spec_.heads; ++head) {
      const Pick own = is_of_keys
                           ? Pick::of_parts(1, spec_.heads * both, head * both, latent.plain_dim)
                           : Pick::of_parts(1, spec_.heads * both, head * both + latent.plain_dim, latent.value_dim);
      matrices->push_back(is_of_keys ? builder_.weights().matrix(place, own, Pick::all(rank), rank)
                                     : builder_.weights().matrix(place, Pick::all(rank), own));
    }
    const Id result = builder_.activation({stage, builder_[input].rows, spec_.heads, matrices->front().columns});
    builder_.append({stage, ops::HeadProduct{input, [matrices](auto head) { return matrices->at(head); }, result}});
    return result;
  }

  Id join(const std::string& name, Id left, Id right) {
    const Id result = builder_.activation(
        {name, builder_[left].rows, builder_[left].heads, builder_[left].width + builder_[right].width});
    builder_.append({"join_heads", ops::Join{left, right, result}});
    return result;
  }

  Id attend(Id queries, Id keys, std::optional<Id> values) {
    builder_.append({"kv_append", ops::Append{keys, values}});
    return attend_cache(queries);
  }

  Id attend_cache(Id queries) {
    const Id result = builder_.activation({"attention", builder_[queries].rows, spec_.heads, spec_.v_head_dim});
    builder_.append({"attention", ops::Attend{queries, result}});
    return result;
  }

  /// Applies RoPE to both, and the temperature to the queries.
  void turn(Id& queries, Id& keys) {
    const bool is_tempered = spec_.temperature.slope != 0;
    if (is_tempered) add_rope({&queries}, spec_.temperature);
    if (spec_.rope) add_rope(is_tempered ? std::vector{&keys} : std::vector{&queries, &keys}, {});
  }

  void add_rope(const std::vector<Id*>& operands, const QueryTemperature& temperature) {
    const std::uint32_t width = builder_[*operands.front()].width;
    ops::Rope rope = {.cosines = table(width, temperature, true), .sines = table(width, temperature, false)};
    for (Id* operand : operands) {
      rope.inputs.push_back(*operand);
      *operand = builder_.activation_like(*operand, builder_[*operand].name + "_turned");
      rope.results.push_back(*operand);
    }
    builder_.append({"rope", rope});
  }

  Matrix table(std::uint32_t width, const QueryTemperature& temperature, bool is_of_cosines) const {
    const std::uint32_t length = builder_.recipe().attention.value().longest_kv();
    const std::vector<double> frequencies = spec_.rope ? spec_.rope->frequencies(width, length) : std::vector<double>{};
    const double amplitude = spec_.rope ? spec_.rope->amplitude : 1;
    return matrix_of(positions_->size(), width / 2, [=, positions = positions_](auto row, auto pair) {
      const std::uint32_t position = (*positions)[row];
      const std::uint32_t periods = (position + temperature.offset) / temperature.period;
      const bool turns = pair < frequencies.size();
      const double angle = turns ? position * frequencies[pair] : 0;
      const double factor = (1 + temperature.slope * std::log1p(periods)) * (turns ? amplitude : 1);
      return static_cast<float>(factor * (is_of_cosines ? std::cos(angle) : std::sin(angle)));
    });
  }

  BlockBuilder& builder_;
  const AttentionSpec& spec_;
  WeightStorage storage_;
  std::shared_ptr<const std::vector<std::uint32_t>> positions_;
};

}  // namespace

ops::ActivationId add_attention(BlockBuilder& builder, ops::ActivationId stream,
                                const std::vector<std::uint32_t>& positions) {
  return AttentionHalf(builder, positions).add(stream);
}

}  // namespace attnsim
