# cmake -DNAME=LIBRARY -P patch.cmake, in the library's source folder.

function(replace file old new)
  file(READ ${file} text)
  string(REPLACE "${old}" "${new}" patched "${text}")
  if(NOT patched STREQUAL text)
    file(WRITE ${file} "${patched}")
  endif()
endfunction()

if(NAME STREQUAL "embree")
  # Debian's archive leaves this out, and Embree installs it.
  file(TOUCH readme.pdf)
  # Bundlers for browsers would trip over this. With oneTBB, the number is not used.
  replace(common/sys/sysinfo.cpp "require('os').cpus().length" "1")
  # It takes any compiler for Windows that it does not know for MSVC.
  replace(CMakeLists.txt "INCLUDE (msvc)" "INCLUDE (gnu)")
elseif(NAME STREQUAL "tbb")
  # It crashes MinGW's GCC 12.
  replace(cmake/compilers/GNU.cmake ":-fstack-clash-protection>" ":>")
  replace(cmake/compilers/Clang.cmake "STACK_SIZE 65536" "STACK_SIZE 2097152")
elseif(NAME STREQUAL "draco")
  # Kiln needs the deduplication that this leaves out of Draco's own JavaScript builds.
  replace(cmake/draco_options.cmake "if(NOT EMSCRIPTEN)" "if(TRUE)")
elseif(NAME STREQUAL "openexr")
  # Drops 1.3 MB of tables that only make DWA files smaller. Kiln writes none.
  replace(src/lib/OpenEXR/ImfDwaCompressor.cpp "closest = closestData + closestDataOffset[src.bits()];"
          "closest = nullptr; return src;")
endif()
