# The CPU runtime, installed as a CANN root: the same library names, under lib64/ and include/.
add_library(ascendcl SHARED device.cpp kernel.cpp memory.cpp stream.cpp)
target_include_directories(ascendcl PUBLIC include)
target_link_libraries(ascendcl PRIVATE ttk_ascendc ${CMAKE_DL_LIBS})

add_library(nnopbase SHARED nnopbase.cpp)
target_link_libraries(nnopbase PRIVATE ascendcl)

foreach(library ascendcl nnopbase)
  # Bookkeeping only: optimising it harder would just slow the install.
  target_compile_options(${library} PRIVATE -O1)
  # Where CANN's own libraries are loaded too, ours must still call their own functions.
  target_link_options(${library} PRIVATE -Wl,-Bsymbolic-functions)
  set_target_properties(${library} PROPERTIES CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN;$ORIGIN/../..")
endforeach()

install(TARGETS ascendcl nnopbase LIBRARY DESTINATION ${TTK_NATIVE_DIR}/cann/lib64)
install(DIRECTORY include DESTINATION ${TTK_NATIVE_DIR}/cann)
