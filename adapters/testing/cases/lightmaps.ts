// What every engine must show of lightmaps.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertNear } from '../engine.js';
import { QUARTER_PNG } from '../images.js';
import { bake, edited, lightNode, matte, tiles, withColouredInstances, withTextures } from '../scenes.js';

const CENTRE = [[0, 0]];

/** Two instances of one tile, at 0.1 and 20 lux. */
export function dimAndBright() {
  return tiles({
    nodes: [
      { mesh: 0, translation: [-2, 0, 0] },
      { mesh: 0, translation: [2, 0, 0] },
      lightNode(0, [0, 0, 0]),
      lightNode(1, [2, 10, 0]),
    ],
    lights: [
      { type: 'directional', intensity: 0.1 },
      { type: 'spot', intensity: 1990, spot: { innerConeAngle: 0.15, outerConeAngle: 0.2 } },
    ],
  });
}

/** The same, as GPU instances. */
export function instancedTiles() {
  const document = dimAndBright();
  document.nodes.splice(0, 2, { mesh: 0 });
  document.scenes[0].nodes.pop();
  delete withColouredInstances(document).nodes[0].extensions.EXT_mesh_gpu_instancing.attributes._COLOR_0;
  return document;
}

export async function assertDimAndBright(engine, file) {
  for (const [x, lux] of [
    [-2, 0.1],
    [2, 20],
  ]) {
    const [got] = await engine.radiance(file, [[x, 0]], { exposure: 3 / lux });
    assertNear(got, (0.5 * lux) / Math.PI);
  }
}

function glossyUnderLamps() {
  const glossy = {
    pbrMetallicRoughness: { baseColorFactor: [0.5, 0.5, 0.5, 1], metallicFactor: 0, roughnessFactor: 0.5 },
  };
  return tiles({
    materials: [glossy],
    nodes: [{ mesh: 0, scale: [3.5, 1, 2] }, lightNode(0, [-2, 1.5, 0]), lightNode(1, [1, 2, 1])],
    lights: [
      { type: 'point', intensity: 3, color: [1, 0.4, 0.1] },
      { type: 'point', intensity: 4, color: [0.2, 0.5, 1] },
    ],
  });
}

/** The tile at x = -2 is red in variant 0, and in variant 1 shares the green of the one at x = 2, which gets half its light. */
export function bakeVariants(flags = '') {
  const document = tiles({
    materials: [matte(), matte([0, 0.5, 0]), matte([0.5, 0, 0])],
    nodes: [
      { mesh: 0, translation: [-2, 0, 0] },
      { mesh: 1, translation: [2, 0, 0], rotation: [0.5, 0, 0, Math.sqrt(0.75)] },
      lightNode(0, [0, 0, 0], { kiln_group: 'sun' }),
    ],
    lights: [{ type: 'directional', intensity: Math.PI / 2 }],
  });
  document.meshes.pop();
  document.extensionsUsed.push('KHR_materials_variants');
  document.extensions.KHR_materials_variants = { variants: [{ name: '0' }, { name: '1' }] };
  document.meshes[0].primitives[0].extensions = {
    KHR_materials_variants: { mappings: [2, 1].map((material, variant) => ({ material, variants: [variant] })) },
  };
  return bake(document, flags);
}

export async function assertVariantsAreLit(engine, file, options = {}) {
  for (const [variant, colour] of [
    [0, [0.25, 0, 0]],
    [1, [0, 0.25, 0]],
  ]) {
    const [changed, other] = await engine.radiance(
      file,
      [
        [-2, 0],
        [2, 0],
      ],
      { variant, environment: true, ...options },
    );
    assertNear(changed, colour, 0.002);
    assertNear(other, [0, 0.125, 0], 0.002);
  }
}

/** Bakes a row of grey tiles under a sun of pi lux, and returns the file and their centres. */
function bakeRow(changes, flags, tiltRadians = 0) {
  const materials = changes.map(({ pbr, ...more }) => ({
    pbrMetallicRoughness: { baseColorFactor: [0.5, 0.5, 0.5, 1], metallicFactor: 0, ...pbr },
    ...more,
  }));
  const points = materials.map((_, i) => [i - 3.5, 0]);
  const rotation = [Math.sin(tiltRadians / 2), 0, 0, Math.cos(tiltRadians / 2)];
  const nodes = points.map(([x], mesh) => ({ mesh, translation: [x, 0, 0], scale: [0.4, 1, 0.4], rotation }));
  return [
    bake(withTextures(tiles({ materials, nodes }), [QUARTER_PNG]), `--sun 0,1,0:${Math.PI} --sky 0 ${flags}`),
    points,
  ];
}

