import type { SceneLighting } from 'kiln-three';
import {
  Box3,
  Box3Helper,
  Color,
  Group,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  SphereGeometry,
  Vector3,
} from 'three';

/** A chrome ball at each reflection probe, and its box. Open sides are cut short, by the size of `root`. */
export function reflectionMarkers(lighting: SceneLighting, root: Object3D): Group {
  const reach = Math.max(...new Box3().setFromObject(root).getSize(new Vector3()).toArray()) / 2;
  const chrome = new MeshStandardMaterial({ metalness: 1, roughness: 0 });
  const markers = new Group();
  for (const [index, { position, rotation, low, high }] of (lighting.reflections?.probes ?? []).entries()) {
    const box = new Box3(new Vector3(...low).clampScalar(-reach, 0), new Vector3(...high).clampScalar(0, reach));
    const size = Math.min(...box.getSize(new Vector3()).toArray());
    const marker = new Mesh(new SphereGeometry(0.06 * size), chrome);
    marker.position.fromArray(position);
    marker.quaternion.fromArray(rotation);
    marker.add(new Box3Helper(box.expandByScalar(-0.01 * size), new Color().setHSL((0.382 * index) % 1, 1, 0.5)));
    markers.add(marker);
  }
  lighting.reflections?.light(markers);
  return markers;
}
