#include "commands.hpp"
#include "http_server.hpp"
#include "kiln/core/file.hpp"
#include "kiln/io/file_ledger.hpp"
#include "preview_site.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

constexpr uint16_t kUsualPort = 4173;

void writeSite(const PreviewCommand& command, Site site) {
    const fs::path& folder = command.folder;
    std::error_code ignored;
    if (fs::is_directory(folder, ignored) && !fs::is_empty(folder, ignored) &&
        !fs::exists(folder / kSiteSettings, ignored))
        refuse("'{}' holds other files, which the site might replace: give a new or an empty folder", folder.string());
    FileLedger ledger;
    ledger.reads(command.file, "the baked file");
    for (const auto& [path, bytes] : site) ledger.writes(folder / path, "the site");
    // First, so that a folder which was left half written can be written again.
    makeFolder(folder).value();
    writeFile(folder / kSiteSettings, site.extract(kSiteSettings).mapped()).value();
    for (const auto& [path, bytes] : site) {
        makeFolder((folder / path).parent_path()).value();
        writeFile(folder / path, bytes).value();
    }
    say(fmt::format("wrote a static site in {}, which any web server can host", folder.string()));
}

const char* mediaTypeOf(const fs::path& path) {
    static const std::map<fs::path, const char*> kTypes{{".html", "text/html"},        {".css", "text/css"},
                                                        {".js", "text/javascript"},    {".cjs", "text/javascript"},
                                                        {".json", "application/json"}, {".wasm", "application/wasm"}};
    const auto found = kTypes.find(path.extension());
    return found == kTypes.end() ? "application/octet-stream" : found->second;
}

// The file is read afresh each time. The page asks for its ETag alone, to learn of a new bake.
HttpResponse sceneOf(const PreviewCommand& command, bool wantsBody) {
    HttpResponse response{.mediaType = "model/gltf-binary"};
    std::error_code missing;
    const auto changed = fs::last_write_time(command.file, missing).time_since_epoch().count();
    if (!missing) response.headers["ETag"] = fmt::format("\"{}-{}\"", changed, fs::file_size(command.file, missing));
    if (!wantsBody) return response;
    Result<Bytes> glb = readAsBakedGlb(command.file, command.reading);
    if (!glb)
        return {422, "text/plain", Bytes(glb.error().message.begin(), glb.error().message.end()), response.headers};
    response.body = std::move(glb).value();
    return response;
}

HttpResponse answer(const PreviewCommand& command, const Site& site, const HttpRequest& request) {
    // Another site's name may be made to lead here.
    const std::string name = request.host.substr(0, request.host.rfind(':'));
    if (name != kLoopback && name != "localhost") return {403};
    const std::string path = request.path.size() > 1 ? request.path.substr(1) : "index.html";
    if (path == kSiteScene) return sceneOf(command, request.wantsBody);
    const auto found = site.find(path);
    return found == site.end() ? HttpResponse{404} : HttpResponse{200, mediaTypeOf(path), Bytes(found->second)};
}

void serveSite(const PreviewCommand& command, Site site) {
    const auto onListening = [](int port) {
        fmt::print("http://{}:{}/\n", kLoopback, port);
        std::fflush(stdout);
        say("open that address in a browser; it follows each new bake, until Ctrl-C");
    };
    auto respond = [command, site = std::move(site)](const HttpRequest& request) {
        HttpResponse response = answer(command, site, request);
        response.headers.insert({{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
        return response;
    };
    serve({command.port.value_or(kUsualPort), !command.port, onListening, std::move(respond)});
}

}  // namespace

void run(const PreviewCommand& command) {
    Bytes glb = readAsBakedGlb(command.file, command.reading).value();
    Site site = previewSite(command.file, command.folder.empty());
    if (command.folder.empty()) {
        glb = Bytes();
        serveSite(command, std::move(site));
    } else {
        site[kSiteScene] = std::move(glb);
        writeSite(command, std::move(site));
    }
}

}  // namespace kiln::cli
