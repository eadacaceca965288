// LoadData for convolutions: the windows of a feature map in L1 become the rows of a matrix in L0A or L0B.
#include "cube.h"

namespace ttk::emulator {
namespace {

constexpr int32_t kInPadding = -1;

int64_t count_windows(const FeatureMap::Side& side, const Windows::Taps& taps) {
  const int64_t room = side.before + side.size + side.after - (taps.count - 1) * taps.dilation - 1;
  return room < 0 ? 0 : room / std::max<int64_t>(taps.stride, 1) + 1;
}

// Fills parts of one matrix. Whatever has no window or no channel behind it is left undefined.
class Unfolding {
 public:
  Unfolding(AccessId access, Local source, const FeatureMap& map, const Windows& windows, Dense& matrix)
      : access_(access), source_(source), map_(map), windows_(windows), matrix_(matrix) {}

  // Puts the part that starts at this window and this column of the whole at `top` and `left`, and gives its size.
  std::pair<int64_t, int64_t> unfold(int64_t window, int64_t first, int64_t top, int64_t left) {
    const int64_t taps = windows_.down.count * windows_.across.count;
    const int64_t rows = std::clamp<int64_t>(windows_down_ * windows_across_ - window, 0, windows_.rows.size);
    const int64_t end = std::max(first, std::min(first + windows_.columns.size, windows_.channels * taps));
    for (int64_t column = first; column < end;) {
      const int64_t strip = column / (taps * c0_), width = std::min(c0_, windows_.channels - strip * c0_);
      const int64_t begin = strip * taps * c0_, stop = std::min(end, begin + taps * width);
      const int64_t first_tap = (column - begin) / width, end_tap = (stop - begin + width - 1) / width;
      const Data pixels = fetch(strip, width * size_, locate(window, rows, first_tap, end_tap));
      for (const int32_t* pixel = pixels_.data(); column < stop; column += width) {
        const size_t size = std::min(width, stop - column) * size_;
        for (int64_t row = 0; row < rows; ++row, ++pixel) {
          const size_t to = ((top + row) * matrix_.columns + left + column - first) * size_;
          const size_t from = (*pixel + 1) * width * size_;
          matrix_.data.put(to, pixels, from, size);
        }
      }
    }
    // Narrow strips may end within a fractal, which is then filled up with zeros.
    return {rows, end == windows_.channels * taps ? round_up(end - first, c0_) : end - first};
  }

 private:
  // Lists the pixel under each of these taps of each of these windows, tap by tap. Gives the lowest.
  int32_t locate(int64_t window, int64_t count, int64_t first_tap, int64_t end_tap) {
    int32_t lowest = INT32_MAX;
    pixels_.clear();
    for (int64_t tap = first_tap; count && tap < end_tap; ++tap) {
      const int64_t top = tap / windows_.across.count * windows_.down.dilation - map_.down.before;
      const int64_t left = tap % windows_.across.count * windows_.across.dilation - map_.across.before;
      for (int64_t i = 0, down = window / windows_across_, across = window % windows_across_; i < count; ++i) {
        const int64_t y = top + down * windows_.down.stride, x = left + across * windows_.across.stride;
        const bool is_inside = y >= 0 && y < map_.down.size && x >= 0 && x < map_.across.size;
        pixels_.push_back(is_inside ? y * map_.across.size + x : kInPadding);
        if (is_inside) lowest = std::min(lowest, pixels_.back());
        if (++across == windows_across_) across = 0, ++down;
      }
    }
    return lowest;
  }

  // A pixel of padding, then the strip's pixels from the lowest on, from which the list now counts.
  // Only the listed ones are read, since the others may be in use.
  Data fetch(int64_t strip, int64_t pixel_size, int32_t lowest) {
    std::vector<uint8_t> is_listed;
    for (int32_t& pixel : pixels_) {
      if (pixel == kInPadding) continue;
      pixel -= lowest;
      if (size_t(pixel) >= is_listed.size()) is_listed.resize(pixel + 1);
      is_listed[pixel] = true;
    }
    Data pixels = Data::repeat(this_cube().window_padding, size_, pixel_size / size_);
    const int64_t start = strip * map_.down.size * map_.across.size * kBlockSize + lowest * pixel_size;
    for (auto run = is_listed.begin(), end = run; run != is_listed.end(); run = end) {
      end = std::find(run, is_listed.end(), !*run);
      const int64_t offset = (run - is_listed.begin()) * pixel_size, size = (end - run) * pixel_size;
      *run ? load(access_, place_of(source_, start + offset, size), pixels) : pixels.append(Data(size));
    }
    return pixels;
  }

