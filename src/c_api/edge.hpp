// What every function of the C API does at its edge.
#pragma once

#include <cstring>
#include <filesystem>
#include <functional>

#include "kiln.h"
#include "kiln/core/bytes.hpp"
#include "kiln/io/gltf.hpp"

namespace kiln::c {

/// A Failure with a status other than KILN_FAILED.
struct Refusal : std::runtime_error {
    Refusal(KilnStatus given, const std::string& message) : std::runtime_error(message), status(given) {}
    KilnStatus status;
};

/// Runs `work`, and turns whatever it throws into a status and the thread's last error.
KilnStatus guard(void (*run)(const void*), const void* work) noexcept;

template <class Work>
KilnStatus guard(const Work& work) noexcept {
    return guard([](const void* erased) { (*static_cast<const Work*>(erased))(); }, &work);
}

/// Throws KILN_BAD_ARGUMENT unless `holds`.
template <class... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds) throw Refusal(KILN_BAD_ARGUMENT, fmt::format(format, std::forward<Args>(args)...));
}

void require(const Status& status);

template <class T>
T& needed(T* pointer, const char* name) {
    require(pointer != nullptr, "{} is null", name);
    return *pointer;
}

/// Checks the size that a caller's struct begins with. `least` is that of the struct's first release.
size_t sizeOfStruct(const void* sized, size_t least, const char* name);

/// A copy of a caller's struct. One from a later header is taken if all that is new in it is 0.
template <class T>
T takeStruct(const T* given, const char* name) {
    const ByteSpan bytes(reinterpret_cast<const uint8_t*>(given), sizeOfStruct(given, sizeof(T), name));
    require(std::all_of(bytes.begin() + sizeof(T), bytes.end(), [](uint8_t byte) { return byte == 0; }),
            "{} sets members that this version of Kiln does not have", name);
    return *given;
}

/// Fills a caller's struct, but for its size. What a later header has added becomes 0.
template <class T>
void giveStruct(T value, T* to, const char* name) {
    value.size = sizeOfStruct(to, sizeof(T), name);
    std::memset(to, 0, value.size);
    *to = value;
}

std::filesystem::path pathOf(const char* path);

/// Of KILN_LOAD_* flags.
ReadOptions readOptionsOf(uint32_t flags);

}  // namespace kiln::c
