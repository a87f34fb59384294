find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(re2 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(PROMETHEUS_LIBRARY prometheus-cpp-core REQUIRED)

add_library(serving_protocol STATIC serving.proto)
protobuf_generate(TARGET serving_protocol)
protobuf_generate(TARGET serving_protocol LANGUAGE grpc GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
                  PLUGIN protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
target_include_directories(serving_protocol SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(serving_protocol PUBLIC gRPC::grpc++ protobuf::libprotobuf)
# Abseil's hash tables do not compile with BMI2 on, and its library lacks what its mutex calls without NDEBUG.
target_compile_options(serving_protocol PUBLIC -mno-bmi2 -DNDEBUG)

hotgraph_layer(serve USES hotgraph::hotgraph fmt::fmt
               PRIVATE serving_protocol re2::re2 utf8_range::utf8_validity OpenSSL::SSL ZLIB::ZLIB
                       ${PROMETHEUS_LIBRARY})
protobuf_generate(TARGET hotgraph_serve PROTOS config.proto)

# The command loads this only to serve. It lies beside libhotgraph.so, and exports one function.
add_library(hotgraph_serve_shared SHARED $<TARGET_OBJECTS:hotgraph_serve>)
add_library(hotgraph::serve ALIAS hotgraph_serve_shared)
set_target_properties(hotgraph_serve_shared PROPERTIES OUTPUT_NAME hotgraph_serve INSTALL_RPATH $ORIGIN
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/hotgraph)
target_link_libraries(hotgraph_serve_shared PUBLIC hotgraph::hotgraph PRIVATE hotgraph_serve)
target_link_options(hotgraph_serve_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:--no-undefined)
