# The table of cases is a library, so that other suites can use it too.
file(GLOB case_sources CONFIGURE_DEPENDS cases/*.cpp)
add_library(op_cases STATIC ${case_sources})
target_include_directories(op_cases PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(op_cases PRIVATE -O0)
target_link_libraries(op_cases PUBLIC hotgraph_host GTest::gtest)

hotgraph_test(backends op_cases hotgraph_cpu hotgraph_cuda hotgraph_passes)

add_test(NAME backends_avx2 COMMAND backends_test --gtest_filter=Cpu*)
set_tests_properties(backends_avx2 PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX2)
