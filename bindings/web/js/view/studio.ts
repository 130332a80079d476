// Light that shows any shape: a soft sky, and a lamp that goes with the camera.

import * as THREE from "three";

// A formula, since three.js would first filter an image of it, which takes seconds where there is no graphics card.
const SKY = `
  // Brighter above than below, with a band of windows for polished metal to mirror.
  vec3 sky(vec3 inView, float roughness) {
    vec3 way = (vec4(inView, 0.0) * viewMatrix).xyz;
    float edge = 0.04 + roughness;
    float band = 1.0 - smoothstep(0.2 - edge, 0.2 + edge, abs(way.y - 0.6));
    float windows = smoothstep(0.3 - edge, 0.3 + edge, 2.0 * way.x * way.z);
    return vec3(0.47 + 0.3 * way.y + 1.2 * (1.0 - 0.7 * roughness) * band * windows);
  }`;

const LIGHT_FROM_THE_SKY = `
  irradiance += PI * sky(geometryNormal, 1.0);
  radiance += sky(reflect(-geometryViewDir, geometryNormal), material.roughness);`;

function addSky(shader: THREE.WebGLProgramParametersWithUniforms): void {
  shader.fragmentShader = shader.fragmentShader
    .replace("void main()", `${SKY}\nvoid main()`)
    .replace("#include <lights_fragment_maps>", LIGHT_FROM_THE_SKY);
}

export function lightBySky(material: THREE.Material): void {
  if (material instanceof THREE.MeshStandardMaterial) material.onBeforeCompile = addSky;
}

/** From above the viewer's left shoulder. Add it to the camera. */
export function lamp(): THREE.Object3D {
  const light = new THREE.DirectionalLight(0xffffff, 1.9);
  light.position.set(-1, 1.6, 1.2);
  return new THREE.Group().add(light, light.target);
}
