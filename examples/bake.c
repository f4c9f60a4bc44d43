/* Builds a floor under a lamp through the C API, bakes it, reads the light back, and saves it. Ctrl-C cancels. */
#include <kiln.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static volatile sig_atomic_t interrupted = 0;

static void onInterrupt(int number) { interrupted = number; }

static int onProgress(void* user, const char* stage, double fraction) {
    fprintf((FILE*)user, "\r%3.0f%% %-20s", 100 * fraction, stage);
    return interrupted;
}

static void onWarning(void* user, const char* message) { fprintf((FILE*)user, "\rwarning: %s\n", message); }

static void check(KilnStatus status) {
    if (status == KILN_OK) return;
    fprintf(stderr, "\nkiln-example-c: %s\n", kilnLastError());
    exit(1);
}

static KilnScene* buildScene(void) {
    static const float corners[] = {-2, 0, 2, 2, 0, 2, 2, 0, -2, -2, 0, -2};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    const KilnMaterial grey = {.size = sizeof grey, .baseColour = {0.5f, 0.5f, 0.5f, 1}};
    KilnMesh square = {
        .size = sizeof square, .positions = corners, .indices = indices, .vertexCount = 4, .indexCount = 6};
    KilnInstance ground = {.size = sizeof ground, .name = "ground"};
    const KilnLight lamp = {.size = sizeof lamp, .position = {0, 2, 0}, .intensity = {40, 40, 40}};

    KilnScene* scene = NULL;
    check(kilnNewScene(&scene)); /* Or kilnLoadScene. */
    check(kilnAddMaterial(scene, &grey, &square.material));
    check(kilnAddMesh(scene, &square, &ground.mesh));
    check(kilnAddInstance(scene, &ground, NULL));
    check(kilnAddLight(scene, &lamp, NULL));
    return scene;
}

int main(int argc, char** argv) {
    signal(SIGINT, onInterrupt);
    KilnScene* scene = buildScene();
    const KilnBakeOptions options = {
        .size = sizeof options, .onProgress = onProgress, .onWarning = onWarning, .user = stderr, .pageSize = 64};
    KilnLighting* lighting = NULL;
    check(kilnBake(scene, &options, &lighting));
    kilnFreeScene(scene);

    const double underLamp[] = {0, 0, 0};
    const float up[] = {0, 1, 0};
    float lux[3];
    check(kilnSampleLightmap(lighting, underLamp, up, lux));
    fputc('\n', stderr);
    printf("%.1f lux under the lamp\n", lux[1]);
    check(kilnSave(lighting, argc > 1 ? argv[1] : "ground.glb"));
    kilnFreeLighting(lighting);
    return 0;
}
