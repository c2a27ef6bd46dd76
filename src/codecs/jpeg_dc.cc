// The sections are those of ITU-T T.81.
#include "codecs/jpeg_dc.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace fovea {
namespace {

// The next bits are at the top. It reads up to 16 bytes past them.
class BitReader {
 public:
  explicit BitReader(const std::uint8_t* start) : start_(start), next_(start) {}

  // Makes at least 56 bits ready, with no branch.
  std::uint64_t refill() {
    std::uint64_t more = 0;
    std::memcpy(&more, next_, sizeof more);
    bits_ |= __builtin_bswap64(more) >> count_;
    next_ += (63 - count_) / 8;
    count_ |= 56U;
    return bits_;
  }
  [[nodiscard]] std::uint64_t peek() const { return bits_; }
  void skip(unsigned count) {
    bits_ <<= count;
    count_ -= count;
  }
  [[nodiscard]] std::size_t bytes_begun() const { return next_ - start_ - count_ / 8; }

 private:
  const std::uint8_t* start_;
  const std::uint8_t* next_;
  std::uint64_t bits_ = 0;
  unsigned count_ = 0;
};

class HuffmanTable {
 public:
  static constexpr unsigned kWindow = 12;
  static constexpr unsigned kEndOfBlock = 128;  // As a step.
  static constexpr unsigned kLongestStep = 16;

  // A length of 0 stands for no code.
  struct Symbol {
    std::uint8_t length = 0;
    std::uint8_t value = 0;
  };
  // Over the AC symbols that begin in a window.
  struct Skip {
    std::uint8_t bits = 0;
    std::uint8_t step = 0;  // In coefficients.
  };

  // Annex C.
  explicit HuffmanTable(const JHUFF_TBL& stored) : values_(stored.huffval) {
    unsigned code = 0;
    unsigned index = 0;
    for (unsigned length = 1; length <= 16; ++length, code *= 2) {
      first_index_.at(length) = index - code;
      for (unsigned i = 0; i < stored.bits[length]; ++i, ++code, ++index) {
        if (index > 255 || code >= 1U << length) return;
        if (length > kWindow) continue;
        std::fill_n(&symbols_.at(code << (kWindow - length)), 1U << (kWindow - length),
                    Symbol{static_cast<std::uint8_t>(length), values_[index]});
      }
      end_.at(length) = code;
    }
    for (unsigned window = 0; window < skips_.size(); ++window)
      skips_.at(window) = find_skip(window);
    is_valid_ = true;
  }

  [[nodiscard]] bool is_valid() const { return is_valid_; }
  [[nodiscard]] Skip skip(std::uint64_t bits) const { return skips_[bits >> (64 - kWindow)]; }
  [[nodiscard]] Symbol symbol(std::uint64_t bits) const {
    if (const Symbol found = symbols_[bits >> (64 - kWindow)]; found.length != 0) return found;
    for (unsigned length = kWindow + 1; length <= 16; ++length) {
      if (const auto code = static_cast<unsigned>(bits >> (64 - length)); code < end_[length])
        return {static_cast<std::uint8_t>(length), values_[(first_index_[length] + code) % 256]};
    }
    return {};
  }

  // F.1.2.2: a run of zeros, and then the size of a coefficient.
  static Skip skip_one(Symbol symbol) {
    const unsigned step =
        symbol.value % 16 != 0 || symbol.value == 0xF0 ? symbol.value / 16 + 1 : kEndOfBlock;
    return {static_cast<std::uint8_t>(symbol.length + symbol.value % 16),
            static_cast<std::uint8_t>(step)};
  }

 private:
  [[nodiscard]] Skip find_skip(unsigned window) const {
    Skip all;
    while (all.bits < kWindow && all.step < kEndOfBlock) {
      const Symbol next = symbols_.at((window << all.bits) % symbols_.size());
      const Skip one = skip_one(next);
      if (next.length == 0 || 0U + all.bits + next.length > kWindow ||
          all.step + one.step % kEndOfBlock > kLongestStep)
        break;
      all.bits += one.bits;
      all.step += one.step;
    }
    return all;
  }

