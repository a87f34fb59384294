hotgraph_test(cuda op_cases hotgraph_cuda hotgraph_passes)

# The toolchain's NVRTC dropped the GPUs before Turing. tools/requirements/test.txt brings one that has them.
file(GLOB packages ${TOOLCHAIN}/lib/python3.[0-9][0-9]/site-packages)
list(TRANSFORM packages APPEND /nvidia/cuda_nvrtc/lib)
set_property(TARGET cuda_test APPEND PROPERTY BUILD_RPATH ${packages})
