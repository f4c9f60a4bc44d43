#include "kiln/platform/windows.hpp"

#include <aclapi.h>

#include <algorithm>
#include <memory>

namespace kiln::platform {
namespace {

using Path = std::filesystem::path;

// As on POSIX, an open file can be renamed and removed.
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

HANDLE handleOf(std::intptr_t handle) { return std::bit_cast<HANDLE>(handle); }

OVERLAPPED positionAt(std::uint64_t offset) {
    OVERLAPPED position{};
    position.Offset = DWORD(offset);
    position.OffsetHigh = DWORD(offset >> 32);
    return position;
}

template <class Byte, class Transfer>
bool transferAll(HANDLE file, std::uint64_t offset, std::span<Byte> bytes, Transfer transfer) {
    for (std::size_t done = 0; done < bytes.size();) {
        OVERLAPPED position = positionAt(offset + done);
        DWORD moved = 0;
        const auto count = DWORD(std::min<std::size_t>(bytes.size() - done, 1 << 24));
        if (!transfer(file, bytes.data() + done, count, &moved, &position) || moved == 0) return false;
        done += moved;
    }
    return true;
}

std::string identityOf(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION facts{};
    if (!GetFileInformationByHandle(file, &facts)) return "";
    return std::to_string(facts.dwVolumeSerialNumber) + ":" +
           std::to_string(std::uint64_t(facts.nFileIndexHigh) << 32 | facts.nFileIndexLow);
}

// For asking about a file or a folder, after following links.
OwnedHandle openToQuery(const Path& path) {
    return OwnedHandle(
        CreateFileW(path.c_str(), 0, kShareAll, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

// Empty if there is nothing at `path`.
Path finalNameOf(const Path& path) {
    const OwnedHandle file = openToQuery(path);
    std::wstring name(GetFinalPathNameByHandleW(file.get(), nullptr, 0, 0), L'\0');
    name.resize(GetFinalPathNameByHandleW(file.get(), name.data(), DWORD(name.size()), 0));
    constexpr std::wstring_view kShare = LR"(\\?\UNC\)", kLong = LR"(\\?\)";
    if (name.starts_with(kShare)) return LR"(\\)" + name.substr(kShare.size());
    return name.starts_with(kLong) ? name.substr(kLong.size()) : name;
}

}  // namespace

std::error_code File::createLike(const Path& path, const Path& older) {
    PSECURITY_DESCRIPTOR found = nullptr;
    GetNamedSecurityInfoW(older.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr, nullptr, nullptr,
                          &found);
    const std::unique_ptr<void, decltype(&LocalFree)> descriptor(found, LocalFree);
    SECURITY_ATTRIBUTES access{sizeof(access), descriptor.get(), FALSE};
    handle_ = std::bit_cast<std::intptr_t>(
        CreateFileW(path.c_str(), GENERIC_WRITE, kShareAll, &access, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr));
    return errorUnless(isOpen());
}

// A new file is as private as its folder, which is the custom on Windows.
std::error_code File::openPrivate(const Path& path) {
    close();
    handle_ = std::bit_cast<std::intptr_t>(CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, kShareAll, nullptr,
                                                       OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT, nullptr));
    if (!isOpen()) return errorUnless(false);
    FILE_ATTRIBUTE_TAG_INFO facts{};
    GetFileInformationByHandleEx(handleOf(handle_), FileAttributeTagInfo, &facts, sizeof(facts));
    if (!(facts.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) || !IsReparseTagNameSurrogate(facts.ReparseTag))
        return {};
    close();
    return std::make_error_code(std::errc::too_many_symbolic_link_levels);
}

void File::close() {
    if (isOpen()) CloseHandle(handleOf(std::exchange(handle_, kClosed)));
}

// Windows enforces its locks, so this one is on a byte that no file reaches. A file system without locks counts as
// having given one.
bool File::lock(bool wait) const {
    OVERLAPPED position = positionAt(std::uint64_t(1) << 62);
    const DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | (wait ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
    return LockFileEx(handleOf(handle_), flags, 0, 1, 0, &position) || GetLastError() != ERROR_LOCK_VIOLATION;
}

bool File::isAt(const Path& path) const { return identityOf(handleOf(handle_)) == fileIdentity(path); }

std::uint64_t File::size() const {
    LARGE_INTEGER size{};
    return GetFileSizeEx(handleOf(handle_), &size) ? std::uint64_t(size.QuadPart) : 0;
}

bool File::read(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
    return transferAll(handleOf(handle_), offset, bytes, ReadFile);
}

std::error_code File::write(std::uint64_t offset, std::span<const std::uint8_t> bytes) const {
    return errorUnless(transferAll(handleOf(handle_), offset, bytes, WriteFile));
}

std::error_code File::truncate(std::uint64_t size) const {
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = LONGLONG(size);
    return errorUnless(SetFileInformationByHandle(handleOf(handle_), FileEndOfFileInfo, &end, sizeof(end)));
}

std::error_code File::sync() const { return errorUnless(FlushFileBuffers(handleOf(handle_))); }

std::string fileIdentity(const Path& path) { return identityOf(openToQuery(path).get()); }

Path trueName(const Path& path) {
    Path found = finalNameOf(path);
    if (!found.empty()) return found;
    return path.has_relative_path() ? trueName(path.parent_path()) / path.filename() : path;
}

}  // namespace kiln::platform
