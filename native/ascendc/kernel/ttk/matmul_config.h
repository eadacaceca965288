// A Matmul's options. Most of them only tune how it uses L1 or trim its code, and so change nothing here.
#pragma once

#include "kernel_operator.h"

enum class BatchMode : uint8_t { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode : uint8_t { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder : uint8_t { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType : uint8_t { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode : uint8_t { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 0xFF
};

struct MatmulShapeParams {
  uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, basicM = 0, basicN = 0, basicK = 0;
};

struct MatmulQuantParams {
  bool isPerTensor = false, hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
  bool isNBatch = false;
  BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = SINGLE_BATCH;
};

struct MatmulFuncParams {
  bool intrinsicsCheck = false, enVecND2NZ = false, enableDoubleCache = false, enableL1CacheUB = false;
  uint32_t doMTE2Preload = 0;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableReuse = true, enableUBReuse = true, isPartialOutput = false, isA2B2Shared = false;
  bool isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;
};

struct MatmulConfig : MatmulShapeParams, MatmulQuantParams, MatmulBatchParams, MatmulFuncParams {
  bool doNorm = false, doMultiDataLoad = false, doSpecialMDL = false, doIBShareNorm = false;
  bool enUnitFlag = false, enableMixDualMaster = false, intraBlockPartSum = false, enableRelu = false;
  bool enableInit = true, enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
  bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
  IterateMode iterateMode = ITERATE_MODE_DEFAULT;
};

template <MatmulConfigMode mode, typename... Groups>
constexpr MatmulConfig GetMMConfig(const Groups&... groups) {
  MatmulConfig config{};
  config.doNorm = mode == MatmulConfigMode::CONFIG_NORM;
  config.doMultiDataLoad = mode == MatmulConfigMode::CONFIG_MDL;
  config.doSpecialMDL = mode == MatmulConfigMode::CONFIG_SPECIALMDL;
  config.doIBShareNorm = mode == MatmulConfigMode::CONFIG_IBSHARE;
  config.enUnitFlag = config.doNorm || config.doIBShareNorm;
  ((static_cast<Groups&>(config) = groups), ...);
  return config;
}

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false, bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1, bool isMsgReuse = true,
                                       IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT, bool enUnitFlag = true,
                                       bool enableMixDualMaster = false, BatchOutMode bmmOutMode = SINGLE_BATCH) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_NORM>(
      MatmulBatchParams{batchLoop, bmmMode, true, bmmOutMode},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, false, false, 0, order, schedule, isMsgReuse});
  config.enUnitFlag = enUnitFlag, config.enableMixDualMaster = enableMixDualMaster;
  return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false, uint32_t doMTE2Preload = 0,
                                    bool isVecND2NZ = false, bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true, bool enableUBReuse = true,
                                    bool enableL1CacheUB = false, bool enableMixDualMaster = false,
                                    bool enableKdimReorderLoad = false, bool enableL1BankConflictOptimise = false) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(
      MatmulQuantParams{isPerTensor, hasAntiQuantOffset}, MatmulBatchParams{batchLoop},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, false, enableL1CacheUB, doMTE2Preload});
  config.enUnitFlag = enUnitFlag, config.enableReuse = isMsgReuse, config.enableUBReuse = enableUBReuse;
  config.enableMixDualMaster = enableMixDualMaster, config.enableKdimReorderLoad = enableKdimReorderLoad;
  config.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
  return config;
}

constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();

namespace AscendC {
using ::BatchMode, ::BatchOutMode, ::IterateMode, ::IterateOrder, ::MatmulConfigMode, ::ScheduleType;
using ::CFG_MDL, ::CFG_NORM, ::GetMDLConfig, ::GetMMConfig, ::GetNormalConfig, ::MatmulConfig;
using ::MatmulBatchParams, ::MatmulFuncParams, ::MatmulQuantParams, ::MatmulShapeParams;
}  // namespace AscendC

namespace ttk::emulator {

// The options that would change the results, the order of the blocks or the cores that run.
constexpr bool is_emulated(const MatmulConfig& config) {
  const bool fixes_shape =
      config.singleCoreM || config.singleCoreN || config.singleCoreK || config.basicM || config.basicN || config.basicK;
  return !fixes_shape && !config.isNBatch && !config.isPartialOutput && !config.isEnableChannelSplit &&
         !config.enableMixDualMaster && !config.intraBlockPartSum && !config.enableRelu && !config.doIBShareNorm &&
         config.scheduleType == ScheduleType::INNER_PRODUCT && config.bmmOutMode == SINGLE_BATCH;
}

}  // namespace ttk::emulator
