// Flags, settings and tags as people type them.
#include "support/program.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using Typing = Program;

TEST_F(Typing, EachSpellingOfTheSameSettingsGivesTheSameFile) {
    ASSERT_EQ(bake("--quality draft --denoise none --sun=-1,1,0:2 --memory 2G"), 0) << err;
    const std::string plain = textIn("out.glb");
    for (const char* flags : {"--quality DRAFT --denoise None --sun -1,1,0:2 --memory 2g --device CPU",
                              "--quality=Draft --denoise=NONE --sun '-1, +1, 0:2' --memory '2 GB'"}) {
        ASSERT_EQ(bake(flags), 0) << err;
        EXPECT_TRUE(textIn("out.glb") == plain) << flags;
    }
    writeText("a.toml",
              "\xef\xbb\xbf# From Notepad\r\nQuality = \"Draft\"\r\ndenoise = 'NONE'\r\nsun = '-1,1,0:2'\r\n"
              "memory = '2 gib '\r\nexport = 'a\\b'\r\n");
    ASSERT_EQ(bake("--settings a.toml"), 0) << err;
    EXPECT_TRUE(textIn("out.glb") == plain);
    EXPECT_TRUE(std::filesystem::exists(path("a/b/lightmaps.json")));
    EXPECT_EQ(sample("--at -.5,0,-1e-1 --normal -0,1,0"), sample("--at=-0.5,0,-0.1 --normal=0,1,0"));
}

TEST_F(Typing, AnUnknownWordGetsTheNearestKnownOne) {
    for (const auto& [arguments, nearest] : {std::pair("bake in.glb -o out.glb --sise 4", "--size"),
                                             {"bake --texels-per-meter=4 in.glb -o out.glb", "--texels-per-metre"},
                                             {"render in.glb --ouptut a.png", "--output"},
                                             {"bkae in.glb", "bake"}}) {
        EXPECT_EQ(run(arguments), 2);
        EXPECT_THAT(err, HasSubstr(fmt::format("the nearest is '{}'", nearest)));
    }
    for (const auto& [text, nearest] : {std::pair("bounce = 2", "bounces"),
                                        {"[[tag]]\nmatch = '*'", "tags"},
                                        {"[[tags]]\nmatch = '*'\nkiln_recieve = 0", "kiln_receive"},
                                        {"[[tags]]\nmatch = '*'\ndensity = 2", "kiln_density"}}) {
        writeText("a.toml", text);
        EXPECT_EQ(bake("--settings a.toml"), 1);
        EXPECT_THAT(err, HasSubstr(fmt::format("the nearest is '{}'", nearest)));
    }
}

TEST_F(Typing, TagsThatAreMisspeltOrMisplacedAreWarnedOfOnce) {
    for (const char* name : {"first", "second"}) file.node({{"name", name}, {"extras", {{"Kiln_Cats", 0}}}});
    file.json()["meshes"][0]["extras"]["kiln_fire"] = "torch";
    file.light({{"type", "directional"}, {"extras", {{"kiln_mode", "LIVE"}}}}, vec3(0));
    file.save(path("in.glb"));
    ASSERT_EQ(bake("--sky 1"), 0) << err;
    EXPECT_THAT(err, HasSubstr("node 'first': there is no tag 'Kiln_Cats'; the nearest is 'kiln_cast'"));
    EXPECT_THAT(err, testing::Not(HasSubstr("second")));
    EXPECT_THAT(err, HasSubstr("the tag 'kiln_fire' does nothing there, and belongs on a node"));
    EXPECT_NEAR(sample().g, kPi, 0.01);
}

TEST_F(Typing, ShellsAreToldWhatAWordCouldBecome) {
    for (const auto& [words, lines] : {std::pair("b", "bake\n"),
                                       {"bake --sh", "--share-meshes\n"},
                                       {"bake in.glb --device ''", "auto\ncpu\ngpu\n"},
                                       {"bake --quality=f", "--quality=final\n"},
                                       {"bake --quality =", "draft\nnormal\nfinal\n"},
                                       {"bake --reference --see", "--seed\n"},
                                       {"bake --sky ''", "daylight\n"},
                                       {"render ''", ""}}) {
        EXPECT_EQ(run(fmt::format("__complete {}", words)), 0);
        EXPECT_EQ(out, lines) << words;
    }
}

}  // namespace
}  // namespace kiln::test
