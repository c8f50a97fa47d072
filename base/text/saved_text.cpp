#include "base/text/saved_text.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <boost/algorithm/string/replace.hpp>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {

std::string plain_text(std::string_view bytes) {
  if (bytes.size() > INT32_MAX) throw InputError("a text file may have 2 GiB");
  const auto size = static_cast<std::int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark = 0;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
  std::string text;
  icu::UnicodeString(bytes.data() + mark, size - mark, encoding != nullptr ? encoding : "UTF-8").toUTF8String(text);
  for (const auto& [saved, plain] : {std::pair("\r\n", "\n"), std::pair("\r", "\n"), std::pair("\u00A0", " ")})
    boost::replace_all(text, saved, plain);

  constexpr std::string_view kFence = "```";
  if (!trimmed(text).starts_with(kFence) || !trimmed(text).ends_with("\n```")) return text;
  text.erase(text.rfind(kFence));
  const std::size_t start = text.find(kFence);
  return text.erase(start, text.find('\n', start) - start);
}

}  // namespace attnsim
