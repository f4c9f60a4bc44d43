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

# Only headers: the Vulkan loader is opened at run time, so a machine without one still bakes.
find_package(Vulkan REQUIRED)
find_program(KILN_GLSLC glslc HINTS $ENV{VULKAN_SDK}/bin REQUIRED)
