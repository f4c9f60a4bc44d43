// `kiln render`, `kiln view` under Xvfb, and the example.
#include <thread>

#include "kiln/io/image/hdr_codecs.hpp"
#include "kiln/io/image/image_codecs.hpp"
#include "support/program.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using GpuDrawingProgram = Program;

constexpr const char* kValidated = "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation";

TEST_F(GpuDrawingProgram, WritesPngExrAndNumberedFrames) {
    const std::string shot = " --size 32x16 --eye=0,1,0 --target=0,0,0 --exposure 0.5 --tonemap none";
    ASSERT_EQ(bake("--sky 1 --probe-spacing 0"), 0);
    ASSERT_EQ(run("render out.glb -o a.exr" + shot, kValidated), 0) << err;
    EXPECT_EQ(out, "");
    EXPECT_NEAR(decodeHdrImage(bytesOf(textIn("a.exr")))->at(16, 8).g, 0.25, 0.0075);
    ASSERT_EQ(run("render in.glb -o b.png --frames 2 --sky 1" + shot), 0) << err;
    EXPECT_NEAR(decodeImage(bytesOf(textIn("b_0001.png")))->at(16, 8).g, 137, 2);
    EXPECT_EQ(textIn("b_0000.png"), textIn("b_0001.png"));
}

TEST_F(GpuDrawingProgram, ShowsWhereTheReflectionProbesAre) {
    file.node({{"translation", {0, 1, 0}}, {"extras", {{"kiln_reflection", {1, 1, 1}}}}});
    file.save(path("in.glb"));
    ASSERT_EQ(bake("--sky 1 --reflections 1"), 0) << err;
    const auto centreWith = [&](const char* flags) {
        EXPECT_EQ(run(fmt::format("render out.glb -o a.png --size 64x64 --eye=0,2,0.01 --target=0,1,0 {}", flags)), 0)
            << err;
        return decodeImage(bytesOf(textIn("a.png")))->at(32, 32);
    };
    EXPECT_NE(centreWith("--show reflections"), centreWith(""));
}

TEST_F(Program, DrawingSaysWhatIsWrongOrWhatToInstall) {
    for (const char* command : {"render in.glb -o a.png", "view in.glb"}) {
        EXPECT_EQ(run(command, "VK_DRIVER_FILES=none.json VK_ICD_FILENAMES=none.json"), 1);
        EXPECT_THAT(err, HasSubstr("apt install mesa-vulkan-drivers"));
    }
    EXPECT_EQ(run("render in.glb -o a.png --camera hall"), 1);
    EXPECT_THAT(err, HasSubstr("there is no camera 'hall': the file has none"));
    for (const char* flags :
         {"-o a.jpg", "-o a.png --size 9", "-o a.png --fov 180", "-o a.png --camera a --eye=0,0,0", ""})
        EXPECT_EQ(run(fmt::format("render in.glb {}", flags)), 2) << flags;
}

TEST_F(GpuDrawingProgram, TheExampleEmbedsTheRenderer) {
    ASSERT_EQ(run("meadow.png", kValidated, KILN_RENDERER_EXAMPLE), 0) << err;
    EXPECT_THAT(out, testing::StartsWith("102 triangles"));
    EXPECT_EQ(decodeImage(bytesOf(textIn("meadow.png")))->width, 480);
}

// An X server that keeps its screen in a file, and ends when its last client does.
class GpuDrawingWindow : public Program {
protected:
    using Process = std::unique_ptr<FILE, decltype(&pclose)>;

    Process start(const std::string& line) const {
        return {popen(fmt::format("cd '{}' && {}", folder.string(), line).c_str(), "r"), pclose};
    }

    static bool eventually(const std::function<bool()>& condition) {
        for (int tries = 0; tries < 2400 && !condition(); ++tries)
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        return condition();
    }

    // The screen's file ends with its pixels, in the order blue, green, red.
    bool comesToShow(const std::string& png, int levels) const {
        const Image<Rgba8> wanted = decodeImage(bytesOf(textIn(png))).value();
        return eventually([&] {
            const std::string screen = textIn("Xvfb_screen0");
            const ByteSpan bytes = bytesOf(screen).last(4 * wanted.pixels.size());
            for (size_t i = 0; i < bytes.size(); ++i) {
                if (i % 4 < 3 && std::abs(bytes[i] - wanted.pixels[i / 4][int(2 - i % 4)]) > levels) return false;
            }
            return true;
        });
    }

    bool comesToSay(const char* text) const {
        return eventually([&] { return textIn("said").find(text) != std::string::npos; });
    }
    void press(const char* keys) const { start(fmt::format("DISPLAY=:{} xdotool key {}", display, keys)); }

    int display = -1;
};

TEST_F(GpuDrawingWindow, ShowsWhatRenderShowsAndBakesAndSavesInPlace) {
    file.put(shapes::sphere({0, 0.3f, 0}, 0.3f, 12), file.material({0.7f, 0.2f, 0.1f}));
    file.light({{"type", "point"}, {"intensity", 2}}, {0.5f, 1, 0.5f});
    file.save(path("in.glb"));
    const std::string shot = " --size 96x64 --exposure 2 --eye=0,1,2";
    ASSERT_EQ(run("render in.glb -o live.png" + shot), 0) << err;

    const Process server =
        start("timeout 280 Xvfb -displayfd 1 -screen 0 96x64x24 -fbdir . -nolisten tcp -nocursor -terminate");
    ASSERT_EQ(std::fscanf(server.get(), "%d", &display), 1);
    Process window = start(fmt::format("DISPLAY=:{} {} '{}' view in.glb -o out.glb --no-panel {} >validation 2>said",
                                       display, kValidated, KILN_PROGRAM, shot));
    ASSERT_TRUE(comesToShow("live.png", 0)) << textIn("said");

    press("Right b");
    EXPECT_TRUE(comesToSay("baked"));
    press("Return");
    EXPECT_TRUE(comesToSay("wrote out.glb"));
    EXPECT_GT(readGltf(path("out.glb"))->scene.lights.at(0).position.x, 0.5);
    EXPECT_EQ(run("render out.glb -o baked.png" + shot), 0) << err;
    EXPECT_NE(textIn("baked.png"), textIn("live.png"));
    EXPECT_TRUE(comesToShow("baked.png", 1));

    EXPECT_EQ(run("render out.glb -o texels.png --show texels" + shot), 0) << err;
    press("3");
    EXPECT_TRUE(comesToShow("texels.png", 1));
    const std::string withoutPanel = textIn("Xvfb_screen0");
    press("Tab");
    EXPECT_TRUE(eventually([&] { return textIn("Xvfb_screen0") != withoutPanel; }));
    press("Escape");
    EXPECT_EQ(pclose(window.release()), 0) << textIn("said");
    EXPECT_EQ(textIn("validation"), "");
}

}  // namespace
}  // namespace kiln::test
