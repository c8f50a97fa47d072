#include "kernels/workloads/attention/workload.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "kernels/workloads/attention/variants.h"
#include "kernels/workloads/model/model_attention.h"
#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

constexpr std::uint32_t kMaxBatch = 4096;
constexpr std::uint32_t kMaxHeads = 1024;
constexpr std::uint32_t kMaxHeadDim = Probes::kMostHeadDim;
constexpr std::uint32_t kMaxLength = 1U << 24;

using ArrayRef = std::shared_ptr<const Array>;

ArrayRef load_tensor(Settings& settings, Inputs& inputs, std::string_view key) {
  if (!settings.has(key)) return nullptr;
  const std::string path = settings.text(key);
  const NpyView view(inputs.file(path), path);
  if (view.size() == 0) throw InputError(fmt::format("{} is empty: its shape is {}", path, shape_text(view.shape())));
  if (view.shape().size() != 4) {
    throw InputError(key, fmt::format("{} must be [batch, heads, length, dim], but {} has shape {}", key, path,
                                      shape_text(view.shape())));
  }
  auto array = std::make_shared<Array>(view.to_array());
  const auto bad = std::ranges::find_if(array->values, [](float value) { return !std::isfinite(value); });
  if (bad != array->values.end()) {
    const std::size_t at = bad - array->values.begin();
    throw InputError(fmt::format("{} holds {} at element {}; inputs must be finite as float32", path, view[at], at));
  }
  return array;
}

/// One extent of the problem, from whichever tensors have it, else from its key. They must all agree.
class Extents {
 public:
  using Source = std::pair<const ArrayRef&, std::string_view>;
  explicit Extents(Settings& settings) : settings_(settings) {}

  static std::optional<std::size_t> of_tensors(std::string_view what, std::size_t axis,
                                               std::initializer_list<Source> sources) {
    std::optional<std::size_t> extent;
    for (const Source& source : sources) {
      if (!source.first) continue;
      if (extent && *extent != source.first->shape[axis]) {
        throw InputError(fmt::format("the tensors disagree on {}: {} has {}, another {}", what, source.second,
                                     source.first->shape[axis], *extent));
      }
      extent = source.first->shape[axis];
    }
    return extent;
  }

  std::uint32_t get(std::string_view key, std::uint32_t otherwise, std::uint32_t limit, std::size_t axis,
                    std::initializer_list<Source> sources) const {
    const std::optional<std::size_t> extent = of_tensors(key, axis, sources);
    if (extent && *extent > limit)
      throw InputError(fmt::format("the tensors' {} is {}, above the limit of {}", key, *extent, limit));
    if (!settings_.is_given(key)) return extent.value_or(otherwise);
    const std::uint32_t given = settings_.integer(key);
    if (extent && *extent != given)
      throw InputError(key, fmt::format("{} is {}, but the tensors have {}", key, given, *extent));
    return given;
  }

  /// A length may be shorter than its tensor, which makes a ragged batch.
  std::vector<std::uint32_t> lengths(std::string_view key, std::optional<std::size_t> of_mask,
                                     std::initializer_list<Source> sources) const {
    std::optional<std::size_t> extent = of_tensors(key, 2, sources);
    if (!extent && !settings_.is_given(key)) extent = of_mask;
    const auto limit = static_cast<std::uint32_t>(std::min<std::size_t>(extent.value_or(kMaxLength), kMaxLength));
    if (extent && *extent == limit && !settings_.is_given(key)) return {limit};
    if (extent && !settings_.is_given(key))
      throw InputError(fmt::format("the tensors' {} is above the limit of {}", key, limit));
    return settings_.has(key) ? settings_.integers(key, limit) : std::vector{1U};
  }

 private:
  Settings& settings_;
};

void spread_over_batch(std::vector<std::uint32_t>& lengths, std::uint32_t batch, std::string_view key) {
  if (lengths.size() == 1) lengths.assign(batch, lengths.front());
  if (lengths.size() != batch)
    throw InputError(key, fmt::format("{} lists {} lengths, but batch is {}", key, lengths.size(), batch));
}

void check(const Workload& work) {
  if (work.heads % work.kv_heads != 0) {
    throw InputError("heads", fmt::format("heads ({}) must be a multiple of kv_heads ({})", work.heads, work.kv_heads));
  }
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    if (work.causal && work.q_len[sequence] > work.kv_len[sequence]) {
      throw InputError("q_len", fmt::format("q_len ({}) exceeds kv_len ({}), so a causal query would see no key",
                                            work.q_len[sequence], work.kv_len[sequence]));
    }
  }
}

void follow_model(const std::string& name, Inputs& inputs) { model_named(name, inputs); }

