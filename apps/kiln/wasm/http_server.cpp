// WebAssembly has no sockets, so Node.js listens, and calls back here for each answer.
#include "../http_server.hpp"

#include <nlohmann/json.hpp>

#include "../terminal.hpp"

// In host.js.
extern "C" void kilnListen(const char* address, int port, bool mayTakeAnother);
extern "C" void kilnRespond(int status, const char* headersJson, const void* body, size_t bytes);

namespace kiln::cli {
namespace {

HttpService current;

}  // namespace

void serve(HttpService service) {
    current = std::move(service);
    kilnListen(kLoopback, current.port, current.mayTakeAnother);
}

// A negative port is a failure.
extern "C" void kilnOnListening(int port) {
    port < 0 ? say("error: " + current.cannotListen().message) : current.onListening(port);
}

extern "C" void kilnOnRequest(bool wantsBody, const char* host, const char* path) {
    HttpResponse answer = current.respond({wantsBody, host, path});
    answer.headers["Content-Type"] = answer.mediaType;
    kilnRespond(answer.status, nlohmann::json(answer.headers).dump().c_str(), answer.body.span().data(),
                answer.body.size());
}

}  // namespace kiln::cli
