// Written from Apple's manual pages. It has never been compiled or run.
#include <fcntl.h>
#include <mach-o/dyld.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "kiln/platform/posix.hpp"

namespace kiln::platform {

// fsync leaves data in the drive's cache. Network file systems offer nothing more.
std::error_code syncToDisk(int file) { return errorUnless(fcntl(file, F_FULLFSYNC) == 0 || fsync(file) == 0); }

std::error_code reserveOnDisk(int file, std::size_t bytes) {
    fstore_t wanted{F_ALLOCATEALL, F_PEOFPOSMODE, 0, off_t(bytes), 0};
    return errorUnless(fcntl(file, F_PREALLOCATE, &wanted) != -1 && ftruncate(file, off_t(bytes)) == 0);
}

// realpath gives names in the case that the disk has.
std::filesystem::path trueName(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::path found = std::filesystem::weakly_canonical(path, error);
    return error ? path : found;
}

// MADV_DONTNEED would only make the pages the first to go.
void evictPages(void* address, std::size_t bytes) { msync(address, bytes, MS_SYNC | MS_INVALIDATE); }

void preferHugePages(void* /*address*/, std::size_t /*bytes*/) {}
void releaseFreedBlocksFrom(std::size_t /*bytes*/) {}

std::uint64_t peakResidentBytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return std::uint64_t(usage.ru_maxrss);
}

std::filesystem::path executablePath() {
    std::uint32_t size = 0;
    _NSGetExecutablePath(nullptr, &size);
    std::string name(size, '\0');
    std::error_code ignored;
    return _NSGetExecutablePath(name.data(), &size) == 0 ? std::filesystem::canonical(name.c_str(), ignored) : "";
}

}  // namespace kiln::platform
