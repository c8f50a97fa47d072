#include "models/common/saved_text.h"

#include <iconv.h>

#include "models/common/text.h"

namespace attnsim {
namespace {

std::string as_utf8(std::string bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
  std::string converted(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = converted.data();
  std::size_t unread = bytes.size();
  std::size_t room = converted.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  return unread == 0 ? converted.substr(0, converted.size() - room) : bytes;
}

}  // namespace

std::string plain_text(std::string_view bytes) {
  const std::string decoded = as_utf8(std::string(bytes));
  std::string text;
  for (std::string_view rest = without_bom(decoded); !rest.empty();) {
    const bool is_space = rest.starts_with("\xC2\xA0");
    text += is_space ? ' ' : (rest.front() == '\r' ? '\n' : rest.front());
    rest.remove_prefix(is_space || rest.starts_with("\r\n") ? 2 : 1);
  }
  constexpr std::string_view kFence = "```";
  if (!trimmed(text).starts_with(kFence) || !trimmed(text).ends_with("\n```")) return text;
  text.erase(text.rfind(kFence));
  const std::size_t start = text.find(kFence);
  return text.erase(start, text.find('\n', start) - start);
}

}  // namespace attnsim
