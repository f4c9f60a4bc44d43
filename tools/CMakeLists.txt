# Scenes made by code, for the demo, the tests and the benchmarks.
add_library(kiln_scenegen STATIC scenegen/gltf_builder.cpp scenegen/shapes.cpp)
target_include_directories(kiln_scenegen PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kiln_scenegen PUBLIC kiln::io nlohmann_json::nlohmann_json)
kiln_compile_options(kiln_scenegen)

add_executable(kiln-demo-scene demo/building.cpp demo/main.cpp demo/props.cpp demo/textures.cpp)
target_link_libraries(kiln-demo-scene PRIVATE kiln_scenegen)
kiln_compile_options(kiln-demo-scene)

# A Vulkan layer that makes a device fail, for the tests.
add_library(kiln_fault_layer MODULE fault_layer.cpp)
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
