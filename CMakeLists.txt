cmake_minimum_required(VERSION 3.21)
project(kiln VERSION 0.1.0 DESCRIPTION "Lighting for real-time 3D scenes" LANGUAGES C CXX)

option(KILN_BUILD_TESTS "Build the tests, the benchmarks, the examples and the demo scene" ${PROJECT_IS_TOP_LEVEL})
option(KILN_WARNINGS_AS_ERRORS "Stop at the first compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/shaders.cmake)

add_subdirectory(src/kiln)
add_subdirectory(apps/kiln)

if(KILN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tools)
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
