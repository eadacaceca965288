// What the vendor's compiler builds in: qualifiers, and the numbers of dtypes and formats.
#pragma once

// Included first, so that the macros of these headers cannot reach into them.
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#define __global__
#define __aicore__
#define __vector__
#define __host_aicore__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __biasbuf__
#define __local_mem__
#define __simt_vf__
#define __simt_callee__
#define __simd_vf__
#define __simd_callee__
#define __no_simd_vf_fusion__
#define __VEC_SCOPE__
#define __BLOCK_LOCAL__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __schedmode__(...)
#define LAUNCH_BOUND(...)
#define GM_ADDR uint8_t*
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#if __NPU_ARCH__ == 3510
#define __DAV_C310__ 1
#endif
#define ASC_DEVKIT_MAJOR 9
#define ASC_DEVKIT_MINOR 1
#define ASC_DEVKIT_VERSION_NUM 90100000

// A mixed kernel is compiled once for each kind of core. For the cube, the build redefines this as 1.
#define g_coreType 2
#define ASCEND_IS_AIV constexpr(g_coreType == 2)
#define ASCEND_IS_AIC constexpr(g_coreType == 1)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE
};

// The build reads these from the source, and launches the cores that they name.
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)
#define TTK_IMPLIED_TYPE(type)
#define __cube__
#define __mix__(cubes, vectors)

// Macros, because kernels compare them in #if.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_UINT1 30
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41

#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_FRACTAL_Z_C04 13
#define FORMAT_HWCN 16
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_DHWCN 31
#define FORMAT_NDC1HWC0 32
#define FORMAT_FRACTAL_Z_3D 33
#define FORMAT_NCL 47
#define FORMAT_MAX 0xFF

// A kernel's own min and max are more specialised, and so win.
template <typename T, typename U, typename... None>
constexpr auto min(T a, U b, None...) -> std::decay_t<decltype(a < b ? a : b)> {
  return b < a ? b : a;
}
template <typename T, typename U, typename... None>
constexpr auto max(T a, U b, None...) -> std::decay_t<decltype(a < b ? a : b)> {
  return a < b ? b : a;
}
using std::abs;
using std::sqrt;

// CANN's headers leak these, and operators rely on it.
namespace {
constexpr uint32_t TWO = 2, THREE = 3, FOUR = 4, EIGHT = 8, SIXTEEN = 16;
}

namespace AscendC {

namespace Std {
using ::max, ::min;
using std::add_const, std::add_const_t, std::add_pointer, std::add_pointer_t, std::remove_pointer,
    std::remove_pointer_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::declval, std::forward_as_tuple, std::integer_sequence, std::make_integer_sequence;
using std::forward, std::move, std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t;
using std::get, std::make_tuple, std::tie, std::tuple, std::tuple_element, std::tuple_size, std::tuple_size_v;
using std::index_sequence, std::make_index_sequence;
using std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v, std::is_same, std::is_same_v;
using std::is_const, std::is_const_v, std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v;
using std::is_integral, std::is_integral_v, std::remove_reference, std::remove_reference_t;
template <typename T, typename U>
using IsSame = std::is_same<T, U>;
template <typename...>
inline constexpr bool always_false_v = false;
template <typename T>
using remove_cvref_t = std::remove_cv_t<std::remove_reference_t<T>>;
}  // namespace Std

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};
using TrueType = std::true_type;
using FalseType = std::false_type;
template <bool condition, typename T, typename U>
struct Conditional : std::conditional<condition, T, U> {};
template <typename T, typename... Types>
constexpr bool SupportType() {
  return (std::is_same_v<T, Types> || ...);
}

}  // namespace AscendC
