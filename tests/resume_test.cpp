#include <csignal>
#include <random>
#include <thread>

#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/session/checkpoint.hpp"
#include "support/long_bakes.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Resuming : public Workspace {
protected:
    Resuming() {
        furnishRoom(file);
        settings = {.atlas = {.pageSize = 48}, .samples = 32, .contactOcclusionMetres = 0.5f, .probeSpacingMetres = 2};
        scene = read().value().scene;
        whole = bakeWith(kEager);
        saved = textIn("checkpoint");
    }

    static constexpr CheckpointPace kEager{.sliceSeconds = 0, .share = 1e9};

    BakedLighting bakeWith(CheckpointPace pace, std::optional<BakeKey> key = {}) {
        resumedRays = 0;
        warnings = {};
        Checkpoint checkpoint(path("checkpoint"), key.value_or(BakeKey::of(scene, settings)), warnings);
        const auto cpu = makeCpuGatherer();
        return bake(scene, settings, *withCheckpoint(*cpu, checkpoint, resumedRays, pace), warnings).value();
    }

    Scene scene;
    BakedLighting whole;
    std::string saved;
    uint64_t resumedRays = 0;
    Warnings warnings;
};

TEST_F(Resuming, SlicesChangeNothingAndAWholeCheckpointLeavesNothingToTrace) {
    EXPECT_TRUE(isSameLight(whole, bake(scene, settings, *makeCpuGatherer(), warnings).value()));
    EXPECT_TRUE(isSameLight(whole, bakeWith({})));
    EXPECT_EQ(resumedRays, whole.statistics.rays);
}

TEST_F(Resuming, ACheckpointCutAtAnyByteGivesTheSameLightForLessWork) {
    std::minstd_rand random(1);
    uint64_t before = 0;
    for (size_t quarter = 0; quarter < 4; ++quarter) {
        writeText("checkpoint", saved.substr(0, 100 + quarter * saved.size() / 4 + random() % (saved.size() / 5)));
        EXPECT_TRUE(isSameLight(whole, bakeWith(kEager)));
        EXPECT_EQ(warnings.all, "");
        EXPECT_GE(resumedRays, std::exchange(before, resumedRays));
        EXPECT_TRUE(textIn("checkpoint") == saved);
    }
    EXPECT_GT(resumedRays, whole.statistics.rays / 2);
}

TEST_F(Resuming, OneThatIsDamagedOrOfAnotherBakeIsSetAsideWithANotice) {
    const BakeKey key = BakeKey::of(scene, settings);
    const auto expectSetAside = [&](const std::string& bytes, const BakeKey& other, const char* why) {
        writeText("checkpoint", bytes);
        Warnings notices;
        EXPECT_FALSE(Checkpoint(path("checkpoint"), other, notices).resumes());
        EXPECT_THAT(notices.all, HasSubstr(why));
        EXPECT_TRUE(textIn("checkpoint.old") == bytes);
        EXPECT_FALSE(fs::exists(path("checkpoint")));
    };
    for (const size_t at : {size_t(3), size_t(20), size_t(90), saved.size() / 2, saved.size() - 1}) {
        std::string damaged = saved;
        damaged[at] ^= 4;
        expectSetAside(damaged, key, "is damaged");
    }
    expectSetAside(saved, {key.build + 1, key.settings, key.scene}, "another build");
    settings.seed = 1;
    expectSetAside(saved, BakeKey::of(scene, settings), "other settings");
    settings.seed = 0;
    scene.lights[0].position.x += 1e-6;
    expectSetAside(saved, BakeKey::of(scene, settings), "another scene");
}

TEST_F(Resuming, TheKeyTellsApartScenesThatDifferOnlyInWhatDecidesTheirBytes) {
    scene.lights.push_back({.type = LightType::Sun});
    const auto changeMesh = [](Scene& other, const std::function<void(Mesh&)>& change) {
        Mesh mesh = *other.instances[0].mesh;
        change(mesh);
        other.instances[0].mesh = std::make_shared<const Mesh>(std::move(mesh));
    };
    const std::vector<std::function<void(Scene&)>> changes{
        [](Scene& other) { std::swap(other.lights[0], other.lights[1]); },
        [](Scene& other) { std::swap(other.instances[0], other.instances[1]); },
        [](Scene& other) { other.lights.back().group = "day"; },
        [](Scene& other) { other.lights.back().mode = LightMode::Mixed; },
        [&](Scene& other) { changeMesh(other, [](Mesh& m) { m.uvSets.emplace_back(m.positions.size(), vec2(0)); }); },
        [&](Scene& other) {
            changeMesh(other, [](Mesh& m) { std::rotate(m.indices.begin(), m.indices.begin() + 3, m.indices.end()); });
        }};
    for (size_t c = 0; c < changes.size(); ++c) {
        Scene other = scene;
        EXPECT_EQ(BakeKey::of(other, settings), BakeKey::of(scene, settings));
        changes[c](other);
        EXPECT_NE(BakeKey::of(other, settings).scene, BakeKey::of(scene, settings).scene) << c;
    }
}

