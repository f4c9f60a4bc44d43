/* Kiln's C API: load or build a scene, bake it, read the light, and save it.
 *
 * Units are glTF's: metres, +Y up, and column-major matrices. Colours are linear, but for a texture's.
 *
 * Every struct begins with its own size, so that it can grow, and 0 is the default for every other member:
 *
 *     KilnBakeOptions options = {.size = sizeof options, .pageSize = 1024};
 *
 * Kiln copies what it is given. Text and paths are UTF-8. No function prints, exits or lets an exception out, and one
 * that fails changes nothing. Any number of threads may use a handle at once, if none of them changes or frees it. */
#ifndef KILN_H
#define KILN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this is C. */

typedef enum KilnStatus {
    KILN_OK = 0,
    KILN_BAD_ARGUMENT = 1, /* The call itself is wrong: a null pointer, or a value out of range. */
    KILN_FAILED = 2,       /* A bad file or scene, a device that failed, or an output that cannot be written. */
    KILN_CANCELLED = 3,
    KILN_NOT_FOUND = 4, /* There is no such light to read. */
    KILN_OUT_OF_MEMORY = 5
} KilnStatus;

/* Why this thread's last failed call failed: one line that names the culprit. Valid until its next failure. It may
 * quote names from a file, control characters and all. */
const char* kilnLastError(void);

typedef enum KilnErrorKind {
    KILN_ERROR_BAD_INPUT = 0, /* A file or a scene is wrong, or passes a limit. */
    KILN_ERROR_BAD_ARGUMENT = 1,
    KILN_ERROR_NOT_FOUND = 2,
    KILN_ERROR_SYSTEM = 3, /* A file cannot be read or written, or a library cannot be loaded. */
    KILN_ERROR_DEVICE = 4, /* A GPU is missing, is too small, or has failed. */
    KILN_ERROR_OUT_OF_MEMORY = 5,
    KILN_ERROR_CANCELLED = 6
} KilnErrorKind;

/* Of the same failure. It tells apart the causes of KILN_FAILED. */
KilnErrorKind kilnLastErrorKind(void);

/* Such as "0.1.0". */
const char* kilnVersion(void);

/* ---- Scenes ---- */

typedef struct KilnScene KilnScene;

enum {
    KILN_LOAD_CONFINE = 1 /* Says that no URI may leave the file's folder, which holds without it too. */
};

KilnStatus kilnNewScene(KilnScene** scene);

/* A .gltf or .glb file. More may be added to it. `flags` are KILN_LOAD_*. The files that it names go into the output,
 * so a URI that leaves its folder is refused. */
KilnStatus kilnLoadScene(const char* path, uint32_t flags, KilnScene** scene);

/* The same, but its URIs may also lead into `folder`, as in a project that keeps ../textures. */
KilnStatus kilnLoadSceneWithin(const char* path, const char* folder, KilnScene** scene);

/* The bytes of a .glb or a .gltf. It may name files in `folder`, and with null it may name none. */
KilnStatus kilnLoadSceneFromMemory(const void* bytes, size_t size, const char* folder, KilnScene** scene);

/* Takes null too. */
void kilnFreeScene(KilnScene* scene);

/* Names a texture, a material, a mesh or a node: its index in the glTF file, plus 1. So 0 is none. */
typedef uint32_t KilnId;

typedef struct KilnTexture {
    size_t size;
    uint32_t width, height;
    const uint8_t* pixels; /* sRGB and alpha, 4 bytes each, top row first. */
} KilnTexture;

enum { KILN_ALPHA_OPAQUE = 0, KILN_ALPHA_MASK = 1, KILN_ALPHA_BLEND = 2 };

typedef struct KilnMaterial {
    size_t size;
    const char* name;
    float baseColour[4]; /* Each from 0 to 1. */
    KilnId baseColourTexture;
    float emissionNits[3];
    uint32_t alphaMode;         /* KILN_ALPHA_*. A mask cuts off at 0.5. */
    uint32_t doubleSided;       /* 0 or 1. */
    const char* group;          /* The light group of its emission. May be null. */
    float metallic, smoothness; /* From 0 to 1. Smoothness is 1 less glTF's roughness. */
} KilnMaterial;

/* Triangles, wound counter-clockwise from the front. */
typedef struct KilnMesh {
    size_t size;
    const char* name;
    const float* positions;  /* 3 for each vertex. */
    const float* normals;    /* 3 for each vertex. Null for flat shading. */
    const float* uvs;        /* 2 for each vertex, for the material's texture. May be null. */
    const uint32_t* indices; /* Null if each three vertices are a triangle. */
    uint32_t vertexCount, indexCount;
    KilnId material; /* None is white. */
} KilnMesh;