  std::array<Symbol, 1U << kWindow> symbols_{};
  std::array<Skip, 1U << kWindow> skips_{};
  std::array<unsigned, 17> end_{};          // By length, the first number that is no code.
  std::array<unsigned, 17> first_index_{};  // Less the first code.
  const UINT8* values_;
  bool is_valid_ = false;
};

struct Component {
  HuffmanTable dc;
  HuffmanTable ac;
  int step;     // Of the DC's quantisation.
  Size blocks;  // In an MCU.
  int previous = 0;
};

// False at a code that does not exist, or at too many coefficients.
[[gnu::always_inline]] inline bool skip_ac(BitReader& in, const HuffmanTable& table) {
  unsigned k = 1;
  while (k < DCTSIZE2) {
    const std::uint64_t bits = in.refill();
    HuffmanTable::Skip next = table.skip(bits);
    // Near its end, a window might reach into the next block.
    if (next.bits == 0 || k + next.step % HuffmanTable::kEndOfBlock >= DCTSIZE2) {
      const HuffmanTable::Symbol symbol = table.symbol(bits);
      if (symbol.length == 0) return false;
      next = HuffmanTable::skip_one(symbol);
    }
    in.skip(next.bits);
    k += next.step;
  }
  return k == DCTSIZE2 || k >= HuffmanTable::kEndOfBlock;
}

// F.2.2.1. The block's mean, or -1.
[[gnu::always_inline]] inline int read_block(BitReader& in, Component& component) {
  const auto [length, size] = component.dc.symbol(in.refill());
  if (length == 0 || size > 11) return -1;
  in.skip(length);
  const auto magnitude = static_cast<int>(in.peek() >> 1U >> (63U - size));
  in.skip(size);
  component.previous += 2 * magnitude < 1 << size ? magnitude - (1 << size) + 1 : magnitude;
  if (std::abs(component.previous) > 4096 || !skip_ac(in, component.ac)) return -1;
  return std::clamp((component.previous * component.step + 4 + 1024) / 8, 0, 255);
}

// Takes the data up to the next marker off `rest`, less the zeros that follow 0xFF (B.1.1.5).
// Returns the marker, or 0 if there is none.
int unstuff(std::string_view& rest, std::vector<std::uint8_t>& data) {
  data.clear();
  for (std::size_t at = rest.find('\xFF'); at < rest.size() - 1; at = rest.find('\xFF')) {
    const auto marker = static_cast<std::uint8_t>(rest[at + 1]);
    data.insert(data.end(), rest.begin(), rest.begin() + at + (marker == 0 ? 1 : 0));
    rest.remove_prefix(at + 2);
    if (marker != 0) return marker;
    if (rest.empty()) break;
  }
  return 0;
}

// The MCUs from `first` to `end`, which must take up all of `data`.
bool read_interval(std::vector<std::uint8_t>& data, int first, int end,
                   std::span<Component> components, YCbCr& picture) {
  constexpr std::size_t kLongestBlock = 512;
  const std::size_t length = data.size();
  data.resize(length + kLongestBlock);
  const int across = picture.planes[0].samples.size.width / components[0].blocks.width;
  for (Component& component : components) component.previous = 0;
  BitReader in(data.data());
  for (int mcu = first; mcu < end; ++mcu) {
    for (std::size_t c = 0; c < components.size(); ++c) {
      const auto [width, height] = components[c].blocks;
      for (int y = 0; y < height; ++y) {
        std::uint8_t* out =
            &picture.planes[c].samples.at(mcu % across * width, mcu / across * height + y);
        for (int x = 0; x < width; ++x) {
          const int mean = read_block(in, components[c]);
          if (mean < 0 || in.bytes_begun() > length) return false;
          out[x] = mean;
        }
      }
    }
  }
  return in.bytes_begun() == length;
}

}  // namespace

Plane make_plane(const jpeg_decompress_struct& decoder, const jpeg_component_info& component,
                 int side) {
  const auto span = [side](JDIMENSION pixels, int factor, int most) {
    const int mcus = (static_cast<int>(pixels) - 1) / (most * DCTSIZE) + 1;
    return std::pair(mcus * factor * side, 1.0 * pixels * factor * side / (most * DCTSIZE));
  };
  const auto [columns, width] =
      span(decoder.image_width, component.h_samp_factor, decoder.max_h_samp_factor);
  const auto [rows, height] =
      span(decoder.image_height, component.v_samp_factor, decoder.max_v_samp_factor);
  return {Grey({columns, rows}), width, height};
}

std::optional<YCbCr> read_block_means(const jpeg_decompress_struct& decoder) {
  // A lone component's MCU is one block, whatever its factors.
  const bool has_odd_factors =
      decoder.num_components == 1 && decoder.max_h_samp_factor * decoder.max_v_samp_factor > 1;
  if (decoder.arith_code != 0 || decoder.data_precision != 8 || has_odd_factors ||
      decoder.Ss != 0 || decoder.Se != DCTSIZE2 - 1)
    return {};
  YCbCr picture{{static_cast<int>(decoder.image_width), static_cast<int>(decoder.image_height)},
                {}};
  std::vector<Component> components;
  components.reserve(decoder.comps_in_scan);
  for (int i = 0; i < decoder.comps_in_scan; ++i) {
    const jpeg_component_info& own = *decoder.cur_comp_info[i];
    if (own.component_index != i ||
        std::max({own.dc_tbl_no, own.ac_tbl_no, own.quant_tbl_no}) >= NUM_HUFF_TBLS)
      return {};
    const JHUFF_TBL* dc = decoder.dc_huff_tbl_ptrs[own.dc_tbl_no];
    const JHUFF_TBL* ac = decoder.ac_huff_tbl_ptrs[own.ac_tbl_no];
    const JQUANT_TBL* steps = decoder.quant_tbl_ptrs[own.quant_tbl_no];
    if (dc == nullptr || ac == nullptr || steps == nullptr) return {};
    const Component& added =
        components.emplace_back(HuffmanTable(*dc), HuffmanTable(*ac), steps->quantval[0],
                                Size{own.h_samp_factor, own.v_samp_factor});
    if (!added.dc.is_valid() || !added.ac.is_valid()) return {};
    picture.planes.push_back(make_plane(decoder, own, 1));
  }

  const auto mcus =
      static_cast<int>(picture.planes[0].samples.size.area() / components[0].blocks.area());
  const int interval =
      decoder.restart_interval > 0 ? static_cast<int>(decoder.restart_interval) : mcus;
  std::string_view rest(reinterpret_cast<const char*>(decoder.src->next_input_byte),
                        decoder.src->bytes_in_buffer);
  std::vector<std::uint8_t> data;
  if (interval == mcus) data.reserve(rest.size() + 512);
  for (int first = 0; first < mcus; first += interval) {
    const int end = std::min(mcus, first + interval);
    const int marker = end == mcus ? JPEG_EOI : JPEG_RST0 + first / interval % 8;
    if (rest.empty() || unstuff(rest, data) != marker ||
        !read_interval(data, first, end, components, picture))
      return {};
  }
  return picture;
}

}  // namespace fovea
