import {
  type BufferAttribute,
  type DirectionalLight,
  InstancedBufferAttribute,
  type InstancedMesh,
  type Light,
  type Material,
  type Mesh,
  type Object3D,
  type SkinnedMesh,
} from 'three';
import type { GLTF, GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { BakedFile } from '../../shared/baked_file.js';
import * as format from '../../shared/format.js';
import { paced } from '../../shared/pacing.js';
import type { Options } from '../../shared/pages.js';
import type { Backend } from './backend.js';
import { definitionOf, FileMaterials } from './file_materials.js';
import { addMark } from './marks.js';
import { PlacedLevel, type Source } from './placed_level.js';
import { loadSky } from './sky.js';
import { addMetallicRoughness, SPECULAR_GLOSSINESS } from './specular_glossiness.js';
import { threeLoader } from './textures.js';

/** The objects that one glTF node became, without those of its children. */
interface LoadedNode extends format.NodeLighting {
  objects: [Object3D, ...Object3D[]];
  meshes: Mesh[];
}

let filesLoaded = 0;

// Older releases of GLTFLoader take the attributes of instances for those of vertices.
function withInstancedRectangles(mesh: InstancedMesh): InstancedMesh {
  const given = mesh.geometry.getAttribute(format.INSTANCE_RECTANGLE) as BufferAttribute | undefined;
  if (!given || 'isInstancedBufferAttribute' in given) return mesh;
  const floats = Float32Array.from({ length: 4 * given.count }, (_, i) => given.getComponent(i >> 2, i & 3));
  mesh.geometry.setAttribute(format.INSTANCE_RECTANGLE, new InstancedBufferAttribute(floats, 4));
  return mesh;
}

export class KilnPlugin implements GLTFLoaderPlugin {
  readonly name = format.KILN_LIGHTING;
  private readonly document: format.Document;
  private readonly loadedEarly: number[] = [];
  private materials?: FileMaterials;

  constructor(
    private readonly parser: GLTFParser,
    private readonly backend: Backend,
    private readonly options: Options,
  ) {
    this.document = parser.json as format.Document;
  }

  async beforeRoot(): Promise<void> {
    if (format.wasStripped(this.document)) console.warn(`Kiln: ${format.STRIPPED}`);
    if (!format.isBaked(this.document)) return;
    if (!(SPECULAR_GLOSSINESS in this.parser.plugins)) this.document.materials?.forEach(addMetallicRoughness);
    // --compress brings meshopt data into files that had none, so their users have set no decoder.
    if (this.document.extensionsUsed?.some((name) => name.endsWith('_meshopt_compression'))) {
      const options = this.parser.options as { meshoptDecoder?: unknown };
      options.meshoptDecoder ??= (await import('three/addons/libs/meshopt_decoder.module.js')).MeshoptDecoder;
    }
  }

  loadMaterial(index: number): Promise<Material> | null {
    const { materials } = this;
    if (!materials) {
      this.loadedEarly.push(index);
      return null;
    }
    return this.parser.loadMaterial(index).then((material) => {
      materials.light(material);
      return material;
    });
  }

  async afterRoot({ scene }: GLTF): Promise<void> {
    const { parser, document, backend } = this;
    if (!format.isBaked(document)) return;
    const loader = threeLoader(parser, backend);
    const nodes = await this.loadedNodes();
    const uses = nodes.flatMap(({ meshes, rectangle }) =>
      meshes.flatMap((mesh) => {
        const use = format.materialLightingOf(definitionOf(parser, mesh.material as Material));
        return use ? [{ ...use, page: rectangle?.page ?? use.page }] : [];
      }),
    );
    const file = await BakedFile.load(document, loader, uses, this.options);
    const sky = await loadSky(loader, file.lighting?.sky);
    const source: Source = { id: filesLoaded++, file, backend, sky, glows: new WeakMap(), resources: new Set() };
    addMark(scene, { file: source.id, isRoot: true });
    for (const { node } of file.fires) addMark(nodes[node]!.objects[0], { file: source.id, fire: node });
    await paced(nodes.length, 1, (index) => this.setUpNode(nodes[index]!, index, source));
    await this.lightMaterials(nodes, new PlacedLevel(source, scene));
  }

  private async loadedNodes(): Promise<LoadedNode[]> {
    const definitions = this.document.nodes ?? [];
    const roots = await Promise.all(
      definitions.map((_, i) => this.parser.getDependency('node', i) as Promise<Object3D>),
    );
    const isNode = new Set(roots);
    const own = (object: Object3D): LoadedNode['objects'] => [
      object,
      ...object.children.filter((child) => !isNode.has(child)).flatMap(own),
    ];
    return roots.map(own).map((objects, i) => ({
      ...format.nodeLightingOf(definitions[i] ?? {}),
      objects,
      meshes: objects.filter((object): object is Mesh => 'isMesh' in object),
    }));
  }

  private setUpNode(node: LoadedNode, index: number, { id: file, resources }: Source): void {
    const { objects, meshes, lightMode, lightGroup, shadowMaskChannel } = node;
    // GLTFLoader does not read KHR_node_visibility, and a hidden light would pass for a live one.
    if (format.isHidden(this.document.nodes?.[index] ?? {})) objects[0].visible = false;
    for (const light of objects.filter((object): object is Light => 'isLight' in object)) {
      // Where several nodes share a light, GLTFLoader clones it, and each clone aims at a target that is not in the scene.
      const { target } = light as Partial<DirectionalLight>;
      if (target && !target.parent) light.add(target);
      const colour = light.color.toArray() as format.Triple;
      addMark(light, { file, light: { lightMode, lightGroup, shadowMaskChannel, colour } });
      resources.add(light);
    }
    for (const [primitive, mesh] of meshes.entries()) {
      addMark(mesh, { file, piece: [index, primitive, meshes.length] });
      const { skeleton } = mesh as Partial<SkinnedMesh>;
      resources.add(mesh.geometry).add(skeleton ?? mesh.geometry);
      if ('isInstancedMesh' in mesh) resources.add(withInstancedRectangles(mesh as InstancedMesh));
    }
  }

  private async lightMaterials(nodes: LoadedNode[], level: PlacedLevel): Promise<void> {
    const { parser } = this;
    const materials = (this.materials = new FileMaterials(parser, level));
    await paced(nodes.length, 1, (index) => {
      const { meshes, rectangle } = nodes[index]!;
      for (const mesh of meshes) {
        if (rectangle) materials.setRectangle(mesh, rectangle);
        materials.lightMesh(mesh);
      }
    });
    // This is how a mesh takes a variant's material.
    const assignFinalMaterial = parser.assignFinalMaterial.bind(parser);
    parser.assignFinalMaterial = (mesh) => {
      assignFinalMaterial(mesh);
      materials.lightMesh(mesh);
    };
    // Most meshes have clones of these, but a variant leads back to them.
    for (const index of this.loadedEarly) materials.light((await parser.getDependency('material', index)) as Material);
  }
}
