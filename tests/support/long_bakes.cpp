#include "support/long_bakes.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "kiln/core/stopwatch.hpp"

namespace kiln::test {

void furnishRoom(GltfBuilder& file) {
    const uint32_t grey = file.material(vec3(0.6f));
    file.put(shapes::insideOut(shapes::box({0, 1, 0}, {2, 1, 2})), grey, {{"name", "room"}});
    file.put(shapes::box({0, 0.3f, 0}, vec3(0.3f)), grey, {{"name", "crate"}, {"translation", {1, 0, 1}}});
    file.put(shapes::quad({0, 1.2f, -1.9f}, {0.3f, 0, 0}, {0, 0.1f, 0}),
             file.material(vec3(0), {{"emissiveFactor", {0, 1, 1}}, {"extras", {{"kiln_group", "sign"}}}}));
    file.light({{"type", "point"}, {"extras", {{"kiln_radius", 0.1}}}}, {-1, 1.5, 0});
    file.light({{"type", "spot"}, {"spot", Json::object()}, {"extras", {{"kiln_mode", "mixed"}}}}, {1, 1.8, 0.5});
    file.node({{"translation", {-1, 0.5, 1}}, {"extras", {{"kiln_fire", "candle"}}}});
}

Running::Running(const std::filesystem::path& folder, const std::string& arguments, const std::string& log) {
    std::string shell = "sh", flag = "-c";
    std::string line = fmt::format("cd '{}' && exec '{}' {} 2>{}", folder.string(), KILN_PROGRAM, arguments, log);
    const std::array<char*, 4> words{shell.data(), flag.data(), line.data(), nullptr};
    // A test that was started in the background has SIGINT ignored.
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    const int error = posix_spawnp(&process_, words[0], nullptr, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) refuse("cannot start a shell");
}

int Running::stop(int signal) {
    int status = 0;
    if (process_ == 0) return -1;
    if (signal != 0) kill(process_, signal);
    waitpid(std::exchange(process_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void waitUntil(const std::function<bool()>& holds) {
    for (const Stopwatch clock; !holds(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
        if (clock.seconds() > 240) refuse("the wait has not ended");
    }
}

}  // namespace kiln::test
