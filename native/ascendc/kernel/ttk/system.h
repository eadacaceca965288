// The core's identity, sizes, workspace, caches and special registers.
#pragma once

#include "ttk/tensor.h"

namespace AscendC {

constexpr int32_t AIC = 1, AIV = 2, MIX = 0;
constexpr uint16_t ONE_BLK_SIZE = emu::kBlockSize;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = emu::kRepeatSize;
constexpr uint32_t ONE_BLOCK_SIZE = ONE_BLK_SIZE, ONE_BLK_FLOAT_NUM = ONE_BLK_SIZE / sizeof(float);
constexpr uint32_t VECTOR_REG_WIDTH = 256, VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
constexpr uint8_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint32_t F32_INF = 0x7F800000, F32_NEG_INF = 0xFF800000, F32_NAN = 0x7FC00000;
constexpr uint32_t RESERVED_WORKSPACE = emu::kSystemWorkspace;

constexpr uint32_t GetUBSizeInBytes() {
#define SOC(name, architecture, version, vector_cores, cube_cores, ub, ...) \
  if (architecture == __NPU_ARCH__) return ub << 10;
#include "ttk/socs.def"
  return 0;
}
constexpr uint32_t TOTAL_UB_SIZE = GetUBSizeInBytes();
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

inline int64_t GetBlockIdx() { return emu::core_index(); }
inline int64_t GetBlockNum() { return emu::core_count(); }
inline int64_t GetSubBlockNum() { return emu::cores_in_block(); }
inline int64_t GetSubBlockIdx() { return GetBlockIdx() % GetSubBlockNum(); }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
// No device time passes here.
inline int64_t GetSystemCycle() { return 0; }

inline void SetSysWorkspaceForce(GM_ADDR workspace) { emu::settings().system_workspace = workspace; }
inline GM_ADDR GetSysWorkSpacePtr() { return emu::settings().system_workspace; }
// As on a device, the launch has settled both addresses, and the arguments are ignored.
inline void SetSysWorkspace(GM_ADDR) {}
inline GM_ADDR GetUserWorkspace(GM_ADDR) {
  // Never null, even with no workspace: kernels give up on null.
  return reinterpret_cast<GM_ADDR>(reinterpret_cast<uintptr_t>(GetSysWorkSpacePtr()) + RESERVED_WORKSPACE);
}

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
template <typename T, CacheLine, DcciDst = DcciDst::CACHELINE_OUT, typename Tensor>
void DataCacheCleanAndInvalid(const Tensor&) {}
template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>&, T) {}
inline void ICachePreLoad(int64_t) {}

template <int8_t first, int8_t last>
int64_t GetCtrlSpr() {
  return (emu::settings().control & emu::bit_range(first, last)) >> first;
}
template <int8_t first, int8_t last>
void SetCtrlSpr(int64_t value) {
  static_assert(first > 10 || last < 6, "unsupported_api: SetCtrlSpr for atomics");
  constexpr uint64_t kField = emu::bit_range(first, last);
  emu::set_control((emu::settings().control & ~kField) | (uint64_t(value) << first & kField));
}

enum class SaturationMode : uint8_t { FLOAT = 48, CAST = 59 };
template <SaturationMode mode>
void SetSaturationFlag(bool saturate) {
  SetCtrlSpr<int8_t(mode), int8_t(mode)>(!saturate);
}
template <SaturationMode mode>
bool GetSaturationFlag() {
  return !GetCtrlSpr<int8_t(mode), int8_t(mode)>();
}

inline void InitSocState() {
  emu::Settings& settings = emu::settings();
  settings.mask = {};
  settings.counter_mode = false;
  settings.atomic_op = emu::Op::Copy;
  settings.loops_in = settings.loops_out = {};
}

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;
// Unlike GetBlockIdx, the same on both vector cores of a mixed kernel's block.
inline int64_t get_block_idx() { return AscendC::GetBlockIdx() / AscendC::GetSubBlockNum(); }
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }

// Variables that the vendor's compiler builds in. They are no macros, as many kernels have local ones of these names.
inline constexpr struct {
  operator int64_t() const { return get_block_idx(); }
} block_idx;
inline constexpr struct {
  operator int64_t() const { return get_block_num(); }
} block_num;
