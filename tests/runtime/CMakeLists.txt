hotgraph_test(runtime hotgraph_builder hotgraph_formats hotgraph_cpu hotgraph_host)
target_include_directories(runtime_test SYSTEM PRIVATE ${NVTX_HEADERS})
