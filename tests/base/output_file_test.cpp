#include "base/files/output_file.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files/files.h"
#include "sim/cli/output_kind.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

void write(const std::string& path, const std::string& text) {
  OutputFile file(path);
  file.stream() << text;
  file.commit();
}

TEST(OutputFileTest, HoldsEveryByteUnderTheLongestName) {
  const TempDir folder;
  const std::string path = folder.path(std::string(255, 'n'));
  std::string text;
  for (int number = 0; number < 50'000; ++number) text += std::to_string(number) + '\xff';
  write(path, text);
  EXPECT_EQ(read_file(path), text);
}

TEST(OutputFileTest, LeavesAReadOnlyFileAlone) {
  const TempDir folder;
  const std::string path = folder.write("result", "kept");
  fs::permissions(folder.path(), fs::perms::all);
  fs::permissions(path, fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read);
  constexpr uid_t kNobody = 65534;  // Root may write anything.
  const uid_t user = geteuid();
  ASSERT_EQ(seteuid(user == 0 ? kNobody : user), 0);
  EXPECT_THAT([&] { write(path, "new"); }, ThrowsMessage<InputError>(HasSubstr("result': Permission denied")));
  EXPECT_THROW(check_writable(path), InputError);
  EXPECT_NO_THROW(write(folder.path("beside"), "new"));
  ASSERT_EQ(seteuid(user), 0);
  EXPECT_EQ(read_file(path), "kept");
}

TEST(OutputFileTest, ALinkLeadsToTheWholeFileOrToNone) {
  const TempDir folder;
  const std::string link = folder.path("latest");
  fs::create_symlink("result", link);
  OutputFile(link).stream() << "abandoned" << std::flush;
  EXPECT_FALSE(fs::exists(link));
  EXPECT_THROW(check_outputs({link, folder.path("result")}, {}), InputError);
  write(link, "first");
  write(link, "second");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(read_file(folder.path("result")), "second");
  fs::create_symlink("loop", folder.path("loop"));
  EXPECT_THAT([&] { write(folder.path("loop"), ""); }, ThrowsMessage<InputError>(HasSubstr("symbolic links")));
}

TEST(OutputFileTest, AFileThatTheShellHasOpenIsRewrittenInPlace) {
  const TempDir folder;
  const int descriptor = open(folder.write("out", "a summary").c_str(), O_RDWR | O_CLOEXEC);
  const std::string path = "/dev/fd/" + std::to_string(descriptor);
  check_writable(path);
  EXPECT_EQ(read_file(path), "a summary");
  write(path, "array");
  EXPECT_EQ(read_file(path), "array");
  close(descriptor);
}

TEST(OutputFileTest, ALogThatTheShellAppendsToKeepsItsLines) {
  const TempDir folder;
  const int descriptor = open(folder.write("log", "yesterday\n").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  fs::create_symlink("/dev/fd/" + std::to_string(descriptor), folder.path("stdout"));
  check_writable(folder.path("stdout"));
  write(folder.path("stdout"), "array\n");
  write("/dev/fd/" + std::to_string(descriptor), "report\n");
  EXPECT_EQ(read_file(folder.path("log")), "yesterday\narray\nreport\n");
  write(folder.path("log"), "by its own name");
  EXPECT_EQ(read_file(folder.path("log")), "by its own name");
  close(descriptor);
}

}  // namespace
}  // namespace attnsim::test
