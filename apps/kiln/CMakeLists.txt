file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_executable(kiln ${sources})
target_link_libraries(kiln PRIVATE kiln::gather_cpu kiln::gather_vulkan kiln::io CLI11::CLI11 tomlplusplus::tomlplusplus
                                   nlohmann_json::nlohmann_json)
kiln_compile_options(kiln)
