find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hotgraph_cli ${sources})
set_target_properties(hotgraph_cli PROPERTIES OUTPUT_NAME hotgraph)
target_compile_definitions(hotgraph_cli PRIVATE HOTGRAPH_VERSION="${PROJECT_VERSION}")
target_link_libraries(hotgraph_cli PRIVATE hotgraph::hotgraph CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

# These run once, and their libraries take long to optimize.
set_source_files_properties(main.cpp options.cpp json.cpp profile_json.cpp serve.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The command carries the page of `profile --report`. Each file of page/ takes the place of @its.name@ in the HTML.
file(GLOB page_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/page page/*)
foreach(name ${page_files})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  file(READ page/${name} ${name})
endforeach()
string(CONFIGURE "${report.html}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
target_include_directories(hotgraph_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# `serve` loads its library at run time.
add_dependencies(hotgraph_cli hotgraph_serve_shared)
target_link_libraries(hotgraph_cli PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
