# The same source and build as in cmake/pinned.
vcpkg_check_linkage(ONLY_STATIC_LIBRARY)
set(name astc-encoder_${VERSION}+ds.orig.tar.xz)
vcpkg_download_distfile(archive
  URLS https://deb.debian.org/debian/pool/main/a/astc-encoder/${name}
       https://archive.debian.org/debian/pool/main/a/astc-encoder/${name}
  FILENAME ${name}
  SHA512 718a36bfe840221508045ffcc5bfe5c81cc7cf83bb5948683b6803cfd12a392f40c24acc50ba4a9517200bca9a22799d1122e8c3cd83bee8a1ce2c6878440cd6)
vcpkg_extract_source_archive(source ARCHIVE ${archive})
file(COPY_FILE ${CMAKE_CURRENT_LIST_DIR}/../../pinned/plain/CMakeLists.txt ${source}/CMakeLists.txt)
vcpkg_cmake_configure(SOURCE_PATH ${source} OPTIONS -DNAME=astcenc)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH lib/cmake/astcenc)
file(REMOVE_RECURSE ${CURRENT_PACKAGES_DIR}/debug/include)
vcpkg_install_copyright(FILE_LIST ${source}/LICENSE.txt)
