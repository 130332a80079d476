// A batch as an object of three.js.

import * as THREE from "three";
import type { Batch, Copies, Primitive } from "../batches.js";

export function geometryOf(primitive: Primitive): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry();
  const add = (name: string, numbers: Float32Array, width: number) => {
    if (numbers.length > 0) geometry.setAttribute(name, new THREE.BufferAttribute(numbers, width));
  };
  add("position", primitive.positions, 3);
  add("normal", primitive.normals, 3);
  add("tangent", primitive.tangents, 4);
  add("uv", primitive.uvs, 2);
  add("uv1", primitive.uvs1, 2);
  add("color", primitive.colors, 4);
  return geometry.setIndex(new THREE.BufferAttribute(primitive.indices, 1));
}

/** three.js has no instanced lines or points, so their copies are spelled out. */
function spelledOut({ primitive, copies }: Batch): THREE.BufferGeometry {
  const count = copies.matrices.length / 16;
  const positions = new Float32Array(3 * count * primitive.indices.length);
  const colors = new Float32Array(4 * count * primitive.indices.length);
  const matrix = new THREE.Matrix4();
  const position = new THREE.Vector3();
  let written = 0;
  for (let copy = 0; copy < count; copy++) {
    matrix.fromArray(copies.matrices, 16 * copy);
    for (const vertex of primitive.indices) {
      position.fromArray(primitive.positions, 3 * vertex).applyMatrix4(matrix);
      position.toArray(positions, 3 * written);
      for (let channel = 0; channel < 4; channel++) {
        const own = primitive.colors[4 * vertex + channel] ?? 1;
        colors[4 * written + channel] = own * (copies.colors[4 * copy + channel] ?? 1);
      }
      written++;
    }
  }
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(positions, 3));
  return geometry.setAttribute("color", new THREE.BufferAttribute(colors, 4));
}

export function strokesOf(batch: Batch, material: THREE.Material): THREE.LineSegments | THREE.Points {
  const geometry = spelledOut(batch);
  return batch.primitive.mode === "lines"
    ? new THREE.LineSegments(geometry, material)
    : new THREE.Points(geometry, material);
}

export function meshOf(geometry: THREE.BufferGeometry, material: THREE.Material, copies: Copies): THREE.Mesh {
  const count = copies.matrices.length / 16;
  if (count === 1 && copies.colors.length === 0) {
    // Whole, since a position, a rotation and a scale cannot hold shear.
    const mesh = new THREE.Mesh(geometry, material);
    mesh.matrixAutoUpdate = false;
    mesh.matrix.fromArray(copies.matrices);
    mesh.matrixWorldNeedsUpdate = true;
    return mesh;
  }
  const mesh = new THREE.InstancedMesh(geometry, material, 0);
  mesh.count = count;
  let matrices = copies.matrices;
  if (copies.mirrored) {
    // three.js turns faces only for the object's own matrix, so the mirror moves there.
    mesh.scale.x = -1;
    matrices = matrices.map((number, index) => (index % 4 === 0 ? -number : number));
  }
  mesh.instanceMatrix = new THREE.InstancedBufferAttribute(matrices, 16);
  if (copies.colors.length > 0) mesh.instanceColor = new THREE.InstancedBufferAttribute(copies.colors, 4);
  return mesh;
}
