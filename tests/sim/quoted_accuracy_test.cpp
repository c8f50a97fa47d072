// The figures that scripts/accuracy records must be those that the pages and the program quote.
#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "base/files/files.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

YAML::Node accuracy_record() { return YAML::LoadFile(source_path("sim/result/accuracy.yaml")); }

/// The percentages in the page's row of errors that has this cell.
std::vector<double> percentages_in_row(const std::string& page, const std::string& cell) {
  std::vector<double> percentages;
  for (const std::string& line : split(read_file(source_path(page)), "\n")) {
    if (!line.starts_with("| " + cell + " |")) continue;
    for (const std::string& text : split(line, "|")) {
      if (text.ends_with('%')) percentages.push_back(std::stod(text));
    }
  }
  return percentages;
}

std::vector<double> recorded_figures(const YAML::Node& table, const std::string& fields) {
  std::vector<double> figures;
  for (const std::string& field : split(fields, " ")) {
    if (table[field]) figures.push_back(table[field].as<double>());
  }
  return figures;
}

TEST(QuotedAccuracy, TheManualAndTheReadmeHaveTheRecordedFigures) {
  const YAML::Node record = accuracy_record();
  ASSERT_GT(record.size(), 0);
  for (const auto& entry : record) {
    const YAML::Node table = entry.second;
    EXPECT_EQ(
        percentages_in_row("docs/accuracy.md", fmt::format("`{}`", entry.first.Scalar())),
        recorded_figures(table, "mean_error_pct long_pct fitted_pct held_out_pct median_pct worst_pct regret_pct"))
        << entry.first;
    EXPECT_EQ(percentages_in_row("README.md", table["timed"].Scalar()),
              recorded_figures(table, table["in_readme"] ? "mean_error_pct held_out_pct" : ""))
        << entry.first;
  }
}

TEST(QuotedAccuracy, ARunAndTheReadmesExampleOfOneHaveTheRecordedFigure) {
  const auto error = accuracy_record()["foundry_attention"]["mean_error_pct"].as<double>();
  const std::string line = fmt::format("accuracy  {:.1f}% mean error against silicon on foundry_attention", error);
  EXPECT_THAT(run_cli({"run", "kv_len=32", "--timing-only"}).out, testing::HasSubstr(line));
  EXPECT_THAT(read_file(source_path("README.md")), testing::HasSubstr(line));
}

TEST(QuotedAccuracy, OurOwnTablesAreKeptWhole) {
  for (const auto& entry : accuracy_record()) {
    if (entry.second["chips"][0].Scalar() != "h100" || entry.second["none_fitted"]) continue;
    const std::string table = read_file(source_path("tests/measured/h100/" + entry.first.Scalar() + ".csv"));
    EXPECT_GT(split(table, "\n").size(), entry.second["rows"].as<std::size_t>()) << entry.first;
  }
}

}  // namespace
}  // namespace attnsim::test
