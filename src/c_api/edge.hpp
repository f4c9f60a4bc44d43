// What every function of the C API does at its edge.
#pragma once

#include <cstring>
#include <filesystem>
#include <functional>

#include "kiln.h"
#include "kiln/core/bytes.hpp"
#include "kiln/io/gltf.hpp"

namespace kiln::c {

/// Runs `work`, and turns whatever it throws into a status and the thread's last error.
KilnStatus guard(void (*run)(const void*), const void* work) noexcept;

template <class Work>
KilnStatus guard(const Work& work) noexcept {
    return guard([](const void* erased) { (*static_cast<const Work*>(erased))(); }, &work);
}

/// Throws KILN_BAD_ARGUMENT unless `holds`.
template <class... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds) refuse(ErrorKind::BadArgument, format, std::forward<Args>(args)...);
}

void require(const Status& status);

template <class T>
T& needed(T* pointer, const char* name) {
    require(pointer != nullptr, "{} is null", name);
    return *pointer;
}

/// The least size that a caller's struct can have: its size in the first release that had it.
template <class T>
inline constexpr size_t kFirstSize = sizeof(T);

#define KILN_GREW_AT(Struct, member) \
    template <>                      \
    inline constexpr size_t kFirstSize<Struct> = offsetof(Struct, member)

KILN_GREW_AT(KilnMaterial, group);
KILN_GREW_AT(KilnLight, group);
KILN_GREW_AT(KilnSky, rotationDegrees);
KILN_GREW_AT(KilnBakeOptions, settings);
KILN_GREW_AT(KilnLightingInfo, groupCount);
KILN_GREW_AT(KilnPage, shadowMask);
KILN_GREW_AT(KilnProbes, visibility);

static_assert(sizeof(void*) != 8 ||
              std::array{kFirstSize<KilnTexture>, kFirstSize<KilnMaterial>, kFirstSize<KilnMesh>,
                         kFirstSize<KilnInstance>, kFirstSize<KilnLight>, kFirstSize<KilnSky>,
                         kFirstSize<KilnBakeOptions>, kFirstSize<KilnLightingInfo>, kFirstSize<KilnPage>,
                         kFirstSize<KilnReceiver>, kFirstSize<KilnProbes>} ==
                  std::array<size_t, 11>{24, 56, 64, 160, 88, 40, 88, 24, 32, 56, 56});

/// Checks the size that a caller's struct begins with.
size_t sizeOfStruct(const void* sized, size_t least, const char* name);

/// A copy of a caller's struct, with 0 for what an earlier header lacks. One from a later header is taken if all that
/// is new in it is 0.
template <class T>
T takeStruct(const T* given, const char* name) {
    const ByteSpan bytes(reinterpret_cast<const uint8_t*>(given), sizeOfStruct(given, kFirstSize<T>, name));
    const size_t known = std::min(bytes.size(), sizeof(T));
    require(std::ranges::all_of(bytes.subspan(known), [](uint8_t byte) { return byte == 0; }),
            "{} sets members that this version of Kiln does not have", name);
    T copy{};
    std::memcpy(&copy, bytes.data(), known);
    return copy;
}

/// Fills as much of a struct as the caller's has, but for its size. What a later header has added becomes 0.
template <class T>
void giveStruct(T value, T* to, const char* name) {
    value.size = sizeOfStruct(to, kFirstSize<T>, name);
    std::memset(to, 0, value.size);
    std::memcpy(to, &value, std::min(value.size, sizeof(T)));
}

std::filesystem::path pathOf(const char* path);

/// Of a file in memory, which may name files in `folder`, or none if that is null.
GltfDocument parseBytes(const void* bytes, size_t size, const char* folder);

/// Of KILN_LOAD_* flags.
ReadOptions readOptionsOf(uint32_t flags);

}  // namespace kiln::c
