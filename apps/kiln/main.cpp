#include "command_line.hpp"
#include "kiln/platform/platform.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

constexpr int kDone = 0, kFailed = 1, kWrongUsage = 2;

void run(const HelpPrinted& /*nothing*/) {}

int runProgram(int argc, const char* const* argv) {
    const std::vector<std::string> words = platform::startProgram(argc, argv);
    const Status status =
        attempt([&] { std::visit([](const auto& chosen) { run(chosen); }, parseCommandLine(words)); });
    if (status) return kDone;
    const auto& [message, kind] = status.error();
    say(kind == ErrorKind::BadArgument ? message + " (see kiln --help)" : "error: " + message);
    return kind == ErrorKind::BadArgument ? kWrongUsage : kFailed;
}

}  // namespace
}  // namespace kiln::cli

int main(int argc, char** argv) {
    try {
        return kiln::cli::runProgram(argc, argv);
    } catch (const std::exception& problem) {
        kiln::cli::say(std::string("internal error: ") + problem.what());
        return kiln::cli::kFailed;
    }
}
