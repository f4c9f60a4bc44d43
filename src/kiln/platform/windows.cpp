// Memory, libraries, sockets and the console, on Windows 10 and later.
#include "kiln/platform/windows.hpp"

#include <psapi.h>
#include <shellapi.h>

#include <cstdio>
#include <memory>
#include <random>

namespace kiln::platform {

Limits limits() { return {}; }

std::filesystem::path typedPath(const std::string& text) { return text; }

std::error_code mapTemporaryFile(const std::filesystem::path& folder, std::size_t bytes, void*& address) {
    const std::filesystem::path path = folder / (".kiln-tiles-" + std::to_string(std::random_device()()));
    const OwnedHandle file(CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, CREATE_NEW,
                                       FILE_FLAG_DELETE_ON_CLOSE, nullptr));
    if (!file) return errorUnless(false);
    const OwnedHandle mapping(
        CreateFileMappingW(file.get(), nullptr, PAGE_READWRITE, DWORD(bytes >> 32), DWORD(bytes), nullptr));
    if (!mapping) return errorUnless(false);
    address = MapViewOfFile(mapping.get(), FILE_MAP_WRITE, 0, 0, bytes);
    return errorUnless(address != nullptr);
}

void unmap(void* address, std::size_t /*bytes*/) { UnmapViewOfFile(address); }

// Unlocking pages that are not locked takes them out of the working set.
void evictPages(void* address, std::size_t bytes) { VirtualUnlock(address, bytes); }

// Large pages need a privilege, and the heap gives large blocks back by itself.
void preferHugePages(void* /*address*/, std::size_t /*bytes*/) {}
void releaseFreedBlocksFrom(std::size_t /*bytes*/) {}

std::uint64_t peakResidentBytes() {
    PROCESS_MEMORY_COUNTERS counters{};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
    return counters.PeakWorkingSetSize;
}

// Never from the working folder, which may hold a stranger's files.
void* openLibrary(const char* name, std::string& problem) {
    const std::filesystem::path path = std::filesystem::path(name).make_preferred();
    const DWORD places = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (path.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
    HMODULE library = LoadLibraryExW(path.c_str(), nullptr, places);
    if (!library) problem = errorUnless(false).message();
    return library;
}

void* findSymbol(void* library, const char* name) {
    return std::bit_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::filesystem::path executablePath() {
    std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
    name.resize(GetModuleFileNameW(nullptr, name.data(), DWORD(name.size())));
    return name.empty() ? "" : trueName(name);
}

// Windows allows that by default, and its SO_REUSEADDR would share a port that is in use.
void allowQuickRebind(std::intptr_t socket) {
    const BOOL on = TRUE;
    setsockopt(SOCKET(socket), SOL_SOCKET, SO_EXCLUSIVEADDRUSE, reinterpret_cast<const char*>(&on), sizeof on);
}

void serveOtherThreads() {}

double threadCpuSeconds() {
    FILETIME created, exited, kernel, user;
    GetThreadTimes(GetCurrentThread(), &created, &exited, &kernel, &user);
    return 1e-7 * double(std::bit_cast<std::uint64_t>(kernel) + std::bit_cast<std::uint64_t>(user));
}

bool stderrIsTerminal() {
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    return GetConsoleMode(console, &mode) && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void writeError(std::string_view text) {
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    if (DWORD mode = 0; !GetConsoleMode(console, &mode)) {
        std::fwrite(text.data(), 1, text.size(), stderr);
        std::fflush(stderr);
        return;
    }
    std::wstring wide(text.size(), L'\0');
    const int count = MultiByteToWideChar(CP_UTF8, 0, text.data(), int(text.size()), wide.data(), int(wide.size()));
    WriteConsoleW(console, wide.data(), DWORD(count), nullptr, nullptr);
}

// argv is in the user's code page, which cannot hold every name.
std::vector<std::string> startProgram(int /*argc*/, const char* const* /*argv*/) {
    int count = 0;
    const std::unique_ptr<LPWSTR[], decltype(&LocalFree)> words(CommandLineToArgvW(GetCommandLineW(), &count),
                                                                LocalFree);
    std::vector<std::string> arguments;
    for (int i = 0; i < count; ++i) {
        const std::u8string text = std::filesystem::path(words[i]).u8string();
        arguments.emplace_back(text.begin(), text.end());
    }
    return arguments;
}

}  // namespace kiln::platform
