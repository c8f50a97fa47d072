// Brings what release 0.1.0 stored of a chip to the form that ChipFile reads.
#pragma once

#include <string>

namespace YAML {
class Node;
}

namespace attnsim {

/// For a user's chip file. Drops each field's `earlier`, and renames `units` to `unit`. Lines keep their numbers.
void migrate_chip_file(const YAML::Node& root);

/// For the chip in a trace. Adds the fields that it is too old to have, with the values that keep its timing, and drops
/// the units, which were mere labels of values that are in the fields' own.
std::string migrated_recorded_chip(const std::string& yaml);

}  // namespace attnsim
