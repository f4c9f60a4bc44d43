# Debian's MinGW-w64, for Windows 10 and later.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
# GCC cannot align the stack to 32 bytes on Windows (its bug 54412), yet spills AVX registers as if it could.
set(CMAKE_C_FLAGS_INIT "-D_WIN32_WINNT=0x0A00 -Wa,-muse-unaligned-vector-move -Wa,-mbig-obj")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
# oneTBB needs the stack protector's library.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -s -fstack-protector -Wl,--stack,8388608")
include(${CMAKE_CURRENT_LIST_DIR}/only_pinned.cmake)
set(KILN_EMBREE_ISA SSE2)
set(KILN_JPEG_SIMD ON)
