#pragma once

#include "support/program.hpp"

namespace kiln::test {

/// A closed room of 4 by 2 by 4 m, whose floor is at the origin, with a crate, a glowing sign, a baked lamp, a mixed
/// one, and a torch. So a bake of it has every kind of map.
void furnishRoom(GltfBuilder& file);

/// The program, left running in a folder. Its standard error goes to the file `log` there. It is killed at the end.
class Running {
public:
    Running(const std::filesystem::path& folder, const std::string& arguments, const std::string& log);
    ~Running() { stop(9); }
    Running(const Running&) = delete;

    /// Sends the signal, unless it is 0, and waits. Returns the exit status, or -1 if a signal ended it.
    int stop(int signal);

private:
    int process_;
};

/// Fails the test if that takes minutes.
void waitUntil(const std::function<bool()>& holds);

}  // namespace kiln::test