bool wants_probes(Settings& settings, const Inputs& inputs) {
  if (!settings.is_given("tensors") && inputs.has_mark(kNormalTensorsMark)) return false;
  return settings.choice("tensors") == "probing";
}

void add_probes(Workload& work, const Probes::Options& options) {
  std::vector<Probes::KeyRange> seen;
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence)
    seen.emplace_back(work.visible_keys(sequence, 0).first, work.kv_len[sequence]);
  const Probes::Shape shape = {work.head_dim, work.v_head_dim, work.scale(), work.soft_cap, work.v_is_k};
  work.probes = std::make_shared<const Probes>(shape, std::move(seen), options);
  work.query = work.query.with_probes(work.probes, TensorRole::kQuery);
  work.key = work.key.with_probes(work.probes, TensorRole::kKey);
  work.value = work.value.with_probes(work.probes, TensorRole::kValue);
}

/// Refuses a model whose attention over so many `keys` is not modelled.
ModelAttention attention_of_model(Settings& settings, Inputs& inputs, std::uint32_t keys) {
  const Model model = model_named(settings.text("model"), inputs);
  return attention_of_layer(model.name, attention_to_run(model, settings, keys), settings);
}

struct GivenTensors {
  ArrayRef query;
  ArrayRef key;
  ArrayRef value;
};

void read_heads(Workload& work, Settings& settings, const ModelAttention& model, const GivenTensors& given,
                bool repeats_kv) {
  const auto& [q, k, v] = given;
  const Extents extents(settings);
  work.heads = extents.get("heads", model.heads, kMaxHeads, 1, {{q, "query"}});
  work.kv_heads =
      extents.get("kv_heads", std::min(model.kv_heads, work.heads), kMaxHeads, 1, {{k, "key"}, {v, "value"}});
  work.head_dim = extents.get("head_dim", model.head_dim, kMaxHeadDim, 3, {{q, "query"}, {k, "key"}});
  const bool is_latent = model.v_head_dim != 0 && work.head_dim == model.head_dim;
  work.v_head_dim =
      extents.get("v_head_dim", is_latent ? model.v_head_dim : work.head_dim, kMaxHeadDim, 3, {{v, "value"}});
  if (work.heads > kMaxHeads || work.head_dim > kMaxHeadDim)
    throw InputError(model.name + " is past the limits on heads or head_dim");
  if (work.heads == model.heads && work.kv_heads == model.kv_heads && work.head_dim == model.head_dim)
    work.model = model.name;
  if (repeats_kv && !settings.is_given("kv_heads") && !k && !v && work.kv_heads != work.heads) {
    work.kv_heads = work.heads;
    if (!work.model.empty()) work.model += " with K and V repeated for each head";
  }
}

void make_tensors(Workload& work, const GivenTensors& given, const std::optional<Probes::Options>& probes) {
  work.query = Tensor(3 * work.seed, work.head_dim, given.query);
  work.key = Tensor(3 * work.seed + 1, work.head_dim, given.key);
  work.value = Tensor(3 * work.seed + 2, work.v_head_dim, given.value);
  if (probes && work.head_dim >= Probes::kLeastHeadDim && !given.query && !given.key && !given.value)
    add_probes(work, *probes);
  if (work.page_table) {
    if (given.key) work.page_table->check_agreement(*given.key, work.kv_len, "keys");
    if (given.value) work.page_table->check_agreement(*given.value, work.kv_len, "values");
    work.key = work.key.with_shared_pages(work.page_table);
    work.value = work.value.with_shared_pages(work.page_table);
  }
  if (work.v_is_k) work.value = work.key.narrowed(work.v_head_dim);
}

std::string lengths_text(const std::vector<std::uint32_t>& lengths) {
  const auto [shortest, longest] = std::ranges::minmax(lengths);
  return shortest == longest ? std::to_string(longest) : fmt::format("{} to {}", shortest, longest);
}

}  // namespace

