#pragma once

#include "support/workspace.hpp"

namespace kiln::test {

/// Runs the real program, as a script would, in a folder whose in.glb is a grey floor.
class Program : public Workspace {
protected:
    Program();

    /// Returns the exit status, and fills `out` and `err`. `prefix` is shell text that goes before the program.
    int run(const std::string& arguments, const std::string& prefix = "", const char* program = KILN_PROGRAM);
    int bake(const std::string& flags) { return run("bake in.glb -o out.glb --size 16 --device cpu " + flags); }

    /// What `kiln sample` reads in out.glb.
    vec3 sample(const std::string& flags = "--at 0,0,0 --normal=0,1,0");

    std::string out, err;
};

}  // namespace kiln::test
