#include "kiln/io/gltf/scene_folder.hpp"

#include <algorithm>
#include <set>

#include "kiln/core/result.hpp"
#include "kiln/core/spelling.hpp"
#include "kiln/platform/platform.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

// Follows links. A dangling link counts as outside, so that a scene cannot probe for files with one.
bool isInside(const fs::path& path, const fs::path& folder) {
    std::error_code error, ignored;
    const fs::path root = fs::canonical(folder.empty() ? "." : folder, error);
    const fs::path real = error ? fs::path() : fs::weakly_canonical(fs::absolute(path, ignored), error);
    const fs::path relative = platform::trueName(real).lexically_relative(platform::trueName(root));
    if (error || relative.empty() || *relative.begin() == "..") return false;
    fs::path walked = root;
    return std::none_of(relative.begin(), relative.end(),
                        [&](const fs::path& part) { return fs::is_symlink(walked /= part, ignored); });
}

bool stepsOut(const fs::path& name) { return name.has_root_path() || (!name.empty() && *name.begin() == ".."); }

// On Windows, merely asking about "//host/share" sends the user's credentials there. And "C:/a" is not within the
// folder, though WebAssembly's paths take it for relative.
bool namesAnotherVolume(const fs::path& name) {
    const std::string plain = name.lexically_normal().generic_string();
    return name.generic_string().starts_with("//") || (name.is_relative() && plain.size() > 1 && plain[1] == ':');
}

// The folder to suggest for --confine. Purely lexical, so that it reveals nothing about the disk.
std::string folderToAllow(const fs::path& folder, const fs::path& name) {
    if (name.has_root_path()) return name.parent_path().string();
    fs::path wider = folder;
    for (auto part = name.begin(); part != name.end() && *part == ".."; ++part) wider /= "..";
    return stepsOut(name) ? wider.lexically_normal().string() : "DIR";
}

std::set<fs::path> namesInAnyCase(const fs::path& folder, const fs::path& name) {
    std::set<fs::path> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
         !error && entry != fs::directory_iterator(); entry.increment(error)) {
        if (lowerCase(entry->path().filename().string()) == lowerCase(name.string()))
            names.insert(entry->path().filename());
    }
    return names;
}

}  // namespace

fs::path SceneFolder::locate(const fs::path& name) const {
    if (!hasFiles) refuse("it names the file '{}', and was given no folder", name.string());
    // As in any URI, "a/../b" is "b", whatever "a" is.
    const fs::path plain = name.lexically_normal();
    const auto checkInside = [&](const fs::path& file) {
        if (!confined) return;
        if (!namesAnotherVolume(name) &&
            (wider.empty() ? !stepsOut(plain) && holds(file) : holds(file) || isInside(file, wider)))
            return;
        refuse(
            "leaves the scene's folder{}. If you trust the scene, add --confine={} (in a program, "
            "kilnLoadSceneWithin or ReadOptions::confineTo)",
            wider.empty() ? "" : fmt::format(" and '{}'", wider.string()), folderToAllow(path, plain));
    };
    checkInside(path / plain);

    // Scenes that were made on Windows or a Mac often have a name in the wrong case.
    fs::path file = path;
    std::set<fs::path> ambiguous;
    for (const fs::path& part : plain) {
        std::error_code ignored;
        const bool exists = fs::exists(fs::symlink_status(file / part, ignored));
        const std::set<fs::path> names = exists ? std::set{part} : namesInAnyCase(file, part);
        if (names.size() > 1) ambiguous = names;
        file /= names.size() == 1 ? *names.begin() : part;
    }
    checkInside(file);
    if (!ambiguous.empty())
        refuse("is not there, and could be '{}' or '{}', which differ only in letter case", ambiguous.begin()->string(),
               ambiguous.rbegin()->string());
    return file;
}

bool SceneFolder::holds(const fs::path& file) const { return isInside(file, path); }

}  // namespace kiln
