# These build in Kiln's own tree, and by themselves: against an installed Kiln or, with KILN_GIT_URL, a fetched one.
cmake_minimum_required(VERSION 3.21)
project(kiln_examples LANGUAGES C CXX)

if(KILN_GIT_URL)
  include(FetchContent)
  set(KILN_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")
  FetchContent_Declare(kiln GIT_REPOSITORY ${KILN_GIT_URL} GIT_TAG ${KILN_GIT_TAG})
  FetchContent_MakeAvailable(kiln)
elseif(PROJECT_IS_TOP_LEVEL)
  find_package(kiln 0.1 REQUIRED COMPONENTS bake c io render)
endif()
find_package(Vulkan REQUIRED)

add_executable(kiln-example-c bake.c)
target_link_libraries(kiln-example-c PRIVATE kiln::c)

add_executable(kiln-example-bake bake.cpp)
target_link_libraries(kiln-example-bake PRIVATE kiln::bake kiln::io)

# A stand-in for an engine. It links the Vulkan loader, as most do.
add_library(kiln_toy_engine STATIC toy_engine.cpp)
target_include_directories(kiln_toy_engine PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kiln_toy_engine PUBLIC kiln::render Vulkan::Vulkan)

add_executable(kiln-example-progressive progressive.cpp)
target_link_libraries(kiln-example-progressive PRIVATE kiln_toy_engine kiln::bake kiln::io)

add_executable(kiln-example-renderer renderer.cpp)
target_link_libraries(kiln-example-renderer PRIVATE kiln_toy_engine kiln::render kiln::io)

if(NOT PROJECT_IS_TOP_LEVEL)
  foreach(target kiln-example-c kiln-example-bake kiln_toy_engine kiln-example-progressive kiln-example-renderer)
    kiln_compile_options(${target})
  endforeach()
endif()
