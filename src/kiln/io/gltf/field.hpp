#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kiln/core/math.hpp"
#include "kiln/core/result.hpp"

namespace kiln {

using Json = nlohmann::json;

/// A place in a JSON document, which may be absent. Reading it as the wrong type throws a Failure that names the place,
/// such as "nodes[3].scale: expected 3 numbers". Valid while the document is not changed.
class Field {
public:
    /// `path` is what messages call the root.
    explicit Field(const Json& root, std::string path = "") : value_(&root), path_(std::move(path)) {}

    explicit operator bool() const { return value_ != nullptr; }
    const Json& json() const;
    bool isObject() const;

    Field operator[](std::string_view key) const;
    Field extension(std::string_view name) const { return (*this)["extensions"][name]; }

    /// For arrays. An absent array counts as empty.
    size_t size() const;
    Field at(uint64_t index) const;
    std::vector<Field> items() const;

    /// For objects. An absent object has no keys.
    std::vector<std::string> keys() const;

    // With no fallback, an absent value is an error.
    double number(std::optional<double> fallback = {}) const;
    uint64_t whole(std::optional<uint64_t> fallback = {}) const;
    bool flag(std::optional<bool> fallback = {}) const;  ///< Also takes 0 and 1.
    std::string text(std::optional<std::string> fallback = {}) const;

    template <int N>
    glm::vec<N, double> vector(glm::vec<N, double> fallback) const {
        if (value_) numbers(&fallback[0], N);
        return fallback;
    }
    void numbers(double* to, size_t count) const;

    /// The index of this text among `names`, in any letter case.
    size_t choice(std::span<const char* const> names) const;

    /// `indexInto` reads this as an index and checks it against `array`. `follow` returns the item at that index.
    uint32_t indexInto(const Field& array) const;
    Field follow(const Field& array) const { return array.at(indexInto(array)); }

    /// This object's "name", or its JSON path if it has none.
    std::string name() const;

    template <class... Args>
    [[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) const {
        refuse("{}: {}", path_.empty() ? "the JSON" : path_, fmt::format(format, std::forward<Args>(args)...));
    }

    /// The value of `result`. Its error, if it has one, is thrown as an error at this place.
    template <class T>
    T valueOrReject(Result<T> result) const {
        if (!result) reject("{}", result.error().message);
        return std::move(result).value();
    }

private:
    Field(const Json* value, std::string path) : value_(value), path_(std::move(path)) {}

    const Json* value_;
    std::string path_;
};

}  // namespace kiln