  const AccessId access_;
  const Local source_;
  const FeatureMap& map_;
  const Windows& windows_;
  Dense& matrix_;
  const int64_t size_ = size_of(matrix_.dtype), c0_ = kBlockSize / size_;
  const int64_t windows_down_ = count_windows(map_.down, windows_.down);
  const int64_t windows_across_ = count_windows(map_.across, windows_.across);
  std::vector<int32_t> pixels_;
};

void check_channels(const Windows& windows, int64_t c0) {
  const int64_t rest = windows.channels % c0;
  if (windows.columns.start % c0 == 0 && rest % 4 == 0 && (rest & (rest - 1)) == 0) return;
  fail({"misaligned",
        text("LoadData is given a channelSize of ", windows.channels, " and a kStartPt of ", windows.columns.start),
        text("Make both multiples of ", c0, ". Only channelSize may leave a rest, of 4, 8 or 16.")});
}

// Strips of C0 columns. Before Ascend 950 they have no gaps, and in L0A the fractals run along the rows instead.
Matrix target_of(Local start, const Dense& values) {
  const int64_t c0 = kBlockSize / size_of(values.dtype), fractal = kFractalRows * c0;
  if (this_run().soc.has_registers())
    return nz_matrix(start, values.dtype, 0, 0, c0, this_cube().window_repeats.target_strip_step * fractal);
  if (hardware_of(start) == Hardware::L0B)
    return nz_matrix(start, values.dtype, 0, 0, c0, whole_fractals(values.rows) * c0);
  return {start, values.dtype, 0, 0, {kFractalRows, c0, kFractalRows * values.columns}, {c0, 1, fractal}};
}

}  // namespace

void set_feature_map(const FeatureMap& map, bool is_second) { this_cube().feature_maps[is_second] = map; }
void set_window_padding(uint64_t bits) { this_cube().window_padding = bits; }
void set_window_repeats(const WindowRepeats& repeats) { this_cube().window_repeats = repeats; }

void load_windows(Local target, Local source, Dtype dtype, const Windows& windows) {
  require_cube_core("LoadData");
  const FeatureMap& map = this_cube().feature_maps[windows.uses_second_map];
  const WindowRepeats& repeats = this_cube().window_repeats;
  if (!map.down.size || !map.across.size || !windows.channels || !windows.down.count || !windows.across.count) return;
  if (!windows.rows.size || !windows.columns.size || !repeats.count) return;
  const bool is_right = hardware_of(target) == Hardware::L0B, transposes = is_right || windows.transposes;
  if (!is_right) expect_in("LoadData", target, Hardware::L0A);
  expect_in("LoadData", source, Hardware::L1);
  for (const Local operand : {target, source}) check_matrix("LoadData", nd_matrix(operand, dtype, 0, 0, 0));
  const int64_t size = size_of(dtype), c0 = kBlockSize / size;
  check_channels(windows, c0);
  if (transposes && size == 1 && !this_run().soc.has_registers())
    unsupported("LoadData that transposes windows of 8-bit elements, which only Ascend 950 has");

  // Each repeat takes whole fractals.
  const int64_t height = round_up(windows.rows.size, transposes ? c0 : kFractalRows);
  const int64_t width = round_up(windows.columns.size, c0);
  const int64_t down = !repeats.go_across, across = repeats.go_across;
  Dense matrix{{}, dtype, height * (down ? repeats.count : 1), width * (across ? repeats.count : 1)};
  matrix.data = Data(matrix.rows * matrix.columns * size);
  const AccessId access = begin_access("LoadData", PIPE_MTE1);
  Unfolding unfolding(access, source, map, windows, matrix);
  CauseId cause = 0;
  for (int64_t i = 0; i < repeats.count; ++i) {
    const int64_t step = i * repeats.source_step, top = i * down * height, left = i * across * width;
    const auto [rows, columns] = unfolding.unfold(windows.rows.start + down * step * kFractalRows,
                                                  windows.columns.start + across * step * c0, top, left);
    if (rows == height && columns == width) continue;
    if (!cause) cause = note({Cause::kPadding, place_of(target, 0, matrix.data.size()), access, 0, true});
    for (int64_t row = 0; row < height; ++row) {
      const int64_t filled = row < rows ? columns : 0;
      matrix.data.taint(((top + row) * matrix.columns + left + filled) * size, (width - filled) * size, cause);
    }
  }
  if (transposes) matrix = transposed(matrix);
  write_matrix(access, target_of(target, matrix), matrix);
}

}  // namespace ttk::emulator
