# The binaries of the wheel, laid out as in site-packages. pyproject.toml adds the Python sources.
include(cmake/Bundle.cmake)

# The library finds NVRTC in NVIDIA's wheels: CUDA 12's, which the `cuda` extra brings, or 13's.
set_target_properties(hotgraph_shared PROPERTIES INSTALL_RPATH
                      "$ORIGIN/../nvidia/cuda_nvrtc/lib;$ORIGIN/../nvidia/cu13/lib")
set_target_properties(hotgraph_cli PROPERTIES INSTALL_RPATH $ORIGIN/..)
set_target_properties(_core hotgraph_kernel PROPERTIES INSTALL_RPATH $ORIGIN)

install(TARGETS hotgraph_shared hotgraph_serve_shared _core hotgraph_kernel DESTINATION hotgraph)
install(TARGETS hotgraph_op DESTINATION tensorflow-plugins)
install(TARGETS hotgraph_cli DESTINATION hotgraph/bin)
hotgraph_bundle(LIBRARIES hotgraph/libs LICENSES ${SKBUILD_METADATA_DIR}/licenses
                BINARIES hotgraph/libhotgraph.so hotgraph/$<TARGET_FILE_NAME:_core> hotgraph/libhotgraph_kernel.so
                         hotgraph/libhotgraph_serve.so hotgraph/bin/hotgraph tensorflow-plugins/libhotgraph_op.so)
