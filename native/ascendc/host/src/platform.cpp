#include "ttk/platform.h"

#include "registry.h"
#include "ttk/tiling_util.h"

namespace {

// The memories whose sizes only tiling asks for.
struct OtherMemories {
  int64_t l2, bias_table, fixpipe_buffer;
};

OtherMemories OtherMemoriesOf(const TtkPlatform& platform) {
  if (platform.npu_arch >= static_cast<int64_t>(NpuArch::DAV_3510)) return {128 << 20, 4096, 4096};
  return {192 << 20, 1024, 2048};
}

}  // namespace

namespace fe {

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& core_type) const {
  return core_type == "VectorCore" ? platform.vector_cores : platform.cube_cores;
}

void PlatFormInfos::GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const {
  const std::map<LocalMemType, int64_t> sizes = {
      {LocalMemType::L0_A, platform.l0a_bytes}, {LocalMemType::L0_B, platform.l0b_bytes},
      {LocalMemType::L0_C, platform.l0c_bytes}, {LocalMemType::L1, platform.l1_bytes},
      {LocalMemType::UB, platform.ub_bytes},    {LocalMemType::L2, OtherMemoriesOf(platform).l2},
  };
  bytes = sizes.count(memory) ? sizes.at(memory) : 0;
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, std::map<std::string, std::string>& entries) const {
  // "ascend910b" is spelt "Ascend910B" here.
  std::string soc = platform.soc;
  std::transform(soc.begin() + 6, soc.end(), soc.begin() + 6, toupper);
  soc[0] = 'A';
  const std::map<std::string, std::map<std::string, std::string>> sections = {
      {"version", {{"SoC_version", soc}, {"Short_SoC_version", soc}, {"NpuArch", std::to_string(platform.npu_arch)}}},
      {"SoCInfo",
       {{"ai_core_cnt", std::to_string(platform.cube_cores)},
        {"cube_core_cnt", std::to_string(platform.cube_cores)},
        {"vector_core_cnt", std::to_string(platform.vector_cores)},
        {"cube_vector_combine", "split"}}},
      {"AICoreSpec",
       {{"bt_size", std::to_string(OtherMemoriesOf(platform).bias_table)},
        {"fb0_size", std::to_string(OtherMemoriesOf(platform).fixpipe_buffer)}}},
  };
  if (sections.count(section)) entries = sections.at(section);
  return sections.count(section);
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const {
  std::map<std::string, std::string> entries;
  if (!GetPlatformRes(section, entries) || !entries.count(key)) return false;
  value = entries[key];
  return true;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) const {
  ttk::host::current_call().platform->GetPlatformRes("version", "SoC_version", optional.soc_version);
  info.str_info.short_soc_version = optional.soc_version;
  return ge::GRAPH_SUCCESS;
}

}  // namespace fe

namespace platform_ascendc {

// Ascend 910_93 answers as 910B, whose cores it has.
SocVersion PlatformAscendC::GetSocVersion() const {
  return GetCurNpuArch() == NpuArch::DAV_3510 ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
  constexpr uint64_t kKeptBackOn910B = 256;
  infos_->GetLocalMemSize(static_cast<fe::LocalMemType>(memory), bytes);
  const bool shared_with_system = memory == CoreMemType::UB || memory == CoreMemType::L1;
  if (shared_with_system && GetSocVersion() == SocVersion::ASCEND910B) bytes -= kKeptBackOn910B;
  if (memory == CoreMemType::UB) bytes -= reserved_ub_;
  if (memory == CoreMemType::BT) bytes = OtherMemoriesOf(infos_->platform).bias_table;
  if (memory == CoreMemType::FB) bytes = OtherMemoriesOf(infos_->platform).fixpipe_buffer;
}

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
  const uint32_t group = cube_cores == 0 ? 1 : std::max(vector_cores / cube_cores, 1U);
  return (slices + group - 1) / group;
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char*) {
  static std::optional<PlatformAscendC> instance;
  return &instance.emplace(ttk::host::current_call().platform);
}

}  // namespace platform_ascendc

namespace Ops::Base {
namespace {

bool HasRegisters(fe::PlatFormInfos* infos) {
  return platform_ascendc::PlatformAscendC(infos).GetCurNpuArch() == NpuArch::DAV_3510;
}

}  // namespace

bool IsRegbaseSocVersion(const gert::TilingContext* context) { return HasRegisters(context->GetPlatformInfo()); }
bool IsRegbaseSocVersion(const gert::TilingParseContext* context) { return HasRegisters(context->GetPlatformInfo()); }

}  // namespace Ops::Base
