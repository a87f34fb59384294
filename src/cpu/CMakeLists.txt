find_package(dnnl REQUIRED)
find_path(HIGHWAY_HEADERS hwy/highway.h REQUIRED)
hotgraph_layer(cpu USES hotgraph_plan PRIVATE hotgraph_host hotgraph_passes DNNL::dnnl)

# Only Highway's headers are used. Without the first definition, its AVX2 code would ask for more than x86-64-v3 has.
target_include_directories(hotgraph_cpu SYSTEM PRIVATE ${HIGHWAY_HEADERS})
target_compile_definitions(hotgraph_cpu PRIVATE HWY_DISABLE_PCLMUL_AES
                                                "HWY_DISABLED_TARGETS=(~(HWY_AVX2|HWY_AVX3|HWY_EMU128))")

# As for the host's loops: one that compares floats may still be vectorized.
set_source_files_properties(simd/loops.cpp PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math")
