# Scenes made by code, for the demo, the tests and the benchmarks.
add_library(kiln_scenegen STATIC scenegen/shapes.cpp)
target_include_directories(kiln_scenegen PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kiln_scenegen PUBLIC kiln::io nlohmann_json::nlohmann_json)
kiln_compile_options(kiln_scenegen)

add_executable(kiln-demo-scene demo/building.cpp demo/main.cpp demo/props.cpp demo/textures.cpp)
target_link_libraries(kiln-demo-scene PRIVATE kiln_scenegen)
kiln_compile_options(kiln-demo-scene)

add_executable(kiln-town-scene town/main.cpp)
target_link_libraries(kiln-town-scene PRIVATE kiln_scenegen)
kiln_compile_options(kiln-town-scene)

add_executable(kiln-forest-scene forest/main.cpp)
target_link_libraries(kiln-forest-scene PRIVATE kiln_scenegen)
kiln_compile_options(kiln-forest-scene)

add_executable(kiln-bathroom-scene bathroom/main.cpp)
target_link_libraries(kiln-bathroom-scene PRIVATE kiln_scenegen)
kiln_compile_options(kiln-bathroom-scene)

add_executable(kiln-effect-vectors effect_vectors/main.cpp)
target_link_libraries(kiln-effect-vectors PRIVATE kiln::effects nlohmann_json::nlohmann_json)
kiln_compile_options(kiln-effect-vectors)

# Small files in every shape that exporters write, for the tests and as seeds for fuzzing.
add_library(kiln_samples STATIC samples/compressed.cpp samples/geometry.cpp samples/glb_parts.cpp samples/materials.cpp
                                samples/samples.cpp)
target_link_libraries(kiln_samples PUBLIC kiln_scenegen PRIVATE draco::draco meshoptimizer::meshoptimizer PNG::PNG
                                                                PkgConfig::kiln_turbojpeg PkgConfig::kiln_webp)
target_compile_definitions(kiln_samples PRIVATE KILN_CODEC_FILES="${PROJECT_SOURCE_DIR}/tests/data/codecs")
target_compile_options(kiln_samples PRIVATE -O0)
kiln_compile_options(kiln_samples)

add_executable(kiln-sample-files samples/main.cpp)
target_link_libraries(kiln-sample-files PRIVATE kiln_samples)
kiln_compile_options(kiln-sample-files)

# A Vulkan layer that makes a device fail, for the tests.
add_library(kiln_fault_layer MODULE fault_layer.cpp loose_shaders.cpp)
target_link_libraries(kiln_fault_layer PRIVATE Vulkan::Headers)
kiln_compile_options(kiln_fault_layer)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/layers/faults.json CONTENT [[{
  "file_format_version": "1.0.0",
  "layer": {
    "name": "VK_LAYER_KILN_faults", "type": "GLOBAL", "description": "Makes a device fail",
    "library_path": "$<TARGET_FILE:kiln_fault_layer>", "api_version": "1.2.0", "implementation_version": "1",
    "functions": { "vkGetInstanceProcAddr": "findForInstance", "vkGetDeviceProcAddr": "findForDevice" }
  }
}]])