TEST_F(Resuming, SumsOfOtherPointsAreNotTaken) {
    const BakeKey key = BakeKey::of(scene, settings);
    settings.atlas.pageSize = 64;
    settings.probeSpacingMetres = 3;
    EXPECT_TRUE(isSameLight(bakeWith({}, key), bake(scene, settings, *makeCpuGatherer(), warnings).value()));
}

TEST_F(Resuming, NothingIsKeptThatWouldCostMoreThanItsShare) {
    fs::remove(path("checkpoint"));
    EXPECT_TRUE(isSameLight(whole, bakeWith({.sliceSeconds = 0, .share = 0})));
    EXPECT_FALSE(fs::exists(path("checkpoint")));
}

class Killing : public Program {
protected:
    Killing() {
        furnishRoom(file);
        file.save(path("in.glb"));
    }

    static std::string bakeTo(const std::string& output) {
        return "bake in.glb --size 160 --samples 512 --probe-spacing 1 --directional --device cpu --threads 1 -o " +
               output;
    }

    bool hasSaved() const {
        std::error_code missing;
        return fs::file_size(path("out.glb.checkpoint"), missing) > 0 && !missing;
    }
};

TEST_F(Killing, TwentyKillsAtRandomMomentsEndInTheBytesOfAnUnbrokenBake) {
    Running unbroken(folder, bakeTo("whole.glb"), "whole.log");
    std::minstd_rand random(1);
    std::vector<std::string> finished;
    uint32_t resumed = 0;
    for (int kills = 0; kills < 20;) {
        Running bake(folder, bakeTo("out.glb"), "log");
        // However slow the machine is, the first leaves something to resume.
        if (kills == 0 && finished.empty()) waitUntil([&] { return hasSaved(); });
        std::this_thread::sleep_for(std::chrono::milliseconds(20 + random() % 1500));
        if (bake.stop(kills % 4 == 0 ? SIGINT : SIGKILL) == 0) {
            finished.push_back(textIn("out.glb"));
        } else {
            ++kills;
        }
        resumed += textIn("log").find("resuming") != std::string::npos;
        EXPECT_THAT(textIn("log"), testing::Not(HasSubstr("warning")));
    }
    ASSERT_EQ(run(bakeTo("out.glb")), 0) << err;
    finished.push_back(textIn("out.glb"));
    ASSERT_EQ(unbroken.stop(0), 0);
    EXPECT_GT(resumed, 0u);
    for (const std::string& bytes : finished) EXPECT_TRUE(bytes == textIn("whole.glb"));
    EXPECT_FALSE(fs::exists(path("out.glb.checkpoint")));
}

TEST_F(Killing, ASecondBakeToTheSameOutputWaitsForTheFirst) {
    Running first(folder, bakeTo("out.glb"), "first.log");
    waitUntil([&] { return hasSaved(); });
    writeText("second.log", "");
    Running second(folder, "bake in.glb --size 16 --probe-spacing 0 --device cpu -o out.glb", "second.log");
    waitUntil([&] { return textIn("second.log").find("waits for it") != std::string::npos; });
    first.stop(SIGKILL);
    ASSERT_EQ(second.stop(0), 0);
    EXPECT_THAT(textIn("second.log"),
                HasSubstr("is of other settings, so it is set aside as 'out.glb.checkpoint.old'"));
    EXPECT_EQ(readGltf(path("out.glb"))->lighting.value().layout.pageSize, 16);
}

TEST_F(Program, ABakeGoesOnWithoutACheckpointThatCannotBeKept) {
    fs::create_directory(path("out.glb.checkpoint"));
    EXPECT_EQ(bake("--sky 1"), 0);
    EXPECT_THAT(err, HasSubstr("warning: cannot keep a checkpoint in 'out.glb.checkpoint'"));
}

}  // namespace
}  // namespace kiln::test
