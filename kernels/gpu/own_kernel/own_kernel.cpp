// A user's kernel in one C++ file, run by its path.
#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/gpu/common/attention_buffers.h"
#include "kernels/gpu/common/attention_check.h"
#include "kernels/gpu/common/buffers.h"
#include "kernels/gpu/toolchain/host_compiler.h"
#include "kernels/workloads/attention/mask.h"
#include "models/common/numbers/normal.h"
#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

using gpu::Element;
using gpu::Global;

/// A kernel cannot tell a user's page table from a shuffled one, so it need not declare that.
AttentionFeatures features_of(const gpu::Features& honoured) {
  AttentionFeatures features = {AttentionFeature::kPageTable};
  if (honoured.score_scale) features.push_back(AttentionFeature::kScoreScale);
  if (honoured.soft_cap) features.push_back(AttentionFeature::kSoftCap);
  if (honoured.sinks) features.push_back(AttentionFeature::kSinks);
  if (honoured.chunk) features.push_back(AttentionFeature::kChunk);
  if (honoured.v_is_k) features.push_back(AttentionFeature::kValuesAreKeys);
  if (honoured.fp8) features.push_back(AttentionFeature::kFp8Cache);
  return features;
}

class OwnKernel final : public GpuPlan, private gpu::Host {
 public:
  explicit OwnKernel(const GpuPlanContext& context) : context_(&context) {
    const std::string path = context.settings.text("kernel");
    if (!context.inputs.from_disk(path)) {
      throw InputError(
          "a GPU kernel of your own is host code, and a replay never runs what a trace brings. Extract it "
          "with `attnsim export --sources`, read it, and name it with kernel=FILE");
    }
    description = std::filesystem::path(path).filename();
    const LoadedKernel kernel = load_own_kernel(path);
    for (const auto& [file, text] : kernel.sources) {
      const std::filesystem::path normal = file.lexically_normal();
      program.sources[file.filename()] = program.sources[normal] = context.inputs.keep_source(file, text, path);
    }
    program.checks_races_in_inputs = true;
    run_plan(kernel);
    for (const std::string& key : context.settings.given_keys()) {
      if (key.starts_with("param.") && std::ranges::count(parameters_, key) == 0)
        throw InputError(key, fmt::format("{} has no key {}{}", description, key, suggestion(key, parameters_)));
    }
    if (work_) description += ": " + work_->describe();
    context_ = nullptr;
  }

  std::optional<Check> check(gpu::World& world) const override {
    std::optional<Check> attention;
    if (work_) attention = check_attention(*work_, read_attention(world, *work_, output_place(attention_), true));
    if (expected_.empty()) return attention;
    constexpr double kBufferTolerance = 0.01;
    ErrorTally tally(kBufferTolerance);
    for (const Expected& expected : expected_) {
      tally.add_in_runs(expected.actual(world, true), expected.values);
      tally.end_group([&](std::uint64_t first, std::uint64_t count) {
        return fmt::format("'{}', values {} to {}", program.buffers[expected.place.buffer].name, first,
                           first + count - 1);
      });
    }
    const Check buffers = tally.result();
    return attention && (buffers.passed || !attention->passed) ? *attention : buffers;
  }

  double flops() const override { return work_ ? work_->flops() : 0; }

  std::optional<Array> output(gpu::World& world) const override {
    if (work_) return read_attention(world, *work_, output_place(attention_), false);
    if (expected_.empty()) return std::nullopt;
    return Array{{expected_.front().values.size()}, expected_.front().actual(world, false)};
  }

 private:
  struct Expected {
    Global place;
    std::vector<float> values;
    Element element;

    std::vector<float> actual(gpu::World& world, bool report) const {
      std::vector<float> result(values.size());
      read_back(world, place, element, result, report);
      return result;
    }
  };

