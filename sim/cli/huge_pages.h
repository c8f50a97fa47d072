#pragma once

namespace attnsim {

/// Asks for huge pages under the heap's next 96 MiB. A simulation touches thousands of small pages in turn, more than
/// the host keeps translations for. It changes malloc's settings for the whole process.
void prefer_huge_pages();

}  // namespace attnsim
