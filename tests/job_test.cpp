// prepare, gather, merge and finish.
#include "kiln/core/hash.hpp"
#include "kiln/core/version.hpp"
#include "kiln/io/image/hdr_codecs.hpp"
#include "kiln/jobs/archive.hpp"
#include "support/long_bakes.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class Jobs : public Program {
protected:
    Jobs() {
        furnishRoom(file = {});
        file.save(path("in.glb"));
    }

    void gather(int round, int shards) {
        for (int shard = shards; shard-- > 0;)
            ASSERT_EQ(run(fmt::format("gather job --round {} --shard {} --device cpu --threads {}", round, shard,
                                      1 + shard % 2)),
                      0)
                << err;
    }

    void expectTheBytesOfOneMachine(const std::string& flags, int shards) {
        SCOPED_TRACE(flags);
        ASSERT_EQ(run("bake in.glb -o whole.glb --device cpu " + flags), 0) << err;
        ASSERT_EQ(run(fmt::format("prepare in.glb -o job --shards {} {}", shards, flags)), 0) << err;
        gather(1, shards);
        ASSERT_EQ(run("merge job"), 0) << err;
        gather(2, shards);
        ASSERT_EQ(run("finish job -o out.glb --device cpu"), 0) << err;
        EXPECT_TRUE(textIn("out.glb") == textIn("whole.glb"));
    }

    void expectRefusal(const std::string& arguments, const char* cause) {
        EXPECT_EQ(run(arguments), 1) << arguments;
        EXPECT_THAT(err, HasSubstr(cause));
    }
};

TEST_F(Jobs, GiveTheBytesOfOneMachine) {
    writeText("sky.exr", textOf(encodeExr(Image<vec3>(8, 4, vec3(0.3f))).value()));
    writeText("tags.toml", "[[tags]]\nmatch = 'room'\nkiln_cast = false");
    expectTheBytesOfOneMachine("--size 96 --quality draft --probe-spacing 2 --directional --contact-occlusion 0.4", 5);
    expectTheBytesOfOneMachine(
        "--texels-per-metre 4 --max-page 24 --samples 32 --probe-spacing 0 --bounces 2 "
        "--sun 1,1,0:2 --sky sky.exr --settings tags.toml",
        2);
    expectTheBytesOfOneMachine("--size 24 --samples 4 --probe-spacing 2 --reference --share-meshes", 2);
}

TEST_F(Jobs, AlsoWithMoreShardsThanTexelsOrNoTexelsAtAll) {
    file = {};
    file.put(shapes::floor(1), {});
    file.save(path("in.glb"));
    expectTheBytesOfOneMachine("--size 1 --samples 4 --probe-spacing 2 --bounces 0 --sun 0,1,0:1", 3);
    file.json()["nodes"][0]["extras"]["kiln_receive"] = false;
    file.save(path("in.glb"));
    expectTheBytesOfOneMachine("--samples 4 --probe-spacing 2", 2);
}

TEST_F(Jobs, AStepOutOfTurnOrABadFileIsNamed) {
    const std::string prepare = "prepare in.glb -o job --shards 3 --size 16 --samples 2 --probe-spacing 0";
    expectRefusal("merge job", "cannot read 'job/job.scene'");
    ASSERT_EQ(run(prepare), 0) << err;
    expectRefusal("gather job --round 1 --shard 3 --device cpu", "there is no shard 3: the job has 0 to 2");
    expectRefusal("gather job --round 2 --shard 0 --device cpu", "merge the job before round 2");
    gather(1, 1);
    expectRefusal("merge job", "round 1 of shard 1 has not been gathered, nor of 1 more");
    gather(1, 3);
    expectRefusal("finish job -o out.glb", "round 2 of shard 0");

    std::string result = textIn("job/shard-1.round-1");
    writeText("job/shard-1.round-1", result.substr(0, result.size() / 2));
    expectRefusal("merge job", "'job/shard-1.round-1' is cut short");
    result[result.size() / 2] ^= 1;
    writeText("job/shard-1.round-1", result);
    expectRefusal("merge job", "'job/shard-1.round-1' is damaged");
    ASSERT_EQ(run(prepare + " --seed 1"), 0) << err;
    expectRefusal("merge job", "'job/shard-0.round-1' is of another job");
    EXPECT_EQ(run("gather job --round 3 --shard 0"), 2);
    EXPECT_EQ(run("merge job --samples 4"), 2);
}

TEST_F(Jobs, OneOfAnotherBuildOfTheSameVersionIsRefused) {
    Archive::toWrite(path("job.scene"), {hashBytes(bytesOf(std::string_view(version())))}).commit();
    expectRefusal("gather . --round 1 --shard 0 --device cpu", "was made by another build of Kiln");
}

TEST_F(Jobs, BuildsAreToldApartByTheirSourcesAlone) {
    const auto hashOf = [&](const std::string& root, const std::string& name, const char* text) {
        std::filesystem::create_directory(path(root));
        writeText(root + "/same.h", "int same;\n");
        writeText(root + "/" + name, text);
        writeText("list", "same.h\n" + name + "\n");
        const std::string script = KILN_TEST_DATA "/../../cmake/source_hash.cmake";
        EXPECT_EQ(run(fmt::format("-DROOT={} -DLIST=list -DOUTPUT=hash.cpp -P '{}'", root, script), "", "cmake"), 0)
            << err;
        return textIn("hash.cpp");
    };
    const std::string first = hashOf("here", "path.h", "a; b[0];\n");
    EXPECT_EQ(hashOf("there", "path.h", "a; b[0];\r\n"), first);
    EXPECT_NE(hashOf("here", "path.h", "a; b[1];\n"), first);
    EXPECT_NE(hashOf("here", "other.h", "a; b[0];\n"), first);
}

TEST_F(Jobs, NoStepOverwritesTheScenesBuffer) {
    file.save(path("scene.gltf"));
    std::filesystem::rename(path("scene.gltf"), path("source.gltf"));
    const std::string buffer = textIn("scene.bin");
    ASSERT_EQ(run("prepare source.gltf -o . --shards 1 --size 16 --probe-spacing 0"), 0) << err;
    expectRefusal("finish . -o scene.gltf", "scene.bin' would overwrite");
    EXPECT_TRUE(textIn("scene.bin") == buffer);
}

TEST_F(Jobs, AShardMayBeGatheredOnTheGpu) {
    file = {};
    file.put(shapes::floor(1), {});
    file.save(path("in.glb"));
    ASSERT_EQ(run("prepare in.glb -o job --shards 2 --size 8 --sky 1 --probe-spacing 0"), 0) << err;
    for (const int round : {1, 2}) {
        gather(round, 1);
        ASSERT_EQ(run(fmt::format("gather job --round {} --shard 1 --device gpu", round)), 0) << err;
        ASSERT_EQ(run(round == 1 ? "merge job" : "finish job -o out.glb --export maps --device cpu"), 0) << err;
    }
    for (const char* at : {"-0.9,0,-0.9", "0.9,0,0.9"})
        EXPECT_NEAR(sample(fmt::format("--at {} --normal 0,1,0", at)).g, kPi, 0.01);
    EXPECT_TRUE(std::filesystem::exists(path("maps/lightmap_0.exr")));
}

}  // namespace
}  // namespace kiln::test
