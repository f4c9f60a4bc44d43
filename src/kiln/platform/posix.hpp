// What the POSIX systems share, and what each of them adds to posix_files.cpp and posix.cpp.
#pragma once

#include <cerrno>

#include "kiln/platform/platform.hpp"

namespace kiln::platform {

inline std::error_code errorUnless(bool succeeded) { return {succeeded ? 0 : errno, std::generic_category()}; }

/// As File::sync.
std::error_code syncToDisk(int file);

/// Gives an empty file this size, and takes the disk space for it.
std::error_code reserveOnDisk(int file, std::size_t bytes);

}  // namespace kiln::platform
