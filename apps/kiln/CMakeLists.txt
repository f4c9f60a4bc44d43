file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp viewer/*.cpp viewer/*.hpp)
add_executable(kiln ${sources})
target_link_libraries(kiln PRIVATE kiln::gather_cpu kiln::gather_vulkan kiln::io kiln::render CLI11::CLI11 glfw
                                   PkgConfig::imgui tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
kiln_compile_options(kiln)
kiln_embed_shaders(kiln viewer/overlay.vert viewer/overlay.frag)
