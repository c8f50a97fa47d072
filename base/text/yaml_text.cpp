#include "base/text/yaml_text.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <regex>
#include <sstream>

#include "base/error.h"
#include "base/text/saved_text.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

bool is_within_limits(const YAML::Node& node, int depth, int& budget) {
  if (depth > kMaxYamlDepth || --budget < 0) return false;
  for (const auto& item : node) {
    if (node.IsMap() && !is_within_limits(item.first, depth + 1, budget)) return false;
    if (!is_within_limits(node.IsMap() ? item.second : static_cast<const YAML::Node&>(item), depth + 1, budget))
      return false;
  }
  return true;
}

/// YAML::Load drops a second document without a word, and YAML::LoadAll never returns from a stray comma.
void refuse_second_document(const std::string& text) {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  struct Watcher : YAML::EventHandler {
    void OnDocumentStart(Mark /*mark*/) override { ++documents; }
    void OnScalar(Mark mark, Text /*tag*/, YAML::anchor_t /*anchor*/, Text /*value*/) override {
      if (documents > 1) throw YAML::ParserException(mark, "this is a second YAML document; a file holds one");
    }
    void OnDocumentEnd() override {}
    void OnNull(Mark /*mark*/, YAML::anchor_t /*anchor*/) override {}
    void OnAlias(Mark /*mark*/, YAML::anchor_t /*anchor*/) override {}
    void OnSequenceStart(Mark /*mark*/, Text /*tag*/, YAML::anchor_t /*anchor*/,
                         YAML::EmitterStyle::value /*style*/) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(Mark /*mark*/, Text /*tag*/, YAML::anchor_t /*anchor*/,
                    YAML::EmitterStyle::value /*style*/) override {}
    void OnMapEnd() override {}
    int documents = 0;
  } watcher;
  constexpr int kMostDocuments = 100;
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  while (parser.HandleNextDocument(watcher)) {
    if (watcher.documents > kMostDocuments) throw YAML::ParserException({}, "this is not YAML");
  }
}

/// Throws for a line such as `kv_len:1024` or `kv_len=1024`. YAML reads on past it, and would blame a later line.
void blame_joined_value(const std::string& text, int failed_line, const std::string& label) {
  const std::regex joined(R"(^([\w.]{1,80})(=|:\S))");
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; number <= failed_line && std::getline(lines, line); ++number) {
    if (std::smatch key; std::regex_search(line, key, joined))
      throw InputError(fmt::format("{}:{}: write `{}: VALUE`, with a colon and a space", label, number, key.str(1)));
  }
}

}  // namespace

YAML::Node load_yaml(std::string_view bytes, const std::string& label) {
  if (bytes.size() > kMaxYamlMib << 20U)
    throw InputError(fmt::format("{} is larger than the limit of {} MiB", label, kMaxYamlMib));
  const std::string text = plain_text(bytes);
  try {
    refuse_second_document(text);
    const YAML::Node root = YAML::Load(text);
    if (int budget = kMaxYamlValues; is_within_limits(root, 0, budget)) return root;
  } catch (const YAML::Exception& error) {
    blame_joined_value(text, error.mark.line + 1, label);
    // BAD_FILE is yaml-cpp's message for reaching its own limit on depth.
    if (error.msg != YAML::ErrorMsg::BAD_FILE)
      throw InputError(fmt::format("{}:{}: {}", label, error.mark.line + 1, error.msg));
  }
  throw InputError(fmt::format("{} may nest {} deep and have {} values", label, kMaxYamlDepth, kMaxYamlValues));
}

}  // namespace attnsim
