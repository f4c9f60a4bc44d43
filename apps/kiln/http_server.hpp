// A web server for this machine alone. http_server.cpp has sockets, and wasm/http_server.cpp asks Node.js.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "kiln/core/bytes.hpp"
#include "kiln/core/result.hpp"

namespace kiln::cli {

inline constexpr const char* kLoopback = "127.0.0.1";

/// A GET or a HEAD.
struct HttpRequest {
    bool wantsBody;
    std::string host, path;
};

struct HttpResponse {
    int status = 200;
    std::string mediaType = "text/plain";
    SharedBytes body;
    std::map<std::string, std::string> headers;
};

struct HttpService {
    uint16_t port;        ///< 0 is any that is free.
    bool mayTakeAnother;  ///< If that port is in use.
    std::function<void(int port)> onListening;
    std::function<HttpResponse(const HttpRequest&)> respond;  ///< On any thread.

    Error cannotListen() const { return fail("cannot listen on port {}: it is in use, or not allowed", port); }
};

/// Serves until the process is stopped. In WebAssembly this returns at once, and the serving begins after main.
void serve(HttpService service);

}  // namespace kiln::cli
