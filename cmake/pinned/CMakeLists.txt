# Builds Kiln's dependencies from pinned sources, as static libraries, for a target that has no packages of them.
#   cmake -S cmake/pinned -B FOLDER --toolchain cmake/toolchains/TARGET.cmake --install-prefix PREFIX
# The sources are the upstream releases that Debian 13 keeps, since one archive then serves them all.
cmake_minimum_required(VERSION 3.22)
project(kiln_pinned C CXX)
include(ExternalProject)

set(KILN_SOURCE_MIRRORS https://deb.debian.org/debian https://archive.debian.org/debian CACHE STRING "Tried in order")
set(KILN_DOWNLOADS ${PROJECT_BINARY_DIR}/downloads CACHE PATH "Where the sources are kept")
set(prefix ${CMAKE_INSTALL_PREFIX})

# kiln_pin(NAME ARCHIVE SHA256 LICENCES file... [FLAGS flag...] [OTHER ExternalProject_Add-option...])
function(kiln_pin name archive sha256)
  cmake_parse_arguments(PARSE_ARGV 3 PIN "" "" "LICENCES;FLAGS;OTHER")
  list(TRANSFORM KILN_SOURCE_MIRRORS APPEND /pool/main/${archive} OUTPUT_VARIABLE urls)
  ExternalProject_Add(${name}
    URL ${urls} URL_HASH SHA256=${sha256} DOWNLOAD_DIR ${KILN_DOWNLOADS} DOWNLOAD_NO_PROGRESS ON
    CMAKE_ARGS --toolchain ${CMAKE_TOOLCHAIN_FILE} --no-warn-unused-cli -Wno-dev -Wno-deprecated
               -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=${prefix} -DCMAKE_INSTALL_LIBDIR=lib
               -DCMAKE_FIND_ROOT_PATH=${prefix} -DCMAKE_PREFIX_PATH=${prefix} -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF
               ${PIN_FLAGS}
    LOG_CONFIGURE ON LOG_BUILD ON LOG_INSTALL ON LOG_MERGED_STDOUTERR ON LOG_OUTPUT_ON_FAILURE ON
    ${PIN_OTHER})
  ExternalProject_Add_Step(${name} licences
    COMMAND ${CMAKE_COMMAND} -E make_directory ${prefix}/licences/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${PIN_LICENCES} ${prefix}/licences/${name}
    WORKING_DIRECTORY <SOURCE_DIR> DEPENDEES download)
endfunction()

if(EMSCRIPTEN)
  set(for_size -DCMAKE_BUILD_TYPE=MinSizeRel)
endif()
set(patch -P ${CMAKE_CURRENT_SOURCE_DIR}/patch.cmake)
# For those whose own builds install nothing.
set(plain OTHER PATCH_COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/plain <SOURCE_DIR>)

kiln_pin(tbb o/onetbb/onetbb_2022.1.0.orig.tar.xz
  c220a5e4fe452f3a24f562212377dc796d90e8d4e9bfb3392524f18c8f48cd7f
  LICENCES LICENSE.txt third-party-programs.txt
  FLAGS -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF -DTBB_ENABLE_IPO=OFF
        -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON
  OTHER PATCH_COMMAND ${CMAKE_COMMAND} -DNAME=tbb ${patch})
kiln_pin(embree e/embree/embree_4.3.3+dfsg.orig.tar.xz
  e1f5b92ce398f977fd70af5c198e16a00e49c8c679e4d2a5c2afabdb7336bd41
  LICENCES LICENSE.txt third-party-programs.txt
  FLAGS -DEMBREE_STATIC_LIB=ON -DEMBREE_TUTORIALS=OFF -DEMBREE_MAX_ISA=${KILN_EMBREE_ISA} -DEMBREE_RAY_PACKETS=OFF
        -DEMBREE_RAY_MASK=OFF -DEMBREE_GEOMETRY_QUAD=OFF -DEMBREE_GEOMETRY_CURVE=OFF -DEMBREE_GEOMETRY_SUBDIVISION=OFF
        -DEMBREE_GEOMETRY_USER=OFF -DEMBREE_GEOMETRY_INSTANCE_ARRAY=OFF -DEMBREE_GEOMETRY_GRID=OFF
        -DEMBREE_GEOMETRY_POINT=OFF -DEMBREE_IGNORE_CMAKE_CXX_FLAGS=OFF -DTBB_DIR=${prefix}/lib/cmake/TBB
        "-DFLAGS_SSE2=-msse -msse2"
  OTHER DEPENDS tbb PATCH_COMMAND ${CMAKE_COMMAND} -DNAME=embree ${patch})
kiln_pin(fmt f/fmtlib/fmtlib_10.1.1+ds1.orig.tar.gz
  7000f214d2628f04174822f8048c573f1608194408d7931121595a03f1c18a17
  LICENCES LICENSE.rst
  FLAGS -DFMT_DOC=OFF -DFMT_TEST=OFF)
kiln_pin(fast_float f/fast-float/fast-float_8.0.0.orig.tar.gz
  f312f2dc34c61e665f4b132c0307d6f70ad9420185fa831911bc24408acf625d
  LICENCES LICENSE-MIT)
kiln_pin(glm g/glm/glm_0.9.9.8+ds.orig.tar.xz
  0e678af38374a9d49dbd19f206bbc31564ddcd91449fe48ea8967a51ab3ccd69
  LICENCES copying.txt
  FLAGS -DNAME=glm ${plain})
kiln_pin(xxhash x/xxhash/xxhash_0.8.3.orig.tar.gz
  aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80
  LICENCES LICENSE
  FLAGS -DXXHASH_BUILD_XXHSUM=OFF OTHER SOURCE_SUBDIR cmake_unofficial)

kiln_pin(draco d/draco/draco_1.5.6+dfsg.orig.tar.xz
  6c4de20c08bc53a7c591b411172ad33653cf944036fee8b037ed2318fa5c0107
  LICENCES LICENSE
  FLAGS -DDRACO_JS_GLUE=OFF ${for_size}
  OTHER PATCH_COMMAND ${CMAKE_COMMAND} -DNAME=draco ${patch})
kiln_pin(meshoptimizer m/meshoptimizer/meshoptimizer_0.22+dfsg.orig.tar.xz
  eafe61c2e8840874cb9204f19fc9553d93221f722182ce79c0a1f8d960292470
  LICENCES LICENSE.md)
kiln_pin(json n/nlohmann-json3/nlohmann-json3_3.11.3.orig.tar.gz
  0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406
  LICENCES LICENSE.MIT
  FLAGS -DJSON_BuildTests=OFF)

kiln_pin(astcenc a/astc-encoder/astc-encoder_5.2.0+ds.orig.tar.xz
  af56f4d5112757d7555f267c03c39253f2482ef0fe8523e1e226228595036126
  LICENCES LICENSE.txt
  FLAGS -DNAME=astcenc ${plain})
kiln_pin(zlib z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
  60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb
  LICENCES LICENSE
  FLAGS -DNAME=zlib ${plain})
kiln_pin(png libp/libpng1.6/libpng1.6_1.6.48.orig.tar.gz
  b17e99026055727e8cba99160c3a9a7f9af788e9f786daeadded5a42243f1dd0
  LICENCES LICENSE
  FLAGS -DPNG_SHARED=OFF -DPNG_TESTS=OFF -DPNG_TOOLS=OFF -DPNG_HARDWARE_OPTIMIZATIONS=OFF
  OTHER DEPENDS zlib)
kiln_pin(jpeg-turbo libj/libjpeg-turbo/libjpeg-turbo_2.1.5.orig.tar.gz
  254f3642b04e309fee775123133c6464181addc150499561020312ec61c1bf7c
  LICENCES LICENSE.md README.ijg
  FLAGS -DENABLE_SHARED=OFF -DWITH_SIMD=${KILN_JPEG_SIMD} -DCMAKE_INSTALL_LIBDIR=${prefix}/lib)
kiln_pin(webp libw/libwebp/libwebp_1.5.0.orig.tar.gz
  7d6fab70cf844bf6769077bd5d7a74893f8ffd4dfb42861745750c63c2a5c92c
  LICENCES COPYING PATENTS
  FLAGS -DWEBP_BUILD_ANIM_UTILS=OFF -DWEBP_BUILD_CWEBP=OFF -DWEBP_BUILD_DWEBP=OFF -DWEBP_BUILD_GIF2WEBP=OFF
        -DWEBP_BUILD_IMG2WEBP=OFF -DWEBP_BUILD_VWEBP=OFF -DWEBP_BUILD_WEBPINFO=OFF -DWEBP_BUILD_LIBWEBPMUX=OFF
        -DWEBP_BUILD_WEBPMUX=OFF -DWEBP_BUILD_EXTRAS=OFF -DWEBP_USE_THREAD=OFF)
kiln_pin(zstd libz/libzstd/libzstd_1.5.7+dfsg.orig.tar.xz
  0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5
  LICENCES LICENSE
  FLAGS -DZSTD_BUILD_SHARED=OFF -DZSTD_BUILD_PROGRAMS=OFF -DZSTD_BUILD_TESTS=OFF -DZSTD_LEGACY_SUPPORT=OFF
        -DZSTD_MULTITHREAD_SUPPORT=OFF -DZSTD_BUILD_DICTBUILDER=OFF
  OTHER SOURCE_SUBDIR build/cmake)
kiln_pin(imath i/imath/imath_3.1.12.orig.tar.gz
  8a1bc258f3149b5729c2f4f8ffd337c0e57f09096e4ba9784329f40c4a9035da
  LICENCES LICENSE.md)
kiln_pin(openexr o/openexr/openexr_3.1.13.orig.tar.gz
  26d265d8cf8df4dad115b066ba209118ca8832cda076ec704ce1a57f827c75c6
  LICENCES LICENSE.md
  FLAGS -DOPENEXR_BUILD_TOOLS=OFF -DOPENEXR_INSTALL_EXAMPLES=OFF -DOPENEXR_INSTALL_PKG_CONFIG=ON
        -DOPENEXR_ENABLE_THREADING=OFF ${for_size}
  OTHER DEPENDS imath zlib PATCH_COMMAND ${CMAKE_COMMAND} -DNAME=openexr ${patch})

# dav1d is built with Meson.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
configure_file(meson.ini.in meson.ini)
kiln_pin(dav1d d/dav1d/dav1d_1.5.1.orig.tar.xz
  401813f1f89fa8fd4295805aa5284d9aed9bc7fc1fdbe554af4292f64cbabe21
  LICENCES COPYING
  OTHER CONFIGURE_COMMAND meson setup <SOURCE_DIR> --cross-file ${PROJECT_BINARY_DIR}/meson.ini --prefix ${prefix}
                          --libdir lib --default-library static -Doptimization=s -Denable_asm=false -Denable_tools=false
                          -Denable_tests=false
        BUILD_COMMAND ninja INSTALL_COMMAND ninja install)
kiln_pin(avif liba/libavif/libavif_1.2.1.orig.tar.gz
  9c859c7c12ccb0f407511bfe303e6a7247f5f6738f54852662c6df8048daddf4
  LICENCES LICENSE
  FLAGS -DAVIF_CODEC_DAV1D=SYSTEM -DAVIF_LIBYUV=OFF
  OTHER DEPENDS dav1d)

kiln_pin(cli11 c/cli11/cli11_2.4.1+ds.orig.tar.xz
  0b8fbf2398875f15f30a675c7f412123a2aaa38df2863e991de72004fd5f1292
  LICENCES LICENSE
  FLAGS -DCLI11_BUILD_TESTS=OFF -DCLI11_BUILD_EXAMPLES=OFF -DCLI11_BUILD_DOCS=OFF)
kiln_pin(toml t/tomlplusplus/tomlplusplus_3.4.0+ds.orig.tar.xz
  0ae736e13a49cc8a0aa7799705cf18bd93f5f56624613e6aa554b65fe2d72768
  LICENCES LICENSE)
if(NOT EMSCRIPTEN)
  kiln_pin(httplib c/cpp-httplib/cpp-httplib_0.18.7.orig.tar.xz
    c88f6495da71e778c82c22995b547a92ceb41cc4016f9028df67106a24b9210d
    LICENCES LICENSE
    FLAGS -DNAME=httplib ${plain})
  kiln_pin(vulkan v/vulkan-loader/vulkan-loader_1.4.309.0.orig.tar.xz
    6e37284e5c8ef5f06cef273cc207f0b31cb3b63c1ea2875639e843b01da4e6d7
    LICENCES vulkan-headers/LICENSE.md
    FLAGS -DVULKAN_HEADERS_ENABLE_MODULE=OFF -DVULKAN_HEADERS_ENABLE_TESTS=OFF
    OTHER SOURCE_SUBDIR vulkan-headers)
endif()
