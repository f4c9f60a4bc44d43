#include <csignal>

#include "command_line.hpp"
#include "kiln/core/result.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

constexpr int kDone = 0, kFailed = 1, kWrongUsage = 2;

void run(const Answered& /*nothing*/) {}
void run(const BadInput& bad) { throw Failure(bad.error); }

int runProgram(int argc, const char* const* argv) {
    Result<Command> command = attempt([&] { return parseCommandLine(argc, argv); });
    if (!command) {
        say(command.error().message + " (see kiln --help)");
        return kWrongUsage;
    }
    const Status status = attempt([&] { std::visit([](const auto& chosen) { run(chosen); }, command.value()); });
    if (!status) say("error: " + status.error().message);
    return status ? kDone : kFailed;
}

}  // namespace
}  // namespace kiln::cli

int main(int argc, char** argv) {
    // Passing a limit on file size then fails the write, which is reported and cleaned up.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        return kiln::cli::runProgram(argc, argv);
    } catch (const std::exception& problem) {
        kiln::cli::say(std::string("internal error: ") + problem.what());
        return kiln::cli::kFailed;
    }
}