  void run_plan(const LoadedKernel& kernel) try { kernel.plan(*this); } catch (const InputError&) {
    throw;
  } catch (const NotModelled&) {
    throw;
  } catch (const std::exception& error) {
    refuse(fmt::format("plan() throws an exception: {}", error.what()));
  } catch (...) {
    refuse("plan() throws an exception");
  }

  std::uint32_t sms() const override { return context_->chip.sms; }
  [[noreturn]] void refuse(const std::string& reason) override { throw InputError(description + ": " + reason); }

  std::int64_t parameter(const std::string& name, std::int64_t otherwise) override {
    const std::string& key = parameters_.emplace_back("param." + lowercase(name));
    Settings& settings = context_->settings;
    if (!settings.is_given(key)) return otherwise;
    const std::string text = settings.text(key);
    if (const std::optional<bool> flag = parse_flag(text)) return *flag;
    return integer_within(text, INT64_MIN, INT64_MAX, key);
  }

  const gpu::Attention& attention(const gpu::Features& honoured) override {
    if (work_) return attention_;
    if (Mask::is_wanted(context_->settings)) throw NotModelled("a kernel of your own is not given a mask");
    work_ = gpu_workload(*context_, {.features = features_of(honoured)});
    return attention_ = place_attention(program, *work_, StaleSlots::from(context_->settings));
  }

  Global buffer(const std::string& name, std::uint64_t bytes) override { return program.add({name, bytes}); }

  Global random(const std::string& name, std::uint64_t values, Element element) override {
    const std::uint64_t stream = mix(context_->settings.wide_integer("seed")) + program.buffers.size();
    return sequence(name, values, element,
                    [stream](std::uint64_t first, std::span<float> part) { fill_normal(stream, first, part); });
  }

  Global input(const std::string& name, std::vector<float> values, Element element) override {
    const std::size_t count = values.size();
    return sequence(name, count, element, [all = std::move(values)](std::uint64_t first, std::span<float> part) {
      std::copy_n(&all[first], part.size(), part.begin());
    });
  }

  template <typename Source>
  Global sequence(const std::string& name, std::uint64_t values, Element element, Source source) {
    constexpr std::uint32_t kRow = 1U << 20;
    if (values > std::uint64_t{1} << 48) refuse(fmt::format("'{}' is larger than any memory", name));
    gpu::Buffer made =
        matrix_buffer(name, 1, kRow, element,
                      [source = std::move(source)](std::uint64_t row, std::uint32_t column, std::span<float> part) {
                        source(row * kRow + column, part);
                      });
    made.bytes = values * bytes_of(element);
    return program.add(std::move(made));
  }

  Global table(const std::string& name, const std::vector<std::int32_t>& entries, std::uint32_t columns) override {
    if (columns == 0 || entries.size() % columns != 0)
      refuse(fmt::format("table '{}' is not made of whole rows", name));
    return program.add(table_buffer(name, entries, columns));
  }

  void expect(Global place, std::vector<float> values, Element element) override {
    if (place.buffer >= program.buffers.size() || place.offset < 0 || values.empty() ||
        place.offset + values.size() * bytes_of(element) > program.buffers[place.buffer].bytes)
      refuse("the expected values do not lie within a buffer");
    expected_.push_back({place, std::move(values), element});
  }

  void launch(gpu::Launch grid) override { program.launches.push_back(std::move(grid)); }

  const GpuPlanContext* context_;  ///< Only while the user's `plan` runs.
  std::vector<std::string> parameters_;
  std::optional<Workload> work_;
  gpu::Attention attention_;
  std::vector<Expected> expected_;
};

}  // namespace

Kernel own_kernel_gpu_kernel() {
  const Key parameter = keys::tuning("param.NAME", keys::text(), "",
                                     "A whole number or a flag, which the kernel reads as host.parameter(NAME)");
  return {kKernelFile, "Your own kernel, by its path; param.NAME=N sets its parameters",
          joined({gpu_attention_keys(), {parameter}}), Planner::of<OwnKernel>()};
}

}  // namespace attnsim
