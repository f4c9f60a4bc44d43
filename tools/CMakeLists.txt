# Scenes made by code, for the demo, the tests and the benchmarks.
add_library(kiln_scenegen STATIC scenegen/gltf_builder.cpp scenegen/shapes.cpp)
target_include_directories(kiln_scenegen PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kiln_scenegen PUBLIC kiln::io nlohmann_json::nlohmann_json)
kiln_compile_options(kiln_scenegen)

add_executable(kiln-demo-scene demo_scene.cpp)
target_link_libraries(kiln-demo-scene PRIVATE kiln_scenegen)
kiln_compile_options(kiln-demo-scene)
