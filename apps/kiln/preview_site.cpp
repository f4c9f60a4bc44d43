#include "preview_site.hpp"

#include <nlohmann/json.hpp>

#include "kiln/core/file.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

fs::path pageFolder() {
    const fs::path programs = platform::executablePath().parent_path();
    // In a build folder, and where it is installed.
    for (const char* place : {"preview-page", KILN_PREVIEW_FROM_PROGRAM}) {
        if (std::error_code ignored; fs::exists(programs / place / "index.html", ignored)) return programs / place;
    }
    refuse("this Kiln was built without the preview page: run ./dev build in its source folder");
}

}  // namespace

Site previewSite(const fs::path& scene, bool watch) {
    Site site;
    const fs::path folder = pageFolder();
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file())
            site[entry.path().lexically_relative(folder).generic_string()] = readFile(entry.path()).value();
    }
    const nlohmann::json settings{{"file", kSiteScene}, {"name", scene.filename().string()}, {"watch", watch}};
    append(site[kSiteSettings], bytesOf(settings.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)));
    return site;
}

}  // namespace kiln::cli
