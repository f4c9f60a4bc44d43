#include "http_server.hpp"

#include <httplib.h>

#include "kiln/platform/platform.hpp"

namespace kiln::cli {

void serve(HttpService service) {  // NOLINT(performance-unnecessary-value-param): WebAssembly's keeps it.
    httplib::Server server;
    // Its default options would let two previews share a port, and answer for each other.
    server.set_socket_options(platform::allowQuickRebind);
    server.set_payload_max_length(0);
    server.Get(".*", [&](const httplib::Request& request, httplib::Response& response) {
        const HttpResponse answer =
            service.respond({request.method != "HEAD", request.get_header_value("Host"), request.path});
        response.status = answer.status;
        for (const auto& [name, value] : answer.headers) response.set_header(name, value);
        if (answer.body.size() == 0) return;
        // Through a provider, since httplib would otherwise compress it, which on loopback only costs time.
        response.set_content_provider(answer.body.size(), answer.mediaType,
                                      [body = answer.body](size_t at, size_t count, httplib::DataSink& sink) {
                                          return at + count <= body.size() &&
                                                 sink.write(reinterpret_cast<const char*>(body.span().data()) + at,
                                                            count);
                                      });
    });
    int port = service.port;
    if (port == 0 || !server.bind_to_port(kLoopback, port))
        port = port == 0 || service.mayTakeAnother ? server.bind_to_any_port(kLoopback) : -1;
    if (port < 0) throw Failure(service.cannotListen());
    service.onListening(port);
    if (!server.listen_after_bind()) refuse("the server on port {} has stopped", port);
}

}  // namespace kiln::cli
