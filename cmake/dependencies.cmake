find_package(PkgConfig REQUIRED)

find_package(CLI11 REQUIRED)
find_package(draco REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)

find_package(embree 4 QUIET)
if(NOT embree_FOUND)
  find_package(embree 3.13 REQUIRED)
endif()

pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(turbojpeg REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Only headers: volk opens the Vulkan loader at run time, so a machine without one still bakes.
find_path(KILN_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include REQUIRED)
find_path(KILN_VOLK_DIR volk.c HINTS $ENV{VULKAN_SDK}/include PATH_SUFFIXES volk REQUIRED)
find_program(KILN_GLSLC glslc HINTS $ENV{VULKAN_SDK}/bin REQUIRED)

add_library(kiln_volk STATIC ${KILN_VOLK_DIR}/volk.c)
target_include_directories(kiln_volk SYSTEM PUBLIC ${KILN_VOLK_DIR} ${KILN_VULKAN_INCLUDE_DIR})
target_link_libraries(kiln_volk PUBLIC ${CMAKE_DL_LIBS})
