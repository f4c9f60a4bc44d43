# One WebAssembly module, linked twice: with Node.js's own files, and with files in memory for browsers.
foreach(host node web)
  add_executable(kiln-${host} http_server.cpp)
  target_link_libraries(kiln-${host} PRIVATE kiln_program)
  kiln_compile_options(kiln-${host})
  set_target_properties(kiln-${host} PROPERTIES OUTPUT_NAME kiln SUFFIX .js LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/host.js
                                                RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${host})
  target_link_options(kiln-${host} PRIVATE
    --js-library=${CMAKE_CURRENT_SOURCE_DIR}/host.js -sEXPORT_ES6 -sINVOKE_RUN=0 -sWASM_BIGINT -sTEXTDECODER=2
    -sEXPORTED_FUNCTIONS=_main,_kilnOnListening,_kilnOnRequest -sEXPORTED_RUNTIME_METHODS=callMain,ccall,ENV,FS
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=4MB -sINITIAL_MEMORY=32MB -Wno-pthreads-mem-growth
    -Wl,--strip-all,--compress-relocations,--fatal-warnings)
endforeach()
# Last of all, since dav1d's link flags ask for a pool of their own.
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -sPTHREAD_POOL_SIZE=Module.host.threads-1 -sPTHREAD_POOL_SIZE_STRICT=2")
target_link_options(kiln-node PRIVATE -sENVIRONMENT=node -sNODERAWFS)
target_link_options(kiln-web PRIVATE -sENVIRONMENT=worker)

# The two links must give one module, since the package has room for only one. Binaryen makes it faster and smaller.
execute_process(COMMAND $ENV{EMSCRIPTEN}/em-config BINARYEN_ROOT OUTPUT_VARIABLE binaryen OUTPUT_STRIP_TRAILING_WHITESPACE)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/kiln.wasm
  COMMAND ${CMAKE_COMMAND} -E compare_files node/kiln.wasm web/kiln.wasm
  COMMAND ${binaryen}/bin/wasm-opt -O2 --strip-target-features web/kiln.wasm -o kiln.wasm --enable-threads --enable-simd
          --enable-exception-handling --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext
          --enable-mutable-globals --enable-reference-types --enable-multivalue
  DEPENDS kiln-node kiln-web
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  VERBATIM)
add_custom_target(kiln ALL DEPENDS ${PROJECT_BINARY_DIR}/kiln.wasm)
