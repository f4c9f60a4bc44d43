#include "support/program.hpp"

#include <sys/wait.h>

namespace kiln::test {

Program::Program() {
    file.put(shapes::floor(1), file.material(vec3(0.5f)));
    file.save(path("in.glb"));
}

int Program::run(const std::string& arguments, const std::string& prefix, const char* program) {
    const std::string line =
        fmt::format("cd '{}' && {} '{}' {} >stdout 2>stderr", folder.string(), prefix, program, arguments);
    const int status = std::system(line.c_str());
    out = textIn("stdout");
    err = textIn("stderr");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

vec3 Program::sample(const std::string& flags) {
    EXPECT_EQ(run("sample out.glb " + flags), 0) << err;
    vec3 lux(-1);
    std::istringstream(out) >> lux.r >> lux.g >> lux.b;
    return lux;
}

}  // namespace kiln::test
