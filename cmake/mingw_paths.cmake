# Before 12.3, GCC's std::filesystem::path on Windows takes narrow text for Latin-1, though it gives UTF-8 (GCC bug 95048).
# Debian 12 has such a MinGW. This puts a mended copy of the header before the compiler's own.
find_file(KILN_PATH_HEADER bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(READ ${KILN_PATH_HEADER} text)
string(REPLACE "_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>" "_UCvt : std::codecvt_utf8_utf16<wchar_t>" text "${text}")
file(CONFIGURE OUTPUT mended/bits/fs_path.h CONTENT "@text@" @ONLY)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/mended)
