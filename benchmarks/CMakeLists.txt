foreach(program transfers variety)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE hotgraph::hotgraph fmt::fmt)
  add_dependencies(unit_tests ${program})
endforeach()

add_executable(serve_load serve_load.cpp)
target_link_libraries(serve_load PRIVATE serving_protocol fmt::fmt)
add_dependencies(unit_tests serve_load)
