// The hart's fast path against its careful one, on random programs.
#include "models/tensix/riscv/hart.h"

#include <elf.h>
#include <gtest/gtest.h>

#include "models/common/numbers/random.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint32_t kRamBytes = 256;

std::string elf_of(const std::vector<std::uint32_t>& words) {
  const auto size = static_cast<Elf32_Word>(4 * words.size());
  const Elf32_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB},
                             .e_machine = EM_RISCV,
                             .e_entry = ATTNSIM_CODE_BASE,
                             .e_phoff = sizeof(Elf32_Ehdr),
                             .e_phentsize = sizeof(Elf32_Phdr),
                             .e_phnum = 1};
  const Elf32_Phdr segment = {.p_type = PT_LOAD,
                              .p_offset = sizeof header + sizeof segment,
                              .p_vaddr = ATTNSIM_CODE_BASE,
                              .p_filesz = size,
                              .p_memsz = size};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header)
      .append(reinterpret_cast<const char*>(&segment), sizeof segment)
      .append(reinterpret_cast<const char*>(words.data()), size);
}

std::uint32_t immediate_for(std::uint32_t funct3, Random& random) {
  if (funct3 == 1) return random.below(32);
  return funct3 == 5 ? random.below(32) | random.below(2) << 10 : random.below(4096);
}

/// Few registers, so that results are often used at once. Most loads and stores go to the stack.
std::uint32_t random_instruction(Random& random, std::uint32_t index, std::uint32_t words) {
  const auto below = [&](std::uint32_t bound) { return static_cast<std::uint32_t>(random.below(bound)); };
  const auto reg = [&] { return below(8) == 0 ? 0 : 9 + below(4); };
  const std::uint32_t rd = reg() << 7;
  const std::uint32_t rs1 = reg() << 15;
  const std::uint32_t rs2 = reg() << 20;
  const std::uint32_t base = below(8) == 0 ? rs1 : std::uint32_t{kStackPointer} << 15;
  const std::uint32_t offset = (0 - 4 - 4 * below(8) + (below(8) == 0 ? below(4) : 0)) & 0xFFFU;
  const std::uint32_t step = 4 * (below(words) - index);
  const std::uint32_t funct3 = below(8) << 12;
  const std::uint32_t jump =
      0x6F | (step & 0xFF000) | (step >> 11 & 1) << 20 | (step & 0x7FE) << 20 | (step & 1U << 31);
  const bool runs_straight = words > Stride::kLongestStraight && below(100) != 0;
  if (!runs_straight && below(12) == 0) {
    constexpr std::uint32_t kLink = kReturnAddress;
    constexpr std::uint32_t kStack = kStackPointer;
    const std::uint32_t move_stack = 0x13 | kStack << 7 | kStack << 15 | (0U - 16) << 20;
    const std::uint32_t call = jump | kLink << 7;
    return std::array{jump, call, call, call, call, 0x67 | kLink << 15, move_stack}.at(below(7));
  }
  switch (below(runs_straight ? 6 : 12)) {
    case 0: return 0x33 | rd | funct3 | rs1 | rs2;
    case 1: return 0x33 | rd | 5 * below(2) << 12 | rs1 | rs2 | 0x20U << 25;
    case 2: return 0x33 | rd | funct3 | rs1 | rs2 | 1U << 25;
    case 3: return 0x13 | rd | funct3 | rs1 | immediate_for(funct3 >> 12, random) << 20;
    case 4: return 0x13 | rd | rs1 | below(4096) << 20;
    case 5: return 0x37 | rd | below(1U << 20) << 12;
    case 6:
    case 7: return 0x03 | rd | std::array{0U, 1U, 2U, 2U, 4U, 5U}.at(below(6)) << 12 | base | offset << 20;
    case 8: return 0x23 | (offset & 31) << 7 | below(3) << 12 | base | rs2 | offset >> 5 << 25;
    case 9: return 0x0B | below(4) << 28;
    default:
      return 0x63 | (step & 0x1E) << 7 | (step >> 11 & 1) << 7 | std::array{0U, 1U, 4U, 5U, 6U, 7U}.at(below(6)) << 12 |
             rs1 | rs2 | (step >> 5 & 0x3F) << 25 | (step >> 12 & 1) << 31;
  }
}

/// With room for only one instruction at a time, a hart never sprints.
Hart::Stop run_by_steps(Hart& hart, std::uint64_t limit) {
  Hart::Stop stop = Hart::Stop::kBudget;
  while (stop == Hart::Stop::kBudget && hart.instructions() < limit) stop = hart.run(hart.instructions() + 1);
  return stop;
}

auto state_of(const Hart& hart) {
  Registers registers = hart.registers();
  registers[kScratchRegister] = 0;  // It takes what is written to x0, and no instruction reads it.
  return std::tuple(hart.pc(), hart.time(), hart.instructions(), hart.private_changes(), registers,
                    std::vector(hart.calls().begin(), hart.calls().end()));
}

/// Returns whether the hart can go on.
bool answer(Hart& hart, Hart::Stop stop) {
  if (stop == Hart::Stop::kTrap) hart.finish(1);
  if (stop == Hart::Stop::kLoad) hart.finish_load({hart.address() * 77, hart.address() % 64 == 4 ? 0xF0U : 0});
  if (stop == Hart::Stop::kStore) hart.finish_store();
  return stop != Hart::Stop::kBudget && stop <= Hart::Stop::kMisaligned;
}

TEST(HartTest, SprintingLeavesTheStateAndTimeOfStepping) {
  std::uint64_t instructions = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Random random(seed);
    std::vector<std::uint32_t> words(seed % 8 == 0 ? 1000 : 96);
    for (std::uint32_t index = 0; index < words.size(); ++index)
      words[index] = random_instruction(random, index, words.size());
    const Image image(elf_of(words));
    const RiscvSpec spec = {.multiply_cycles = 1 + random.below(3),
                            .multiply_issue_cycles = 1 + random.below(2),
                            .divide_min_cycles = 1 + random.below(8),
                            .divide_max_cycles = 20 + random.below(20),
                            .mispredict_cycles = 1 + random.below(5),
                            .private_load_cycles = 1 + random.below(3),
                            .l1_load_cycles = 8,
                            .l1_cached_load_cycles = 2};
    Hart quick(image, spec, kRamBytes, 0);
    Hart careful(image, spec, kRamBytes, 0);
    for (bool runs_on = true; runs_on;) {
      const Hart::Stop stop = quick.run(2000);
      ASSERT_EQ(stop, run_by_steps(careful, 2000)) << seed;
      ASSERT_EQ(state_of(quick), state_of(careful)) << seed;
      runs_on = answer(quick, stop);
      answer(careful, stop);
    }
    instructions += quick.instructions();
  }
  EXPECT_GT(instructions, 100000);
}

}  // namespace
}  // namespace attnsim::tensix
