// What is known about each byte of a memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace ttk::emulator {

using AccessId = uint32_t;  // 0 for none
using CauseId = uint32_t;   // why bits are undefined; 0 for none

inline constexpr CauseId kMaxCause = (1 << 24) - 1;

struct Cell {
  AccessId write;
  AccessId reads[2];  // since the write: the latest, and the latest by anyone else
  uint32_t cause : 24;
  uint32_t undefined : 8;  // a mask of bits, the same for each byte
};

// Neighbouring bytes share a cell. A page starts as one cell and is cut only as finely as its accesses are aligned,
// so that bulk copies cost little and single elements are still exact.
class Shadow {
 public:
  explicit Shadow(size_t size) : size_(size) {}

  void clear() { pages_.clear(); }

  // Calls visit(cell, begin, end) on cells that cover exactly these bytes.
  template <typename Visit>
  void update(size_t begin, size_t end, Visit visit) {
    if (pages_.empty()) pages_.resize(size_ / kPageSize + 1);
    while (begin < end) {
      Page& page = pages_[begin / kPageSize];
      const size_t stop = std::min(end, (begin / kPageSize + 1) * kPageSize);
      if ((begin | stop) & ((size_t{1} << page.shift) - 1)) page.refine(__builtin_ctzll(begin | stop));
      Cell* cell = page.cells() + (begin % kPageSize >> page.shift);
      for (const size_t width = size_t{1} << page.shift; begin < stop; begin += width) {
        visit(*cell++, begin, begin + width);
      }
    }
  }

  // Joins the cells of each whole page among these bytes, which the caller knows to be equal.
  void join(size_t begin, size_t end) {
    for (size_t index = (begin + kPageSize - 1) / kPageSize; index < end / kPageSize; ++index) {
      if (pages_[index].parts) pages_[index] = {pages_[index].parts[0], nullptr, kPageShift};
    }
  }

  // Calls visit(cell, begin, end) on each cell that was ever written.
  template <typename Visit>
  void for_each_written(Visit visit) {
    for (size_t index = 0; index < pages_.size(); ++index) {
      Page& page = pages_[index];
      for (size_t part = 0; part < kPageSize >> page.shift; ++part) {
        const size_t begin = index * kPageSize + (part << page.shift);
        if (page.cells()[part].write) visit(page.cells()[part], begin, begin + (size_t{1} << page.shift));
      }
    }
  }

 private:
  static constexpr int kPageShift = 10;
  static constexpr size_t kPageSize = 1 << kPageShift;

  struct Page {
    Cell whole{};
    std::unique_ptr<Cell[]> parts;
    int shift = kPageShift;

    Cell* cells() { return parts ? parts.get() : &whole; }

    void refine(int finer) {
      std::unique_ptr<Cell[]> cut(new Cell[kPageSize >> finer]);
      const Cell* old = cells();
      for (size_t part = 0; part < kPageSize >> finer; ++part) cut[part] = old[part >> (shift - finer)];
      parts = std::move(cut);
      shift = finer;
    }
  };

  size_t size_;
  std::vector<Page> pages_;
};

}  // namespace ttk::emulator
