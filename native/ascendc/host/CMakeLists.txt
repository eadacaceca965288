# The host side of an operator: headers to compile it against, and a static library to link it with.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(ttk_host STATIC ${sources})
target_include_directories(ttk_host PUBLIC include)
target_compile_options(ttk_host PRIVATE -O1 -ffunction-sections -fno-gnu-unique)
set_target_properties(ttk_host PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

# CANN spreads over many headers what we keep in a few. Each of its names becomes a header that includes ours.
set(aliases ${CMAKE_CURRENT_BINARY_DIR}/include)
function(alias ours)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${aliases}/${name} CONTENT "#include \"ttk/${ours}\"\n")
  endforeach()
endfunction()

# The same, for a utility header, which operators reach from several include folders.
function(alias_utility ours)
  foreach(name IN LISTS ARGN)
    alias(${ours} ${name} op_host/${name} op_common/op_host/${name})
  endforeach()
endfunction()

foreach(name
    compute_node_info continuous_vector extended_kernel_context infer_datatype_context infer_shape_context
    infer_shape_range_context kernel_context kernel_run_context range runtime_attrs shape storage_format storage_shape
    tensor tiling_context tiling_data tiling_parse_context)
  alias(host.h exe_graph/runtime/${name}.h runtime/${name}.h)
endforeach()
alias(host.h
  graph/ascend_string.h graph/c_types.h graph/ge_error_codes.h graph/graph.h graph/operator.h graph/tensor.h
  graph/types.h graph/utils/type_utils.h
  platform/platform_ascendc.h platform/platform_info.h platform/platform_info_def.h platform/platform_infos_def.h
  platform/soc_spec.h
  register/op_config_registry.h register/op_def.h register/op_def_registry.h register/op_impl_registry.h
  register/register_types.h register/tilingdata_base.h
  tiling/platform/platform_ascendc.h securec.h utils/extern_math_util.h aclnn/opdev/platform.h)
alias(prototype.h graph/operator_reg.h)
alias(cube_tiling.h kernel_tiling/kernel_tiling.h)
alias(template_key.h ascendc/host_api/tiling/template_argument.h tiling/template_argument.h)
alias(scratch_sizes.h tiling/tiling_api.h tiling/math/power_tiling.h adv_api/math/power_tiling.h)
alias(scratch_sizes.h tiling/sort/sort_tiling_intf.h tiling/broadcast/broadcast_tiling.h)
foreach(name cos exp log sign sin)
  alias(scratch_sizes.h tiling/math/${name}_tiling.h adv_api/math/${name}_tiling.h lib/math/${name}_tiling.h)
endforeach()
alias(log.h base/err_msg.h log/error_code.h op_common/log/error_code.h log/log.h op_common/log/log.h)
foreach(folder lib tiling adv_api)
  alias(matmul_tiling.h ${folder}/matmul/matmul_tiling.h ${folder}/matmul/bmm_tiling.h)
endforeach()
alias_utility(log.h util/opbase_export.h)
alias_utility(math_util.h util/math_util.h)
alias_utility(platform_util.h util/platform_util.h)
alias_utility(const_util.h util/const_util.h)
alias_utility(shape_util.h
  util/shape_util.h infershape_broadcast_util.h infershape_elewise_util.h infershape_reduce_util.h)
alias_utility(tiling_util.h tiling_base_util.h)
alias_utility(tiling_steps.h tiling_base_class.h)

set(destination ${TTK_NATIVE_DIR}/ascendc/host)
install(TARGETS ttk_host DESTINATION ${destination})
install(DIRECTORY include ${aliases} kernel DESTINATION ${destination})
install(FILES missing_names.txt DESTINATION ${destination})
