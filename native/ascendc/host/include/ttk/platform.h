// What a tiling function can ask about the SoC.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "ttk/host_abi.h"

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2102 = 2102,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3004 = 3004,
  DAV_3102 = 3102,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_5102 = 5102,
  DAV_RESV = 0xFFFF,
};

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
 public:
  explicit PlatFormInfos(const TtkPlatform& platform) : platform(platform) {}

  uint32_t GetCoreNum() const { return platform.vector_cores; }
  uint32_t GetCoreNumByType(const std::string& core_type) const;
  void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const;
  // These answer false for an entry that is not modelled.
  bool GetPlatformRes(const std::string& section, std::map<std::string, std::string>& entries) const;
  bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
  bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
    return GetPlatformRes(section, key, value);
  }

  const TtkPlatform& platform;
};

struct PlatformInfo {
  struct {
    std::string short_soc_version;
  } str_info;
};

struct OptionalInfo {
  std::string soc_version;
};

struct PlatformInfoManager {
  static PlatformInfoManager Instance() { return {}; }
  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) const;
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

// clang-format off
enum class SocVersion {
  ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, AS31XM1, ASCEND031, ASCEND035, ASCEND310,
  ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A, HI3796CV300CS, HI3796CV300ES, MC61AM21A, MC62, MC62CM12A,
  SD3403, KIRINX90, KIRIN9030, ASCEND910_95 = ASCEND950, RESERVED_VERSION = 99999,
};
// clang-format on

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* infos) : infos_(infos) {}

  uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  uint32_t GetCoreNumAiv() const { return infos_->platform.vector_cores; }
  uint32_t GetCoreNumAic() const { return infos_->platform.cube_cores; }
  uint32_t GetCoreNumVector() const { return 0; }  // Only Ascend 310P has vector cores beside its AI cores.
  uint32_t GetVecRegLen() const { return 256; }
  uint32_t GetLibApiWorkSpaceSize() const { return infos_->platform.system_workspace_bytes; }
  NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(infos_->platform.npu_arch); }
  SocVersion GetSocVersion() const;
  void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const;
  void GetCoreMemBw(const CoreMemType&, uint64_t& bytes_per_cycle) const { bytes_per_cycle = 0; }  // Not modelled.
  void ReserveLocalMemory(ReservedSize size) { reserved_ub_ = 8192 << static_cast<int>(size); }
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const;
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    return CalcTschNumBlocks(slices, cube_cores, vector_cores);
  }

 private:
  fe::PlatFormInfos* infos_;
  uint64_t reserved_ub_ = 0;
};

struct PlatformAscendCManager {
  static PlatformAscendC* GetInstance(const char* soc = nullptr);  // The SoC of the call being tiled.
};

}  // namespace platform_ascendc
