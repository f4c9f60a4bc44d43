# A stand-in for an engine. It links the Vulkan loader, as most do.
add_library(kiln_toy_engine STATIC toy_engine.cpp)
target_include_directories(kiln_toy_engine PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kiln_toy_engine PUBLIC kiln::gpu Vulkan::Vulkan)
kiln_compile_options(kiln_toy_engine)

add_executable(kiln-example-progressive progressive.cpp)
target_link_libraries(kiln-example-progressive PRIVATE kiln_toy_engine kiln::gather_cpu kiln::gather_vulkan kiln::io)
kiln_compile_options(kiln-example-progressive)

add_executable(kiln-example-renderer renderer.cpp)
target_link_libraries(kiln-example-renderer PRIVATE kiln_toy_engine kiln::render kiln::io)
kiln_compile_options(kiln-example-renderer)
