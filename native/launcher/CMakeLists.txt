# Only headers are shared with the CPU runtime: the launcher links to no runtime, and finds one with dlopen.
pybind11_add_module(launcher NO_EXTRAS module.cpp)
target_include_directories(launcher PRIVATE ../runtime/include ../ascendc/core ../ascendc/kernel)
target_link_libraries(launcher PRIVATE ${CMAKE_DL_LIBS})
# Its time goes to the runtime and to libc: optimising it harder would just slow the install.
target_compile_options(launcher PRIVATE -O1)
install(TARGETS launcher LIBRARY DESTINATION ${TTK_NATIVE_DIR})