enum {
    KILN_INSTANCE_NO_SHADOW = 1, /* It neither blocks nor reflects light. */
    KILN_INSTANCE_NO_LIGHTMAP = 2,
    KILN_INSTANCE_MOVES = 4 /* It is left out of the bake, for probes to light. */
};

typedef struct KilnInstance {
    size_t size;
    const char* name;
    double worldFromMesh[16]; /* All 0 leaves the mesh where it is. */
    KilnId mesh;
    uint32_t flags;      /* KILN_INSTANCE_*. */
    double densityScale; /* Multiplies its texels a metre. */
} KilnInstance;

enum { KILN_LIGHT_POINT = 0, KILN_LIGHT_SPOT = 1, KILN_LIGHT_SUN = 2, KILN_LIGHT_RECTANGLE = 3, KILN_LIGHT_DISC = 4 };

enum {
    KILN_MODE_BAKED = 0,
    KILN_MODE_MIXED = 1, /* Its bounce and a shadow mask are baked. The engine draws its direct light. */
    KILN_MODE_LIVE = 2   /* It is left out of the bake. */
};

typedef struct KilnLight {
    size_t size;
    const char* name;
    double position[3];
    float direction[3];                       /* That the light travels in. All 0 is straight down. */
    float intensity[3];                       /* Candela, or lux for a sun, or nits for a rectangle or a disc. */
    uint32_t type;                            /* KILN_LIGHT_*. */
    float rangeMetres;                        /* 0 has no end. */
    float innerConeRadians, outerConeRadians; /* From a spot's axis. The outer is 45 degrees by default. */
    double radius;                            /* Metres, or a sun's angular radius in degrees. */
    const char* group;                /* Lights of one name can be dimmed and tinted after the bake. May be null. */
    uint64_t mode;                    /* KILN_MODE_*. */
    double widthMetres, heightMetres; /* Of a rectangle. A disc's diameter is the first. */
    double widthDirection[3]; /* All 0 makes a rectangle's width level, or along X if it shines straight up or down. */
} KilnLight;

/* A picture is equirectangular, with the zenith in the top row and +X at the centre. */
typedef struct KilnSky {
    size_t size;
    const char* picturePath; /* An .hdr or .exr file. Null for a uniform sky. */
    double radianceNits[3];  /* Multiplies the picture, for which all 0 means 1. */
    double rotationDegrees;  /* Turns the picture, counter-clockwise as seen from above. */
    uint64_t daylight;       /* 1 takes a clear sky that follows the scene's sun, in place of a picture. */
} KilnSky;

/* `id` may be null. Instances and lights are nodes. */
KilnStatus kilnAddTexture(KilnScene* scene, const KilnTexture* texture, KilnId* id);
KilnStatus kilnAddMaterial(KilnScene* scene, const KilnMaterial* material, KilnId* id);
KilnStatus kilnAddMesh(KilnScene* scene, const KilnMesh* mesh, KilnId* id);
KilnStatus kilnAddInstance(KilnScene* scene, const KilnInstance* instance, KilnId* id);
KilnStatus kilnAddLight(KilnScene* scene, const KilnLight* light, KilnId* id);
KilnStatus kilnSetSky(KilnScene* scene, const KilnSky* sky);

/* ---- Baking ---- */

/* A scene with its baked light. It does not need the KilnScene that it came from. */
typedef struct KilnLighting KilnLighting;

enum { KILN_QUALITY_NORMAL = 0, KILN_QUALITY_DRAFT = 1, KILN_QUALITY_FINAL = 2 };
enum { KILN_DENOISE_BUILTIN = 0, KILN_DENOISE_OIDN = 1, KILN_DENOISE_NONE = 2 };

enum {
    KILN_DEVICE_AUTO = 0, /* A real GPU if it is the faster and the scene fits on it, and else the CPU. */
    KILN_DEVICE_CPU = 1,
    KILN_DEVICE_GPU = 2 /* Also takes a software driver. */
};

enum {
    KILN_BAKE_LIMIT_BOUNCES = 1, /* To `bounces`. Without this, light bounces until it converges. */
    KILN_BAKE_NO_PROBES = 2,
    KILN_BAKE_DIRECTIONAL = 4,
    KILN_BAKE_REFERENCE = 8,
    KILN_BAKE_KEEP_UVS = 16,
    KILN_BAKE_SHARE_MESHES = 32,
    KILN_BAKE_KEEP_TRIANGLES = 64
};

