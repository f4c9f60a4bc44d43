find_package(glfw3 3.3 REQUIRED)
find_package(tomlplusplus REQUIRED)
kiln_find_module(imgui imgui REQUIRED)
kiln_find_module(httplib cpp-httplib REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp viewer/*.cpp viewer/*.hpp)
add_executable(kiln ${sources})
target_link_libraries(kiln PRIVATE kiln::session kiln::render CLI11::CLI11 glfw PkgConfig::kiln_httplib
                                   PkgConfig::kiln_imgui tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
kiln_compile_options(kiln)
kiln_embed_shaders(kiln viewer/overlay.vert viewer/overlay.frag)

# `kiln preview` finds its page from where the program is. npm builds the page, in adapters.
include(GNUInstallDirs)
file(RELATIVE_PATH page ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/kiln/preview)
set_source_files_properties(preview_site.cpp PROPERTIES COMPILE_DEFINITIONS KILN_PREVIEW_FROM_PROGRAM="${page}"
                                                        SKIP_UNITY_BUILD_INCLUSION ON)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/adapters/preview/dist ${PROJECT_BINARY_DIR}/preview-page RESULT linked SYMBOLIC)

if(KILN_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET kiln POST_BUILD COMMAND kiln __manual > ${PROJECT_BINARY_DIR}/kiln.1
                     BYPRODUCTS ${PROJECT_BINARY_DIR}/kiln.1)
endif()
