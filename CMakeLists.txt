cmake_minimum_required(VERSION 3.28)

set(TOOLCHAIN ${CMAKE_CURRENT_SOURCE_DIR}/.deps)
if(SKBUILD)
  include(cmake/WheelToolchain.cmake)
endif()

project(hotgraph VERSION 0.1.0 LANGUAGES CXX)

option(HOTGRAPH_TESTS "Build the C++ tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-march=x86-64-v3 -fno-math-errno -fno-semantic-interposition
                    -Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers)

# Protobuf names some ninety of Abseil's libraries, and each would be loaded and packaged.
add_link_options(LINKER:--as-needed)
# The linker looks for what libhotgraph.so needs only in its sysroot.
add_link_options(LINKER:-rpath-link=${TOOLCHAIN}/lib)

find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)

include(cmake/Layers.cmake)

# In the order of the way of a model: a layer depends only on those before it.
foreach(layer base formats ir host tensorflow passes plan cpu cuda runtime builder data library serve cli)
  add_subdirectory(src/${layer})
endforeach()

add_subdirectory(python)
add_subdirectory(src/tensorflow_op)

if(SKBUILD)
  include(cmake/Wheel.cmake)
else()
  include(cmake/Package.cmake)
endif()

if(HOTGRAPH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
