# conda-forge's GCC for the processor in CMAKE_SYSTEM_PROCESSOR, from the PATH. Its system root has glibc 2.17.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER ${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu-g++)
set(CMAKE_C_FLAGS_INIT "-pthread -ffunction-sections -fdata-sections")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc -Wl,--gc-sections -s")
set(CMAKE_SKIP_RPATH ON)
include(${CMAKE_CURRENT_LIST_DIR}/only_pinned.cmake)
