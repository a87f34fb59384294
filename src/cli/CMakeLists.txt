find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hotgraph_cli ${sources})
set_target_properties(hotgraph_cli PROPERTIES OUTPUT_NAME hotgraph)
target_compile_definitions(hotgraph_cli PRIVATE HOTGRAPH_VERSION="${PROJECT_VERSION}")
target_link_libraries(hotgraph_cli PRIVATE hotgraph::hotgraph CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

# These run once, and their libraries take long to optimize.
set_source_files_properties(main.cpp options.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

# `serve` loads its library at run time.
add_dependencies(hotgraph_cli hotgraph_serve_shared)
target_link_libraries(hotgraph_cli PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
set_source_files_properties(serve.cpp PROPERTIES COMPILE_OPTIONS -O0)
