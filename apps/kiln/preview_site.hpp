// The files of the preview page, for serving or for writing out as a static site.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "kiln/core/bytes.hpp"

namespace kiln::cli {

/// Where the page finds its scene, and the file that tells it so.
inline constexpr const char* kSiteScene = "scene.glb";
inline constexpr const char* kSiteSettings = "kiln-preview.json";

/// By relative path, with forward slashes.
using Site = std::map<std::string, Bytes>;

/// All but the scene. With `watch`, the page asks for new bakes. Throws a Failure if the page is not installed.
Site previewSite(const std::filesystem::path& scene, bool watch);

}  // namespace kiln::cli
