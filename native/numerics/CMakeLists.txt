pybind11_add_module(numerics NO_EXTRAS module.cpp allocator.cpp elements.cpp errors.cpp compare.cpp evidence.cpp fill.cpp halves.cpp)

# Without fused multiply-adds every instruction set draws the same inputs. The other flags only let loops vectorise.
target_compile_options(numerics PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd)
# The bindings hold no loop worth the compiler's time.
set_source_files_properties(module.cpp PROPERTIES COMPILE_OPTIONS -O1)

install(TARGETS numerics LIBRARY DESTINATION ${TTK_NATIVE_DIR})
