// Keys: their declarations, and reading their values.
#include "kernels/plan/settings.h"

#include <gmock/gmock.h>

#include <functional>
#include <set>

#include "base/error.h"
#include "kernels/plan/kernel.h"

namespace attnsim::test {
namespace {

using testing::ElementsAre;

std::vector<Key> some_keys() {
  using namespace keys;
  return {shape("rows", integer(1, 64), "8", ""),
          shape("lengths", integers(1, 100), "", ""),
          tuning("width", one_of({"16", "32"}), "32", ""),
          tuning("order", one_of({"Rows", "Columns"}), "Rows", ""),
          option("cap", number(0, 50), "", ""),
          option("extra.NAME", text(), "", "")};
}

/// "KEY: MESSAGE" of the error that `read` throws.
std::string refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.key() + ": " + error.what();
  }
  return "";
}

TEST(SettingsTest, AGetterTakesTheDefaultAndTheSpellingFromTheDeclaration) {
  enum class Order : std::uint8_t { kRows, kColumns };
  Settings settings({{"order", "columns"}, {"lengths", "[3, 99]"}, {"cap", "0.5"}, {"extra.x", "y"}}, some_keys());
  EXPECT_EQ(settings.integer("rows"), 8U);
  EXPECT_EQ(settings.integer("width"), 32U);
  EXPECT_EQ(settings.choice("order"), "Columns");
  EXPECT_EQ(settings.choice_as<Order>("order"), Order::kColumns);
  EXPECT_THAT(settings.integers("lengths"), ElementsAre(3, 99));
  EXPECT_EQ(settings.number("cap"), 0.5);
  EXPECT_EQ(settings.text("extra.x"), "y");
}

TEST(SettingsTest, AnErrorCarriesItsKeyAndTheRangeThatApplies) {
  Settings settings({{"rows", "65"}, {"lengths", "[3, 99]"}, {"width", "24"}, {"cap", "51"}}, some_keys());
  EXPECT_EQ(refusal([&] { settings.integer("rows"); }), "rows: rows must be a whole number from 1 to 64, not '65'");
  EXPECT_EQ(refusal([&] { settings.integer_at_most("rows", 1000); }), refusal([&] { settings.integer("rows"); }));
  EXPECT_EQ(refusal([&] { settings.integers("lengths", 50); }),
            "lengths: lengths must be a whole number from 1 to 50, not '99'");
  EXPECT_EQ(refusal([&] { settings.integer("width"); }), "width: width must be one of 16, 32, not '24'");
  EXPECT_EQ(refusal([&] { settings.number("cap"); }), "cap: cap must be a number from 0 to 50, not '51'");
}

TEST(SettingsTest, ReadingAnUndeclaredKeyOrAnotherTypeIsTheKernelsMistake) {
  Settings settings({}, some_keys());
  EXPECT_THROW(settings.text("columns"), std::logic_error);
  EXPECT_THROW(settings.flag("rows"), std::logic_error);
}

TEST(SettingsTest, AKeyIsUsedOnceReadUnlessItIsDisregarded) {
  Settings settings({{"rows", "2"}}, some_keys());
  EXPECT_FALSE(settings.is_used("rows"));
  settings.integer("rows");
  EXPECT_TRUE(settings.is_used("rows"));
  settings.disregard("rows");
  EXPECT_FALSE(settings.is_used("rows"));
}

TEST(KeyTest, ALaterDeclarationReplacesAnEarlierInItsPlace) {
  const std::vector<Key> all = joined({some_keys(), {keys::shape("rows", keys::integer(1, 2), "1", "")}});
  EXPECT_EQ(all.size(), some_keys().size());
  EXPECT_EQ(all.front().type.high, 2);
  EXPECT_EQ(with_default(all, "rows", "2").front().fallback, "2");
}

void read_by_its_type(Settings& settings, const Key& key) {
  using enum KeyType::Kind;
  if (key.type.kind == kFlag) settings.flag(key.name);
  if (key.type.kind == kInteger) settings.wide_integer(key.name);
  if (key.type.kind == kIntegers) settings.integers(key.name);
  if (key.type.kind == kNumber) settings.number(key.name);
  if (key.type.kind == kChoice) settings.choice(key.name);
}

TEST(KernelRegistryTest, EveryKeyHasHelpAndADefaultThatItsTypeAccepts) {
  for (const Kernel& kernel : all_kernels()) {
    Settings settings({}, kernel.keys);
    for (const Key& key : kernel.keys) {
      EXPECT_NE(key.help, "") << kernel.name << " " << key.name;
      if (key.fallback.empty()) continue;
      EXPECT_EQ(refusal([&] { read_by_its_type(settings, key); }), "") << kernel.name;
    }
  }
}

// A scenario locates its files before its kernel is known.
TEST(KernelRegistryTest, KernelsAgreeOnWhichKeysArePaths) {
  using enum KeyType::Kind;
  std::map<std::string_view, std::pair<KeyType::Kind, KeyType::Follow>> first;
  for (const Kernel& kernel : all_kernels()) {
    for (const Key& key : kernel.keys) {
      const KeyType::Kind kind = key.type.kind == kPath || key.type.kind == kNameOrPath ? key.type.kind : kText;
      const std::pair type(kind, key.type.follow);
      EXPECT_EQ(first.try_emplace(key.name, type).first->second, type) << kernel.name << " " << key.name;
    }
  }
}

TEST(KernelRegistryTest, EachFamilyHasOneDefaultAndNoNameTwice) {
  std::set<std::pair<ChipFamily, std::string_view>> names;
  std::vector<ChipFamily> defaults;
  for (const Kernel& kernel : all_kernels()) {
    EXPECT_TRUE(names.emplace(kernel.family(), kernel.name).second) << kernel.name;
    if (kernel.is_default) defaults.push_back(kernel.family());
  }
  EXPECT_THAT(defaults, ElementsAre(ChipFamily::kTensix, ChipFamily::kGpu));
}

}  // namespace
}  // namespace attnsim::test
