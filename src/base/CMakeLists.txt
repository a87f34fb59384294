find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(NVTX_HEADERS nvtx3/nvToolsExt.h PATH_SUFFIXES targets/x86_64-linux/include REQUIRED)

hotgraph_layer(base USES fmt::fmt PRIVATE ${XXHASH_LIBRARY} OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_include_directories(hotgraph_base SYSTEM PRIVATE ${NVTX_HEADERS})
