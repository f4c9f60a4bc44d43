// Memory, libraries and sockets, on Linux and macOS.
#include "kiln/platform/posix.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

namespace kiln::platform {

Limits limits() { return {}; }

std::filesystem::path typedPath(const std::string& text) { return text; }

std::error_code mapTemporaryFile(const std::filesystem::path& folder, std::size_t bytes, void*& address) {
    std::string name = (folder / ".kiln-tiles-XXXXXX").string();
    const int file = mkstemp(name.data());
    if (file < 0) return errorUnless(false);
    unlink(name.c_str());
    std::error_code error = reserveOnDisk(file, bytes);
    if (!error) {
        address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        error = errorUnless(address != MAP_FAILED);
    }
    ::close(file);
    return error;
}

void unmap(void* address, std::size_t bytes) { munmap(address, bytes); }

void* openLibrary(const char* name, std::string& problem) {
    void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) problem = dlerror();
    return library;
}

void* findSymbol(void* library, const char* name) { return dlsym(library, name); }

void allowQuickRebind(std::intptr_t socket) {
    const int on = 1;
    setsockopt(int(socket), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

void serveOtherThreads() {}

double threadCpuSeconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

std::vector<std::string> startProgram(int argc, const char* const* argv) {
    // A write past the process's limit on file size then fails, and does not kill it.
    std::signal(SIGXFSZ, SIG_IGN);
    return {argv, argv + argc};
}

}  // namespace kiln::platform
