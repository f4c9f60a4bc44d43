#pragma once

#include <filesystem>

#include "kiln/core/bytes.hpp"
#include "kiln/io/field.hpp"

namespace kiln {

struct Resource {
    Bytes bytes;
    bool outside = false;  ///< It lies outside the scene's folder, so the caller must see that it is what was declared.
};

/// Reads a data URI, or a local file relative to `folder`. Nothing is fetched.
Resource readUri(const Field& uri, const std::filesystem::path& folder);

}  // namespace kiln
