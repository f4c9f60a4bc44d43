#include <httplib.h>

#include "commands.hpp"
#include "kiln/core/file.hpp"
#include "kiln/io/file_ledger.hpp"
#include "preview_site.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLoopback = "127.0.0.1";
constexpr int kUsualPort = 4173;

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

// Through a provider, since httplib would otherwise compress it, which on loopback only costs time.
void send(httplib::Response& response, const char* mediaType, const SharedBytes& bytes) {
    response.set_content_provider(bytes.size(), mediaType, [bytes](size_t at, size_t count, httplib::DataSink& sink) {
        return at + count <= bytes.size() && sink.write(reinterpret_cast<const char*>(bytes.span().data()) + at, count);
    });
}

// The file is read afresh each time. The page asks for its ETag alone, to learn of a new bake.
void sendScene(const PreviewCommand& command, const httplib::Request& request, httplib::Response& response) {
    std::error_code missing;
    const auto changed = fs::last_write_time(command.file, missing).time_since_epoch().count();
    if (!missing) response.set_header("ETag", fmt::format("\"{}-{}\"", changed, fs::file_size(command.file, missing)));
    if (request.method == "HEAD") return;
    if (Result<Bytes> glb = readAsBakedGlb(command.file, command.reading)) {
        send(response, "model/gltf-binary", std::move(glb).value());
    } else {
        response.status = 422;
        response.set_content(glb.error().message, "text/plain");
    }
}

int bindToLoopback(httplib::Server& server, std::optional<uint16_t> asked) {
    // Its default options would let two previews share a port, and answer for each other.
    server.set_socket_options(platform::allowQuickRebind);
    const int wanted = asked.value_or(kUsualPort);
    if (wanted != 0 && server.bind_to_port(kLoopback, wanted)) return wanted;
    const int port = asked.value_or(0) == 0 ? server.bind_to_any_port(kLoopback) : -1;
    if (port < 0) refuse("cannot listen on port {}: it is in use, or not allowed", wanted);
    return port;
}

void serve(const PreviewCommand& command, const Site& site) {
    httplib::Server server;
    const int port = bindToLoopback(server, command.port);
    server.set_default_headers({{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
    server.set_payload_max_length(0);
    server.Get(".*", [&](const httplib::Request& request, httplib::Response& response) {
        // Another site's name may be made to lead here.
        const std::string host = request.get_header_value("Host"), name = host.substr(0, host.rfind(':'));
        const std::string path = request.path.size() > 1 ? request.path.substr(1) : "index.html";
        if (name != kLoopback && name != "localhost") {
            response.status = 403;
        } else if (path == kSiteScene) {
            sendScene(command, request, response);
        } else if (const auto found = site.find(path); found != site.end()) {
            send(response, mediaTypeOf(path), Bytes(found->second));
        } else {
            response.status = 404;
        }
    });
    fmt::print("http://{}:{}/\n", kLoopback, port);
    std::fflush(stdout);
    say("open that address in a browser; it follows each new bake, until Ctrl-C");
    if (!server.listen_after_bind()) refuse("the server on port {} has stopped", port);
}

}  // namespace

void run(const PreviewCommand& command) {
    Bytes glb = readAsBakedGlb(command.file, command.reading).value();
    Site site = previewSite(command.file, command.folder.empty());
    if (command.folder.empty()) {
        glb = Bytes();
        serve(command, site);
    } else {
        site[kSiteScene] = std::move(glb);
        writeSite(command, std::move(site));
    }
}

}  // namespace kiln::cli
