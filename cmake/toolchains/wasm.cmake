# WebAssembly with SIMD, threads and exceptions, through Emscripten 4. EMSCRIPTEN names the folder that holds emcc.py.
set(EMSCRIPTEN_SYSTEM_PROCESSOR wasm32)
include($ENV{EMSCRIPTEN}/cmake/Modules/Platform/Emscripten.cmake)

set(CMAKE_C_FLAGS_INIT "-pthread -msimd128 -fwasm-exceptions")
# fmt 10's checks of format strings at compile time do not compile under Clang 20 and later.
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -DFMT_CONSTEVAL=")
# Above -O1, linking runs Binaryen, and the one that conda-forge pairs with Emscripten is too old for it.
set(CMAKE_EXE_LINKER_FLAGS_RELEASE -O1 CACHE STRING "" FORCE)
set(CMAKE_EXE_LINKER_FLAGS_MINSIZEREL -O1 CACHE STRING "" FORCE)
set(KILN_EMBREE_ISA SSE2)
set(KILN_JPEG_SIMD OFF)
