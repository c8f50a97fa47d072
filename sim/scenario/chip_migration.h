// Brings what release 0.1.0 stored of a chip to the form that ChipFile reads.
#pragma once

#include <string>

namespace YAML {
class Node;
}

namespace attnsim {

/// Migrates a user's chip file in place: drops each field's `earlier`, and renames `units` to `unit`.
void migrate_chip_file(const YAML::Node& root);

/// Migrates the chip in a trace. It adds the fields that the chip is too old to have, with values that keep its
/// timing. It drops the units, which that release ignored.
std::string migrated_recorded_chip(const std::string& yaml);

}  // namespace attnsim
