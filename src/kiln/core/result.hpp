#pragma once

#include <fmt/core.h>

#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace kiln {

enum class ErrorKind {
    BadInput,     ///< A file or a scene is wrong, or passes a limit.
    BadArgument,  ///< The call, or the command line, is wrong.
    NotFound,     ///< The baked light that was asked for does not exist.
    System,       ///< A file cannot be read or written, or a library cannot be loaded.
    Device,       ///< A GPU is missing, is too small, or has failed.
    OutOfMemory,
    Cancelled,
};

struct Error {
    std::string message;  ///< One line that names the culprit.
    ErrorKind kind = ErrorKind::BadInput;
};

template <class... Args>
Error fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
    return {fmt::format(format, std::forward<Args>(args)...), kind};
}

template <class... Args>
Error fail(fmt::format_string<Args...> format, Args&&... args) {
    return {fmt::format(format, std::forward<Args>(args)...)};
}

/// Carries an Error out of nested code to the `attempt` at a layer's entry point.
class Failure : public std::runtime_error {
public:
    explicit Failure(const Error& error) : std::runtime_error(error.message), kind_(error.kind) {}
    ErrorKind kind() const { return kind_; }

private:
    ErrorKind kind_;
};

/// As `fail`, but throws the error as a Failure. Only for code that runs under `attempt`.
template <class... Args>
[[noreturn]] void refuse(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
    throw Failure(fail(kind, format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
    throw Failure(fail(format, std::forward<Args>(args)...));
}

/// A value, or the Error that stands in its place.
template <class T>
class [[nodiscard]] Result {
public:
    Result(T value) : state_(std::move(value)) {}
    Result(Error error) : state_(std::move(error)) {}

    explicit operator bool() const { return state_.index() == 0; }
    const Error& error() const { return std::get<Error>(state_); }

    /// The value. Throws a Failure if there is none.
    T& value() & {
        if (!*this) throw Failure(error());
        return std::get<T>(state_);
    }
    T value() && { return std::move(value()); }
    T* operator->() { return &value(); }

private:
    std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
public:
    Result() = default;
    Result(Error error) : error_(std::move(error)) {}

    explicit operator bool() const { return !error_; }
    const Error& error() const { return error_.value(); }

    /// Throws a Failure if there was an error.
    void value() const {
        if (error_) throw Failure(*error_);
    }

private:
    std::optional<Error> error_;
};

using Status = Result<void>;

/// Runs `work`, and returns a Failure or exhausted memory as an Error.
template <class Work, class T = std::invoke_result_t<Work>>
Result<T> attempt(Work&& work) {
    try {
        if constexpr (std::is_void_v<T>) {
            work();
            return {};
        } else {
            return work();
        }
    } catch (const Failure& failure) {
        return Error{failure.what(), failure.kind()};
    } catch (const std::bad_alloc&) {
        return Error{"out of memory", ErrorKind::OutOfMemory};
    } catch (const std::length_error&) {
        return Error{"out of memory: one array would be larger than the address space", ErrorKind::OutOfMemory};
    }
}

/// Runs `work`, and puts `context` and a colon before the message of any Failure.
template <class Work>
auto withContext(std::string_view context, Work&& work) {
    auto result = attempt(work);
    if (!result) refuse(result.error().kind, "{}: {}", context, result.error().message);
    return std::move(result).value();
}

}  // namespace kiln