std::vector<Key> attention_keys() {
  using namespace keys;
  return {
      shape("model", name_or_path(model_preset_names, follow_model), "llama-3-8b",
            "A preset, or a Hugging Face config.json"),
      shape("layer_index", integer(0, INT32_MAX), "", "The layer whose attention runs, from 0, if the model's differ"),
      shape("batch", integer(1, kMaxBatch), "1", "Sequences; a list of lengths sets it"),
      shape("heads", integer(1, kMaxHeads), "", "Query heads; the model's by default"),
      shape("kv_heads", integer(1, kMaxHeads), "", "Key and value heads; the model's by default"),
      shape("head_dim", integer(1, kMaxHeadDim), "", "Width of a query or key; the model's by default"),
      shape("v_head_dim", integer(1, kMaxHeadDim), "", "Width of a value; head_dim by default"),
      shape("q_len", integers(1, kMaxLength), "1",
            "Queries, the last positions of each sequence; a list has one length a sequence"),
      shape("kv_len", integers(1, kMaxLength), "8192", "Keys in the cache; a list has one length a sequence"),
      shape("causal", flag(), "true", "A query sees no later key"),
      shape("window", integer(0, INT32_MAX), "",
            "Keys that a query sees, its own included; 0 is all. The model's by default"),
      shape("chunk", integer(0, INT32_MAX), "",
            "Positions in a chunk; a query sees only keys of its own. 0 is all. The model's by default"),
      shape("score_scale", number(0), "",
            "What multiplies the product of a query and a key; the model's by default, or else 1 / sqrt(head_dim)"),
      shape("soft_cap", number(0), "",
            "A score s becomes soft_cap x tanh(s / soft_cap); 0 is none. The model's by default"),
      shape("sinks", flag(), "",
            "Each head has a seeded logit that takes part of the softmax's weight; as the model by default"),
      storage(
          "v_is_k", flag(), "",
          "Latent attention: V is the first v_head_dim columns of K, and is not read again; as the model by default"),
      shape("left_pad", integer(0, kMaxLength), "0", "Cache positions to skip at the start; kv_len counts them"),
      storage("kv_format", one_of({"bf16", "fp8", "bfp8_b", "bfp4_b"}), "bf16",
              "The format of the cache; fp8 (e4m3) is for GPUs, and the block formats are for Tensix"),
      storage("page_size", integer(0, kMaxLength), "0",
              "Tokens in a page of the cache, on Tensix a multiple of 32; 0 is contiguous"),
      shape("page_table", path(), "",
            "A .npy file of whole numbers, [batch, pages], in place of the shuffled table; sequences may share pages"),
      option("seed", integer(0), "0", "The seed for the random tensors and the page table"),
      option("tensors", one_of({"probing", "normal"}), "probing",
             "The random tensors: with patterns in which one wrong key shows, or plain normal values"),
      shape("query", path(), "", "A .npy file, [batch, heads, q_len, head_dim]"),
      shape("key", path(), "", "A .npy file, [batch, kv_heads, kv_len, head_dim]"),
      shape("value", path(), "", "A .npy file, [batch, kv_heads, kv_len, v_head_dim]"),
      shape("mask", name_or_path(), "", "triton_sdpa only: a .npy file, [batch, 1, q_len, kv_len], or random")};
}

Workload Workload::from(Settings& settings, Inputs& inputs, const WorkloadDefaults& defaults) {
  const GivenTensors given = {load_tensor(settings, inputs, "query"),
                              defaults.key ? defaults.key : load_tensor(settings, inputs, "key"),
                              defaults.key ? defaults.value : load_tensor(settings, inputs, "value")};
  const auto& [q, k, v] = given;
  const Extents extents(settings);
  const auto of_mask = [&](std::size_t axis) {
    return defaults.mask_shape.empty() ? std::nullopt : std::optional(defaults.mask_shape[axis]);
  };

  Workload work;
  work.q_len = extents.lengths("q_len", of_mask(2), {{q, "query"}});
  work.kv_len = extents.lengths("kv_len", of_mask(3), {{k, "key"}, {v, "value"}});
  const ModelAttention model =
      defaults.model ? *defaults.model : attention_of_model(settings, inputs, work.longest_kv());
  const std::size_t listed =
      std::min<std::size_t>(std::max({work.q_len.size(), work.kv_len.size(), of_mask(0).value_or(1)}), kMaxBatch);
  work.batch = extents.get("batch", listed, kMaxBatch, 0, {{q, "query"}, {k, "key"}, {v, "value"}});
  spread_over_batch(work.q_len, work.batch, "q_len");
  spread_over_batch(work.kv_len, work.batch, "kv_len");
  if (defaults.queries_fill_cache && !settings.is_given("q_len") && !q) work.q_len = work.kv_len;
  read_heads(work, settings, model, given, defaults.repeats_kv);

  work.causal = settings.flag("causal");
  work.window = settings.integer_or("window", model.window);
  if (work.window >= work.longest_kv()) work.window = 0;
  work.left_pad = settings.integer("left_pad");
  work.page_size = settings.integer("page_size");
  work.seed = settings.wide_integer("seed");
  const std::string format = settings.choice("kv_format");
  work.kv_format = format == name_of(DataFormat::kFp8) ? DataFormat::kFp8 : format_named(format, "kv_format");
  check(work);
  read_variants(work, settings, inputs, model, v != nullptr);
  refuse_unimplemented(work, defaults.features, defaults.advice);
  make_tensors(work, given, wants_probes(settings, inputs) ? defaults.probes : std::nullopt);
  return work;
}

