#include "kernels/tensix/program/arguments.h"

#include <fmt/core.h>

#include <bit>

#include "base/error.h"
#include "base/text/text.h"
#include "models/tensix/program/abi.h"

namespace attnsim::user_program {
namespace {

/// Recursive descent over: sum = product {(+|-) product}; product = term {* term}; term = number | $name | $name(...).
class Expression {
 public:
  Expression(std::string_view text, const ArgumentScope& scope, const std::string& path)
      : text_(text), rest_(text), scope_(scope), path_(path) {}

  std::int64_t whole() {
    if (text_.size() > 256) fail("it is too long");
    const std::int64_t value = sum();
    if (!trimmed(rest_).empty()) fail(fmt::format("cannot read '{}'", rest_));
    return value;
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    throw InputError(path_, fmt::format("{}: in '{}', {}", path_, text_, why));
  }

  bool accept(char symbol) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string word() {
    rest_ = trimmed(rest_);
    const std::string_view taken = rest_.substr(0, rest_.find_first_of("+-*() "));
    rest_.remove_prefix(taken.size());
    return std::string(taken);
  }

  std::int64_t bounded(double value) const {
    if (value < INT32_MIN || value > UINT32_MAX) fail("the value does not fit in 32 bits");
    return static_cast<std::int64_t>(value);
  }

  std::int64_t sum() {
    std::int64_t value = accept('-') ? -product() : product();
    while (true) {
      const bool adds = accept('+');
      if (!adds && !accept('-')) return bounded(static_cast<double>(value));
      value += adds ? product() : -product();
    }
  }

  std::int64_t product() {
    std::int64_t value = term();
    while (accept('*')) value = bounded(static_cast<double>(value) * static_cast<double>(term()));
    return value;
  }

  std::int64_t term() {
    if (accept('(')) return closed(sum());
    if (!accept('$')) {
      const std::string number = word();
      const std::optional<std::int64_t> value = parse_integer(number);
      if (!value) fail(fmt::format("'{}' is no number; a buffer's address is written $NAME", number));
      return bounded(static_cast<double>(*value));
    }
    const std::string name = word();
    return accept('(') ? closed(call(name)) : variable(name);
  }

  std::int64_t closed(std::int64_t value) {
    if (!accept(')')) fail("a ')' is missing");
    return value;
  }

  std::int64_t element(const std::vector<std::uint32_t>& values, std::int64_t index) const {
    if (index < 0 || index >= std::ssize(values))
      fail(fmt::format("{} is outside the grid of {}", index, scope_.chip.name));
    return values[index];
  }

  std::int64_t call(const std::string& name) {
    if (name == "noc_x") return element(scope_.chip.tensix_columns, sum());
    if (name == "noc_y") return element(scope_.chip.tensix_rows, sum());
    if (name == "semaphore") return ATTNSIM_SEMAPHORE_BASE + ATTNSIM_SEMAPHORE_STRIDE * sum();
    if (name != "accessor")
      fail(fmt::format("${}() is unknown; there are $noc_x, $noc_y, $semaphore and $accessor", name));
    accept('$');
    const tensix::Buffer& tensor = buffer(word());
    constexpr std::int64_t kInDram = 2;
    if (tensor.placement == tensix::Placement::kDramInterleaved) return kInDram;
    if (tensor.placement != tensix::Placement::kL1Interleaved)
      throw NotModelled(path_ + ": accessors are modelled for interleaved buffers only");
    return 0;
  }

  std::int64_t variable(const std::string& name) const {
    if (name != "core_index" && name != "core_x" && name != "core_y") return buffer(name).address;
    if (!scope_.core) fail(fmt::format("${} differs from core to core, so it belongs in runtime_args", name));
    if (name == "core_index") return scope_.core_index;
    return name == "core_x" ? scope_.core->x : scope_.core->y;
  }

  const tensix::Buffer& buffer(const std::string& name) const {
    std::vector<std::string> names = {"core_index", "core_x", "core_y"};
    for (const tensix::Buffer& candidate : scope_.program.buffers) {
      if (candidate.name == name) return candidate;
      names.push_back(candidate.name);
    }
    fail(fmt::format("no buffer is named '{}'{}", name, suggestion(name, names)));
  }

  std::string_view text_;
  std::string_view rest_;
  const ArgumentScope& scope_;
  const std::string& path_;
};

}  // namespace

std::uint32_t evaluate(const std::string& text, const ArgumentScope& scope, const std::string& path) {
  // Any name at all may follow a lone $.
  for (const tensix::Buffer& buffer : scope.program.buffers) {
    if (text == "$" + buffer.name) return buffer.address;
  }
  if (const std::optional<bool> flag = parse_flag(text)) return *flag ? 1 : 0;
  const std::optional<double> number = parse_number(text);
  if (number && (text.find('.') != std::string::npos || !parse_integer(text)))
    return std::bit_cast<std::uint32_t>(static_cast<float>(*number));
  return static_cast<std::uint32_t>(Expression(text, scope, path).whole());
}

std::vector<std::uint32_t> evaluate(const std::vector<std::string>& texts, const ArgumentScope& scope,
                                    const std::string& path) {
  std::vector<std::uint32_t> words(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) words[i] = evaluate(texts[i], scope, fmt::format("{}.{}", path, i));
  return words;
}

}  // namespace attnsim::user_program
