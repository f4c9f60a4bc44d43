#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "kiln/platform/posix.hpp"

namespace kiln::platform {

std::error_code syncToDisk(int file) { return errorUnless(fsync(file) == 0); }

std::error_code reserveOnDisk(int file, std::size_t bytes) {
    return {posix_fallocate(file, 0, off_t(bytes)), std::generic_category()};
}

std::filesystem::path trueName(const std::filesystem::path& path) { return path; }

void evictPages(void* address, std::size_t bytes) { madvise(address, bytes, MADV_DONTNEED); }
void preferHugePages(void* address, std::size_t bytes) { madvise(address, bytes, MADV_HUGEPAGE); }

void releaseFreedBlocksFrom([[maybe_unused]] std::size_t bytes) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, int(bytes));
#endif
}

std::uint64_t peakResidentBytes() {
    // getrusage also counts the peak of the program that started this one.
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (std::uint64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return std::uint64_t(usage.ru_maxrss) * 1024;
}

std::filesystem::path executablePath() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

}  // namespace kiln::platform