Workload Workload::after_append(Array queries, Array keys, Array values) const {
  const auto shared = [](Array& rows) { return std::make_shared<const Array>(std::move(rows)); };
  Workload work = *this;
  work.query = Tensor(0, head_dim).with_last_rows(shared(queries), q_len, q_len);
  if (keys.values.empty()) return work;  // A layer that reads another's cache appends nothing.
  work.key = key.with_last_rows(shared(keys), kv_len, q_len);
  work.value = v_is_k ? work.key.narrowed(v_head_dim) : value.with_last_rows(shared(values), kv_len, q_len);
  return work;
}

void Workload::check_appending(const std::vector<std::uint32_t>& rows) const {
  for (std::uint32_t sequence = 0; page_table && sequence < batch; ++sequence) {
    for (std::uint32_t position = kv_len[sequence] - std::min(rows[sequence], kv_len[sequence]);
         position < kv_len[sequence]; ++position) {
      const std::uint32_t page = page_table->pages_of(sequence)[position / page_size];
      if (!page_table->is_shared(page)) continue;
      throw InputError(
          "page_table",
          fmt::format(
              "sequence {} would append its position {} to page {}, which is shared; give it a page of its own there",
              sequence, position, page));
    }
  }
}

float Workload::scale() const { return score_scale != 0 ? score_scale : 1 / std::sqrt(static_cast<float>(head_dim)); }

bool Workload::is_uniform() const {
  const bool changes_work =
      soft_cap != 0 || !sinks.empty() || chunk != 0 || page_table || kv_format == DataFormat::kFp8;
  return std::ranges::min(q_len) == longest_q() && std::ranges::min(kv_len) == longest_kv() && window == 0 &&
         left_pad == 0 && !changes_work;
}

std::uint32_t Workload::longest_q() const { return std::ranges::max(q_len); }
std::uint32_t Workload::longest_kv() const { return std::ranges::max(kv_len); }

std::pair<std::uint32_t, std::uint32_t> Workload::visible_keys(std::uint32_t sequence,
                                                               std::uint32_t query_index) const {
  const std::int64_t own_end = std::int64_t{kv_len[sequence]} - q_len[sequence] + query_index + 1;
  std::int64_t first = std::max<std::int64_t>(window == 0 ? 0 : own_end - window, left_pad);
  if (chunk != 0) first += (own_end - 1 - first) / chunk * chunk;
  return {first, causal ? own_end : kv_len[sequence]};
}

std::uint32_t Workload::end_of_chunk(std::uint32_t sequence, std::uint32_t query_index) const {
  if (chunk == 0) return q_len[sequence];
  const auto [first, end] = visible_keys(sequence, query_index);
  return std::min(q_len[sequence], query_index + 1 + chunk - (end - first));
}

double Workload::flops() const {
  double pairs = 0;
  for (std::uint32_t sequence = 0; sequence < batch; ++sequence) {
    for (std::uint32_t index = 0; index < q_len[sequence]; ++index) {
      const auto [first, end] = visible_keys(sequence, index);
      pairs += end - std::min(first, end);
    }
  }
  return 2 * pairs * heads * (head_dim + v_head_dim);
}

std::string Workload::describe() const {
  std::string text = fmt::format("{}batch {}, {} heads on {}, dim {}", model.empty() ? "" : model + ": ", batch, heads,
                                 kv_heads, head_dim);
  if (v_head_dim != head_dim) text += fmt::format(" (values {})", v_head_dim);
  if (longest_q() > 1) text += fmt::format(", {} {}queries", lengths_text(q_len), causal ? "causal " : "");
  text += fmt::format(", {} {} keys", lengths_text(kv_len), name_of(kv_format));
  if (window != 0) text += fmt::format(", window {}", window);
  if (chunk != 0) text += fmt::format(", chunks of {}", chunk);
  if (score_scale != 0) text += fmt::format(", scale {:.4g}", score_scale);
  if (soft_cap != 0) text += fmt::format(", soft-cap {:g}", soft_cap);
  if (!sinks.empty()) text += ", sinks";
  if (page_size != 0) text += fmt::format(", pages of {}", page_size);
  if (page_table) text += fmt::format(", {} of them in use", page_table->used_pages());
  return text;
}

std::vector<std::uint32_t> shuffled_pages(std::uint32_t count, std::uint64_t seed) {
  std::vector<std::uint32_t> pages(count);
  std::iota(pages.begin(), pages.end(), 0);
  Random random(seed);
  for (std::uint32_t i = count; i > 1; --i) std::swap(pages[i - 1], pages[random.below(i)]);
  return pages;
}

}  // namespace attnsim
