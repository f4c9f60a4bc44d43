#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <csignal>
#include <ctime>
#include <fstream>

#include "kiln/platform/platform.hpp"

namespace kiln::platform {
namespace {

using Path = std::filesystem::path;
using FileStatus = struct stat;

std::error_code errorUnless(bool succeeded) { return {succeeded ? 0 : errno, std::generic_category()}; }

std::string identityOf(const FileStatus& status) {
    return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
}

// pread and pwrite may move fewer bytes than they are asked to.
template <class Byte, class Transfer>
bool transferAll(int file, std::uint64_t offset, std::span<Byte> bytes, Transfer transfer) {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t moved = transfer(file, bytes.data() + done, bytes.size() - done, off_t(offset + done));
        if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
        done += moved > 0 ? std::size_t(moved) : 0;
    }
    return true;
}

}  // namespace

std::error_code File::createLike(const Path& path, const Path& older) {
    FileStatus old{};
    const bool replaces = stat(older.c_str(), &old) == 0;
    handle_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
    if (!isOpen() || !replaces) return errorUnless(isOpen());
    const bool sameGroup = fchown(handle_, old.st_uid, old.st_gid) == 0 || fchown(handle_, uid_t(-1), old.st_gid) == 0;
    // Another group gets only what everyone had. Drives without modes refuse this, and lose nothing by it.
    fchmod(handle_, sameGroup ? old.st_mode & 0777 : (old.st_mode & 0707) | (old.st_mode & 07) << 3);
    return {};
}

std::error_code File::openPrivate(const Path& path) {
    close();
    handle_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    return errorUnless(isOpen());
}

void File::close() {
    if (isOpen()) ::close(std::exchange(handle_, kClosed));
}

// A file system without locks counts as having given one.
bool File::lock(bool wait) const {
    while (flock(handle_, wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
        if (errno != EINTR) return errno != EWOULDBLOCK;
    }
    return true;
}

bool File::isAt(const Path& path) const {
    FileStatus status{};
    return fstat(handle_, &status) == 0 && identityOf(status) == fileIdentity(path);
}

std::uint64_t File::size() const {
    FileStatus status{};
    return fstat(handle_, &status) == 0 ? std::uint64_t(status.st_size) : 0;
}

bool File::read(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
    return transferAll(handle_, offset, bytes, pread);
}

std::error_code File::write(std::uint64_t offset, std::span<const std::uint8_t> bytes) const {
    return errorUnless(transferAll(handle_, offset, bytes, pwrite));
}

std::error_code File::truncate(std::uint64_t size) const { return errorUnless(ftruncate(handle_, off_t(size)) == 0); }
std::error_code File::sync() const { return errorUnless(fsync(handle_) == 0); }

std::string fileIdentity(const Path& path) {
    FileStatus status{};
    return stat(path.c_str(), &status) == 0 ? identityOf(status) : "";
}

std::error_code mapTemporaryFile(const Path& folder, std::size_t bytes, void*& address) {
    std::string name = (folder / ".kiln-tiles-XXXXXX").string();
    const int file = mkstemp(name.data());
    if (file < 0) return errorUnless(false);
    unlink(name.c_str());
    std::error_code error(posix_fallocate(file, 0, off_t(bytes)), std::generic_category());
    if (!error) {
        address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        error = errorUnless(address != MAP_FAILED);
    }
    ::close(file);
    return error;
}

void unmap(void* address, std::size_t bytes) { munmap(address, bytes); }
void evictPages(void* address, std::size_t bytes) { madvise(address, bytes, MADV_DONTNEED); }

void preferHugePages([[maybe_unused]] void* address, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    madvise(address, bytes, MADV_HUGEPAGE);
#endif
}

void releaseFreedBlocksFrom([[maybe_unused]] std::size_t bytes) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, int(bytes));
#endif
}

std::uint64_t peakResidentBytes() {
    // On Linux, getrusage also counts the peak of the program that started this one.
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (std::uint64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return std::uint64_t(usage.ru_maxrss);
#else
    return std::uint64_t(usage.ru_maxrss) * 1024;
#endif
}

void* openLibrary(const char* name, std::string& problem) {
    void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) problem = dlerror();
    return library;
}

void* findSymbol(void* library, const char* name) { return dlsym(library, name); }

std::filesystem::path executablePath() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

void allowQuickRebind(std::intptr_t socket) {
    const int on = 1;
    setsockopt(int(socket), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

double threadCpuSeconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

bool stderrIsTerminal() {
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && std::string_view(kind) == "dumb");
}

void surviveFileSizeLimit() { std::signal(SIGXFSZ, SIG_IGN); }

}  // namespace kiln::platform
