#include "kiln/io/gltf/field.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kiln/core/spelling.hpp"

namespace kiln {

const Json& Field::json() const {
    if (!value_) reject("missing");
    return *value_;
}

bool Field::isObject() const { return value_ && value_->is_object(); }

Field Field::operator[](std::string_view key) const {
    std::string path = path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
    if (!value_) return {nullptr, std::move(path)};
    if (!value_->is_object()) reject("expected an object");
    const auto member = value_->find(key);
    return {member == value_->end() ? nullptr : &*member, std::move(path)};
}

size_t Field::size() const {
    if (value_ && !value_->is_array()) reject("expected an array");
    return value_ ? value_->size() : 0;
}

Field Field::at(uint64_t index) const {
    return {index < size() ? &(*value_)[size_t(index)] : nullptr, fmt::format("{}[{}]", path_, index)};
}

std::vector<Field> Field::items() const {
    std::vector<Field> fields;
    for (size_t i = 0; i < size(); ++i) fields.push_back(at(i));
    return fields;
}

std::vector<std::string> Field::keys() const {
    std::vector<std::string> names;
    if (!value_) return names;
    if (!value_->is_object()) reject("expected an object");
    for (auto member = value_->begin(); member != value_->end(); ++member) names.push_back(member.key());
    return names;
}

double Field::number(std::optional<double> fallback) const {
    if (!value_ && fallback) return *fallback;
    if (!json().is_number()) reject("expected a number");
    const auto value = value_->get<double>();
    if (std::abs(value) > std::numeric_limits<float>::max()) reject("{} is too large", value);
    return value;
}

uint64_t Field::whole(std::optional<uint64_t> fallback) const {
    if (!value_ && fallback) return *fallback;
    const double value = number();
    if (value < 0 || value != std::floor(value)) reject("expected a whole number that is not negative, not {}", value);
    if (value > 0x1p53) reject("{} is too large", value);
    return uint64_t(value);
}

bool Field::flag(std::optional<bool> fallback) const {
    if (!value_ && fallback) return *fallback;
    if (json().is_boolean()) return value_->get<bool>();
    if (*value_ != 0 && *value_ != 1) reject("expected true, false, 1 or 0");
    return *value_ == 1;
}

std::string Field::text(std::optional<std::string> fallback) const {
    if (!value_ && fallback) return *fallback;
    if (!json().is_string()) reject("expected a string");
    return value_->get<std::string>();
}

void Field::numbers(double* to, size_t count) const {
    if (!json().is_array() || value_->size() != count) reject("expected {} numbers", count);
    for (size_t i = 0; i < count; ++i) to[i] = at(i).number();
}

size_t Field::choice(std::span<const char* const> names) const {
    const std::string given = lowerCase(text());
    const auto found = std::ranges::find_if(names, [&](const char* name) { return lowerCase(name) == given; });
    if (found == names.end()) reject("'{}' is not one of {}", text(), fmt::join(names, ", "));
    return size_t(found - names.begin());
}

uint32_t Field::indexInto(const Field& array) const {
    const uint64_t index = whole();
    if (index >= array.size()) reject("index {} but only {} {}", index, array.size(), array.path_);
    return uint32_t(index);
}

std::string Field::name() const {
    const Field given = (*this)["name"];
    return given && given.json().is_string() && !given.text().empty() ? given.text() : path_;
}

}  // namespace kiln
