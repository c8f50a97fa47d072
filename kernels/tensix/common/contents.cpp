#include "kernels/tensix/common/contents.h"

#include "models/common/numbers/codec.h"

namespace attnsim {
namespace {

class PagedContent final : public Content {
 public:
  PagedContent(std::uint32_t page_bytes, std::function<void(std::uint64_t, std::uint8_t*)> fill)
      : page_bytes_(page_bytes), fill_(std::move(fill)) {}

  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    while (!bytes.empty()) {
      const std::size_t within = offset % page_bytes_;
      const auto part = bytes.first(std::min<std::size_t>(bytes.size(), page_bytes_ - within));
      if (part.size() == page_bytes_) {
        std::ranges::fill(part, 0);
        fill_(offset / page_bytes_, part.data());
      } else {
        std::copy_n(&page(offset / page_bytes_)[within], part.size(), part.data());
      }
      offset += part.size();
      bytes = bytes.subspan(part.size());
    }
  }

 private:
  /// Scalar loops read one page a word at a time.
  std::span<const std::uint8_t> page(std::uint64_t index) const {
    if (last_page_.empty() || index != last_index_) {
      last_page_.assign(page_bytes_, 0);
      last_index_ = index;
      fill_(index, last_page_.data());
    }
    return last_page_;
  }

  std::uint32_t page_bytes_;
  std::function<void(std::uint64_t, std::uint8_t*)> fill_;
  mutable std::vector<std::uint8_t> last_page_;
  mutable std::uint64_t last_index_ = 0;
};

class ByteContent final : public Content {
 public:
  explicit ByteContent(std::vector<std::uint8_t> bytes) : bytes_(std::move(bytes)) {}

  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    const auto rest = std::span(bytes_).subspan(std::min<std::uint64_t>(offset, bytes_.size()));
    const auto copied = std::ranges::copy(rest.first(std::min(rest.size(), bytes.size())), bytes.begin());
    std::fill(copied.out, bytes.end(), 0);
  }

 private:
  std::vector<std::uint8_t> bytes_;
};

}  // namespace

std::shared_ptr<const Content> paged_content(std::uint32_t page_bytes,
                                             std::function<void(std::uint64_t, std::uint8_t*)> fill) {
  return std::make_shared<PagedContent>(page_bytes, std::move(fill));
}

std::shared_ptr<const Content> tile_content(TileFormat format, std::function<void(std::uint64_t, Tile&)> fill) {
  return paged_content(format.bytes(), [format, fill = std::move(fill)](std::uint64_t index, std::uint8_t* bytes) {
    Tile tile;
    fill(index, tile);
    encode_tile(format, Rounding::kHost, tile, bytes);
  });
}

std::shared_ptr<const Content> byte_content(std::vector<std::uint8_t> bytes) {
  return std::make_shared<ByteContent>(std::move(bytes));
}

std::shared_ptr<const Content> word_content(const std::vector<std::uint32_t>& words) {
  return byte_content(Payload::of_words(words).bytes);
}

}  // namespace attnsim
