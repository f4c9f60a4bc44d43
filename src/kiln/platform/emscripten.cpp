// WebAssembly, in Node.js or a browser. It cannot map a file, open a library or lock a file.
#include <emscripten/emscripten.h>
#include <emscripten/heap.h>
#include <emscripten/threading.h>

#include <memory>
#include <thread>

#include "kiln/platform/posix.hpp"

// In apps/kiln/wasm/host.js.
extern "C" int kilnSyncFile(int file);             // Emscripten's fsync does nothing. Returns an errno, or 0.
extern "C" char* kilnTypedPath(const char* text);  // The caller frees it.

namespace kiln::platform {

Limits limits() {
    return {.threads = emscripten_num_logical_cores(), .memoryBytes = emscripten_get_heap_max(), .mapsFiles = false};
}

std::error_code syncToDisk(int file) { return {kilnSyncFile(file), std::generic_category()}; }
std::filesystem::path trueName(const std::filesystem::path& path) { return path; }

std::filesystem::path typedPath(const std::string& text) {
    return std::unique_ptr<char, void (*)(void*)>(kilnTypedPath(text.c_str()), std::free).get();
}

std::error_code mapTemporaryFile(const std::filesystem::path& /*folder*/, std::size_t /*bytes*/, void*& /*address*/) {
    return std::make_error_code(std::errc::not_supported);
}
void unmap(void* /*address*/, std::size_t /*bytes*/) {}
void evictPages(void* /*address*/, std::size_t /*bytes*/) {}
void preferHugePages(void* /*address*/, std::size_t /*bytes*/) {}
void releaseFreedBlocksFrom(std::size_t /*bytes*/) {}

// The heap never shrinks.
std::uint64_t peakResidentBytes() { return *emscripten_get_sbrk_ptr(); }

void* openLibrary(const char* /*name*/, std::string& problem) {
    problem = "WebAssembly cannot load native libraries";
    return nullptr;
}
void* findSymbol(void* /*library*/, const char* /*name*/) { return nullptr; }

// System calls run on the main thread, and only when it yields.
void serveOtherThreads() { std::this_thread::yield(); }

// There is no clock for one thread.
double threadCpuSeconds() { return emscripten_get_now() / 1000; }

// Emscripten puts the host's `thisProgram` in this variable.
std::filesystem::path executablePath() { return std::getenv("_"); }

std::vector<std::string> startProgram(int argc, const char* const* argv) { return {argv, argv + argc}; }

}  // namespace kiln::platform