export function showsLightmaps(engine, hasBlocks) {
  for (const hdr of [true, false]) {
    const pages = hdr ? 'HDR pages' : 'the fallback';
    for (const environment of [false, true]) {
      it(`shows albedo 0.5 under a sky of 1 as 0.5, by ${pages}, ${environment ? 'with' : 'without'} an environment`, async () => {
        assertNear((await engine.radiance(bake(tiles(), '--sky 1'), CENTRE, { environment, hdr }))[0], 0.5);
      });
    }

    it(`lights an unlit material, by ${pages}`, async () => {
      const unlit = { ...matte(), extensions: { KHR_materials_unlit: {} } };
      assertNear((await engine.radiance(bake(tiles({ materials: [unlit] }), '--sky 0.5'), CENTRE, { hdr }))[0], 0.25);
    });

    it(`puts an off-centre lamp on the right side, once, by ${pages}`, async () => {
      const file = bake(
        tiles({ nodes: [{ mesh: 0 }, lightNode(0, [0.5, 1, -0.25])], lights: [{ type: 'point', intensity: 4 }] }),
      );
      const points = [
        [0.5, -0.25],
        [-0.5, -0.25],
        [0.5, 0.25],
        [-0.25, 0.5],
      ];
      const values = await engine.radiance(file, points, { hdr });
      points.forEach(([x, z], i) =>
        assertNear(values[i], (2 / Math.PI) * (1 + (x - 0.5) ** 2 + (z + 0.25) ** 2) ** -1.5),
      );
    });
  }

  it("shows each kind of material as Kiln's renderer does", async () => {
    const cases = {
      occlusion: { occlusionTexture: { index: 0 } },
      'occlusion in the second UV set': { occlusionTexture: { index: 0, texCoord: 1 } },
      glossy: { pbr: { roughnessFactor: 0.5 } },
      'specular-glossiness': {
        pbrMetallicRoughness: undefined,
        extensions: {
          KHR_materials_pbrSpecularGlossiness: {
            diffuseFactor: [0.5, 0.5, 0.5, 1],
            specularFactor: [0.04, 0.04, 0.04],
            glossinessFactor: 0.5,
          },
        },
      },
      'half metal': { pbr: { metallicFactor: 0.5 } },
    };
    // In three.js, rough glass would blur its neighbours' highlights into itself.
    const glass = { 'half glass': { extensions: { KHR_materials_transmission: { transmissionFactor: 0.5 } } } };
    for (const [flags, row] of [
      ['--reflections 0', { ...cases, ...glass }],
      ['', cases],
    ]) {
      const [file, points] = bakeRow(Object.values(row), flags);
      const [seen, wanted] = [await engine.radiance(file, points), await engine.radianceInKiln(file, points)];
      assertNear(wanted[0], 0.49);
      for (const [i, name] of Object.keys(row).entries()) assertNear(seen[i], wanted[i], 0, `${name} ${flags}`);
    }
  });

  it('gives gloss, a clear coat and sheen their share of baked light at a grazing angle', async () => {
    const tilt = 1.2;
    const noSpecular = matte().extensions;
    const [file, points] = bakeRow(
      [
        { pbr: { roughnessFactor: 0.1 } },
        { extensions: { ...noSpecular, KHR_materials_clearcoat: { clearcoatFactor: 1 } } },
        {
          occlusionTexture: { index: 0 },
          pbr: { baseColorFactor: [1, 1, 1, 1] },
          extensions: {
            ...noSpecular,
            KHR_materials_sheen: { sheenColorFactor: [1, 1, 1], sheenRoughnessFactor: 0.8 },
          },
        },
      ],
      '--reflections 0',
      tilt,
    );
    const [glossy, coated, cloth] = await engine.radiance(file, points);
    const cosine = Math.cos(tilt);
    const fresnel = 0.04 + 0.96 * (1 - cosine) ** 5;
    for (const seen of [glossy, coated]) assertNear(seen, 0.5 * cosine * (1 - fresnel));
    // White sheen reflects what it takes from a white base.
    assertNear(cloth, cosine);
  });

  it('adds no hemisphere light to a lightmap', async () => {
    assertNear((await engine.radiance(bake(tiles(), '--sky 1'), CENTRE, { hemisphere: true }))[0], 0.5);
  });

  it('lights the other variants of a material', () => assertVariantsAreLit(engine, bakeVariants()));

  it('shows each instance in its own colour', async () => {
    const [red, green] = await engine.radiance(bake(withColouredInstances(tiles()), '--sky 1'), [
      [-2, 0],
      [2, 0],
    ]);
    assertNear(red, [0.5, 0, 0], 0.002);
    assertNear(green, [0, 0.5, 0], 0.002);
  });

  it('shows no hidden mesh, and takes nothing from a hidden light', async () => {
    const file = edited(bake(tiles(), '--sky 1'), (document) => {
      const first = document.nodes.length;
      const hidden = { children: [first + 1, first + 2], extensions: { KHR_node_visibility: { visible: false } } };
      document.nodes.push(hidden, lightNode(0, [0, 0, 0]), { mesh: 0, translation: [2, 0, 0] });
      document.scenes[0].nodes.push(first);
      document.extensions.KHR_lights_punctual = { lights: [{ type: 'directional' }] };
      document.extensionsUsed.push('KHR_node_visibility');
    });
    const [shown, hidden, nothing] = await engine.radiance(file, [
      [0, 0],
      [2, 0],
      [-2, 0],
    ]);
    assertNear(shown, 0.5);
    assertNear(hidden, nothing);
  });

  it('keeps a red floor red', async () => {
    const file = bake(tiles({ materials: [matte([0.8, 0, 0])] }), '--sky 1');
    assertNear((await engine.radiance(file, CENTRE))[0], [0.8, 0, 0], 0.002);
  });

  it('reads two instances at 0.1 and 20 lux', () => assertDimAndBright(engine, bake(dimAndBright())));

  it('draws GPU instances in one call, each with its own light', async () => {
    for (const flags of ['', '--compress']) await assertDimAndBright(engine, bake(instancedTiles(), flags));
    assert.equal(await engine.evaluate('drawCalls'), 1);
  });

  it('gives each node of a shared mesh its rectangle, on any page', async () => {
    for (const flags of ['', '--texels-per-metre 12 --max-page 32'])
      await assertDimAndBright(engine, bake(dimAndBright(), `--share-meshes ${flags}`));
  });

  it('shows a compressed file as it shows the plain one', async () => {
    const [plain, small] = ['', '--compress'].map((flag) =>
      bake(glossyUnderLamps(), `--directional --contact-occlusion 1 --sky 0.1 ${flag}`),
    );
    const points = [-3, -2, -1, 0.5, 2].map((x) => [x, 0.25]);
    const wanted = await engine.radiance(plain, points);
    for (const shown of [await engine.radiance(small, points), await engine.radianceInKiln(small, points)])
      shown.forEach((got, p) => assertNear(got, wanted[p], 0.01, String(points[p])));
    await assertDimAndBright(engine, bake(dimAndBright(), '--compress'));
  });

  it('names a damaged page that has no fallback', async () => {
    const damaged = edited(bake(tiles(), '--sky 1 --compress'), ({ bufferViews, extensions }) => {
      bufferViews[extensions.KILN_lighting.pages[0].irradiance.bufferView].byteLength -= 3;
    });
    await assert.rejects(engine.radiance(damaged, []), /page 0 cannot be read.*the image is/);
  });

  it('reads BC6H where the GPU has it, and the plain page for what it lacks', async () => {
    const points = [-3, -2, -1, 0.5, 2].map((x) => [x, 0.25]);
    const file = bake(glossyUnderLamps(), '--gpu-pages both --size 128');
    const shown = await engine.radiance(file, points);
    assert.equal(await engine.evaluate('usesBlocks'), hasBlocks);
    const without = edited(file, ({ extensions }) => delete extensions.KILN_lighting.pages[0].bc6h);
    (await engine.radiance(without, points)).forEach((want, p) => assertNear(shown[p], want, 0.003));
    await assertDimAndBright(engine, bake(dimAndBright(), '--gpu-pages bc6h'));
  });

  it('reads several pages', () =>
    assertDimAndBright(engine, bake(dimAndBright(), '--texels-per-metre 7 --max-page 16')));

  it('lets live lights light lightmaps, and baked lights and the environment light the rest', async () => {
    const file = bake(
      tiles({
        nodes: [
          { mesh: 0, translation: [-2, 0, 0] },
          { mesh: 0, translation: [2, 0, 0], extras: { kiln_static: false } },
          lightNode(0, [0, 0, 0], { kiln_mode: 'live' }),
          lightNode(1, [0, 0, 0]),
        ],
        lights: [
          { type: 'directional', color: [1, 0, 0], intensity: Math.PI },
          { type: 'directional', color: [0, 1, 0], intensity: Math.PI },
        ],
      }),
      '--probe-spacing 0',
    );
    const [still, moving] = await engine.radiance(
      file,
      [
        [-2, 0],
        [2, 0],
      ],
      { environment: true, exposure: 0.5 },
    );
    assertNear(still, [0.5, 0.5, 0], 0.002);
    assertNear(moving, [1, 1, 0.5]);
  });

  it('keeps the light on a cloned material', async () => {
    assertNear((await engine.radiance(bake(tiles(), '--sky 1'), CENTRE, { environment: true, clone: true }))[0], 0.5);
  });

  it('falls back on MOZ_lightmap if the HDR page is damaged, or is all that a file has', async () => {
    const file = bake(tiles(), '--sky 1');
    const damaged = edited(file, (document) => (document.extensions.KILN_lighting.pages[0].irradiance.bufferView = 0));
    const bare = edited(file, (document) => {
      for (const object of [document, ...document.materials]) delete object.extensions.KILN_lighting;
    });
    for (const each of [damaged, bare]) assertNear((await engine.radiance(each, CENTRE))[0], 0.5);
  });

  it('refuses a newer format by its version', async () => {
    const newer = edited(bake(tiles(), '--sky 1'), (document) => (document.extensions.KILN_lighting.version = 99));
    await assert.rejects(engine.radiance(newer, CENTRE), /version 99/);
  });
}