/* These mean what the flags of `kiln bake` do. */
typedef struct KilnBakeOptions {
    size_t size;

    /* Both are called one at a time, though not always on the calling thread. `fraction` is a rough share of the whole
     * bake, and never falls. Return anything but 0 to cancel. */
    int (*onProgress)(void* user, const char* stage, double fraction);
    void (*onWarning)(void* user, const char* message);
    void* user;

    uint32_t flags;    /* KILN_BAKE_*. */
    uint32_t quality;  /* KILN_QUALITY_*. */
    uint32_t denoise;  /* KILN_DENOISE_*. */
    uint32_t device;   /* KILN_DEVICE_*. */
    uint32_t threads;  /* For this bake alone, and no more than oneTBB allows the process: by default, the cores. */
    uint32_t pageSize; /* One page of this size, with the density fitted to it. */
    uint32_t maxPageSize;
    float texelsPerMetre; /* In place of `pageSize`: as many pages as this density needs. */
    uint32_t samples, bounces, seed;
    float probeSpacingMetres;
    double contactOcclusionMetres;

    /* More settings as "flag=value", such as "max-page=1024", and then null. They win over those above. */
    const char* const* settings;
    const KilnLighting* from;   /* An earlier bake. Only what has changed since is baked. */
    const char* checkpointPath; /* A bake that was stopped resumes from this file, which is removed on success. */
    uint64_t memoryBytes;       /* A cap on what the bake adds, on the host and on the device alike. */
    const char* spillFolder;    /* For what does not fit under the cap. By default, the temporary folder. */
} KilnBakeOptions;

/* Returns when the bake has ended. `options` may be null. A scene with no light at all gets a default daylight, and a
 * warning. If a GPU fails, the bake finishes on the CPU. */
KilnStatus kilnBake(const KilnScene* scene, const KilnBakeOptions* options, KilnLighting** lighting);

/* A file that was baked before. KILN_NOT_FOUND if it is good, but not baked. `flags` are KILN_LOAD_*. */
KilnStatus kilnLoadLighting(const char* path, uint32_t flags, KilnLighting** lighting);
KilnStatus kilnLoadLightingFromMemory(const void* bytes, size_t size, const char* folder, KilnLighting** lighting);

/* The whole scene with its light: NAME.gltf with a NAME.bin, and any other name as one GLB. Older files are replaced
 * only when that has succeeded. */
KilnStatus kilnSave(const KilnLighting* lighting, const char* path);

/* The same as one GLB, which is given to `write` in one call. */
KilnStatus kilnSaveToMemory(const KilnLighting* lighting, void (*write)(void* user, const void* bytes, size_t size),
                            void* user);

enum {
    KILN_SAVE_COMPRESS = 1, /* As --compress, */
    KILN_SAVE_UNLIT = 2,    /* --unlit */
    KILN_SAVE_OMIT_SKY = 4  /* and --omit-sky. */
};

/* Sets how the two functions above store a lighting that kilnBake made. */
KilnStatus kilnSetSaveFlags(KilnLighting* lighting, uint32_t flags);

/* Takes null too. */
void kilnFreeLighting(KilnLighting* lighting);

/* ---- Reading the light ----
 * It is irradiance in lux, and a matte surface shows albedo * lux / pi. Set a struct's size, and Kiln fills in the
 * rest. Its pointers are valid until the lighting is freed. */

typedef struct KilnLightingInfo {
    size_t size;
    uint32_t pageCount, pageSize; /* Pages are square and all alike. */
    uint32_t receiverCount;
    float texelsPerMetre;
    uint32_t groupCount; /* 0 if no light has a group. */
    uint32_t fireCount;
    const uint32_t* fireNodes;    /* The glTF node of each baked fire, by its number. */
    float keptTexels, keptProbes; /* The fractions that kept the light of `from`. */
    uint64_t resumedRays;         /* That the checkpoint spared. */
    double exposure; /* A factor on radiance that suits what people in the level see. 0 if none was metered. */
} KilnLightingInfo;

/* Each is row by row, top row first. */
typedef struct KilnPage {
    size_t size;
    const float* lux;         /* 3 for each texel. */
    const uint8_t* direction; /* 4 for each texel, as the file format has them. Null unless it was asked for. */
    const uint8_t *occlusion, *shadowMask, *fireShares, *fireNumbers; /* Likewise. */
    const uint8_t *specular, *moreHighlights; /* Null without reflections, and the second with under two lights. */
} KilnPage;

/* One light group's part of the light. Group 0 has an empty name, and all light that has no group. */
typedef struct KilnGroup {
    size_t size;
    const char* name;
    const float* const* lux;   /* For each page, as in KilnPage. */
    const float* probeRecords; /* As in KilnProbes. Null if there are none. */
} KilnGroup;

