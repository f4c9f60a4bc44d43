#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <winsock2.h>
// After winsock2.h, or it brings in the older winsock.h.
#include <windows.h>

#include <bit>

#include "kiln/platform/platform.hpp"

namespace kiln::platform {

inline std::error_code errorUnless(bool succeeded) {
    return {succeeded ? 0 : int(GetLastError()), std::system_category()};
}

class OwnedHandle {
public:
    explicit OwnedHandle(HANDLE handle) : handle_(handle) {}
    OwnedHandle(const OwnedHandle&) = delete;
    ~OwnedHandle() {
        if (*this) CloseHandle(handle_);
    }

    explicit operator bool() const { return handle_ && handle_ != INVALID_HANDLE_VALUE; }
    HANDLE get() const { return handle_; }

private:
    HANDLE handle_;
};

}  // namespace kiln::platform
