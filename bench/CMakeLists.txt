file(GLOB compare_sources CONFIGURE_DEPENDS compare/*.cpp)
add_executable(kiln-bench-compare ${compare_sources})
target_link_libraries(kiln-bench-compare PRIVATE kiln_bake kiln_gpu kiln::io CLI11::CLI11
                                                 nlohmann_json::nlohmann_json)
target_compile_definitions(kiln-bench-compare PRIVATE KILN_CYCLES_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/compare/cycles_bake.py")
kiln_compile_options(kiln-bench-compare)
add_dependencies(kiln-bench-compare kiln kiln-demo-scene)

add_executable(kiln-bench-frames frames.cpp)
target_link_libraries(kiln-bench-frames PRIVATE kiln_toy_engine kiln::bake kiln::io)
kiln_compile_options(kiln-bench-frames)

add_executable(kiln-bench-draw draw.cpp allocations.cpp)
target_link_libraries(kiln-bench-draw PRIVATE kiln_toy_engine kiln::render kiln::io)
kiln_compile_options(kiln-bench-draw)

add_executable(kiln-bench-fires fires.cpp allocations.cpp)
target_link_libraries(kiln-bench-fires PRIVATE kiln_toy_engine kiln::bake kiln::render
                                               kiln_scenegen)
kiln_compile_options(kiln-bench-fires)

add_executable(kiln-bench-rebake rebake.cpp baked_reader.cpp compare/process.cpp)
target_link_libraries(kiln-bench-rebake PRIVATE kiln::bake kiln::io nlohmann_json::nlohmann_json)
kiln_compile_options(kiln-bench-rebake)
add_dependencies(kiln-bench-rebake kiln)

add_executable(kiln-bench-eye-level eye_level.cpp baked_reader.cpp)
target_link_libraries(kiln-bench-eye-level PRIVATE kiln::bake kiln::io)
kiln_compile_options(kiln-bench-eye-level)

add_executable(kiln-bench-file-size file_size.cpp)
target_link_libraries(kiln-bench-file-size PRIVATE kiln::session nlohmann_json::nlohmann_json astcenc::astcenc
                                                   PkgConfig::kiln_avif PkgConfig::kiln_webp)
kiln_compile_options(kiln-bench-file-size)
