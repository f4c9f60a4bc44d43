// Writes the sample files into a folder, and prints their paths.
#include "samples/samples.hpp"

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: kiln-sample-files FOLDER\n", stderr);
        return 2;
    }
    try {
        for (const kiln::samples::Sample& sample : kiln::samples::writeAll(argv[1])) std::puts(sample.path.c_str());
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-sample-files: %s\n", problem.what());
        return 1;
    }
}