/* One primitive of one node, cut along the lightmap's seams. Its triangles keep their order. */
typedef struct KilnReceiver {
    size_t size;
    KilnId node;
    uint32_t primitive;
    uint32_t vertexCount, triangleCount;
    const uint32_t* sourceVertices; /* For each vertex, the one of the mesh that it copies. */
    const float* uvs;               /* 2 for each vertex. The top row is at v = 0. */
    const uint32_t* indices;        /* 3 for each triangle. */
    const uint16_t* pages;          /* For each triangle. */
} KilnReceiver;

/* The same for any receiver, also one whose triangles the bake has divided, or copied for their backs. Each attribute
 * of a vertex is a + (b - a) * s + (c - a) * t, for the three vertices of the mesh in `corners`, and `weights` s and t.
 */
typedef struct KilnSurface {
    size_t size;
    KilnId node;
    uint32_t primitive;
    uint32_t vertexCount, triangleCount;
    const uint32_t* corners; /* 3 for each vertex. */
    const float* weights;    /* 2 for each vertex. */
    const uint8_t* onBack;   /* For each vertex, 1 if its normal and all four numbers of its tangent are negated. */
    const float* uvs;
    const uint32_t* indices;
    const uint16_t* pages;
    uint64_t firstOneSided; /* Triangles from here on must be drawn single-sided, whatever their material says. */
} KilnSurface;

/* One probe for each cubic cell, with x running fastest and then y. Finer ones may follow them. */
typedef struct KilnProbes {
    size_t size;
    double corner[3]; /* The low corner of the first cell. */
    float spacingMetres;
    uint32_t counts[3];
    const float* records;      /* 36 for each probe, as the file format has them. */
    const uint8_t* visibility; /* An RGBA image with a tile of 16 x 16 for each probe, as the file format has it. */
    uint32_t visibilityWidth, visibilityHeight;
    const uint8_t* fires; /* 8 for each probe. Null without baked fire. */
    uint32_t probeCount;  /* With the finer ones. */
    uint32_t treeLength;
    const uint32_t* tree; /* Leads to the finer probes, as the file format has it. Null if there are none. */
} KilnProbes;

/* What glossy surfaces show, as the file format has it. The setting "reflections=N" says how many probes to place. */
typedef struct KilnReflections {
    size_t size;
    uint32_t side; /* Of a probe's sharpest map. */
    uint32_t probeCount, lightCount;
    uint32_t atlasWidth, atlasHeight;
    const uint32_t* atlas; /* In RGB9E5. */

    /* 20 for each probe: its position, its box's low and high corners, each with a light's number or -1; its rotation;
     * and the factor from its texels to cd/m2, with a 0. Then 8 for each light: its position, or the way to a sun; its
     * radius; its intensity; and 1 for a sun. */
    const float* records;
    const uint8_t* ofLightProbes; /* For each light probe, its reflection probe or 63. Null if there are none. */
} KilnReflections;

KilnStatus kilnGetLightingInfo(const KilnLighting* lighting, KilnLightingInfo* info);
KilnStatus kilnGetPage(const KilnLighting* lighting, uint32_t index, KilnPage* page);
KilnStatus kilnGetGroup(const KilnLighting* lighting, uint32_t index, KilnGroup* group);
KilnStatus kilnGetSurface(const KilnLighting* lighting, uint32_t receiver, KilnSurface* surface);

/* For a host that keeps its own triangles. It fails for a receiver that was divided, so bake with
 * KILN_BAKE_KEEP_TRIANGLES. */
KilnStatus kilnGetReceiver(const KilnLighting* lighting, uint32_t index, KilnReceiver* receiver);

/* The channel of the shadow mask, 0 to 3, of the mixed light on a node. KILN_NOT_FOUND if it has none. */
KilnStatus kilnGetShadowMaskChannel(const KilnLighting* lighting, KilnId node, uint32_t* channel);

/* KILN_NOT_FOUND if none were baked. */
KilnStatus kilnGetProbes(const KilnLighting* lighting, KilnProbes* probes);
KilnStatus kilnGetReflections(const KilnLighting* lighting, KilnReflections* reflections);

/* On the nearest lightmapped surface that faces along `normal`. It looks at every triangle, so it is for tools. */
KilnStatus kilnSampleLightmap(const KilnLighting* lighting, const double position[3], const float normal[3],
                              float lux[3]);

/* From the probes that can see `position`. */
KilnStatus kilnSampleProbes(const KilnLighting* lighting, const double position[3], const float normal[3],
                            float lux[3]);

/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif
