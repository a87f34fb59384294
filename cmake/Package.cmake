# What `cmake --install` installs: the command, the library and its headers, and a package for find_package(hotgraph).
include(CMakePackageConfigHelpers)
include(cmake/Bundle.cmake)

set_target_properties(hotgraph_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(hotgraph_shared PROPERTIES EXPORT_NAME hotgraph)
set_target_properties(hotgraph_serve_shared PROPERTIES EXPORT_NAME serve)

install(TARGETS hotgraph_cli)
install(TARGETS hotgraph_shared hotgraph_serve_shared EXPORT hotgraphConfig DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/hotgraph DESTINATION include)
install(FILES LICENSE DESTINATION share/licenses/hotgraph)
hotgraph_bundle(LIBRARIES lib/hotgraph LICENSES share/licenses/hotgraph
                BINARIES bin/hotgraph lib/libhotgraph.so lib/libhotgraph_serve.so)

write_basic_package_version_file(hotgraphConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT hotgraphConfig NAMESPACE hotgraph:: DESTINATION lib/cmake/hotgraph)
install(FILES ${PROJECT_BINARY_DIR}/hotgraphConfigVersion.cmake DESTINATION lib/cmake/hotgraph)
