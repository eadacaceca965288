file(GLOB core_sources CONFIGURE_DEPENDS core/*.cpp)
add_library(ttk_ascendc SHARED ${core_sources})
target_include_directories(ttk_ascendc PUBLIC core kernel)
set_target_properties(ttk_ascendc PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# Findings walk the frame pointers, and results must not depend on whether the host fuses a multiply and an add.
target_compile_options(ttk_ascendc PRIVATE -fno-omit-frame-pointer -ffp-contract=off -fno-math-errno -fwrapv
                       -fno-strict-aliasing -fno-semantic-interposition -Wno-type-limits)
# Left to itself, g++ copies a register's bytes with `rep movs`, which takes longer to start than memcpy to finish.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(ttk_ascendc PRIVATE -mstringop-strategy=libcall)
endif()
# The fortified longjmp refuses to move between stacks.
target_compile_options(ttk_ascendc PRIVATE -U_FORTIFY_SOURCE)
target_precompile_headers(ttk_ascendc PRIVATE <algorithm> <deque> <functional> <map> <memory> <set> <sstream> <unordered_map>)
target_link_libraries(ttk_ascendc PRIVATE rt)
install(TARGETS ttk_ascendc LIBRARY DESTINATION ${TTK_NATIVE_DIR})

# Operators include AscendC under many names. Here each of them brings in all of it.
file(STRINGS kernel/header_names.txt header_names)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernel/header_names.txt)
foreach(name IN LISTS header_names)
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/aliases/${name} CONTENT "#include \"kernel_operator.h\"\n")
endforeach()
foreach(name op_kernel/math_util.h op_kernel/platform_util.h)
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/aliases/${name} CONTENT "#include \"ttk/utilities.h\"\n")
endforeach()
foreach(name lib/matmul_intf.h lib/matmul/matmul_intf.h lib/matmul/matmul.h adv_api/matmul_intf.h
             adv_api/matmul/matmul_intf.h adv_api/matmul/matmul.h lib/matmul/tiling.h matmul/tiling.h
             adv_api/matmul/tiling.h matmul/matmul_config.h)
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/aliases/${name} CONTENT "#include \"ttk/matmul.h\"\n")
endforeach()
install(DIRECTORY kernel/ ${CMAKE_CURRENT_BINARY_DIR}/aliases/ DESTINATION ${TTK_NATIVE_DIR}/ascendc/kernel)

add_subdirectory(host)
