// All positions are relative to the eye, along the world's axes. Depth is reversed: 1 is near.

struct Light {
    // w: 0 for a sun, 1 for a light that stands somewhere.
    position: vec4f,
    // w: its range, or 0.
    back: vec4f,
    color: vec4f,
    // The cosines at which a spot starts and ends.
    cone: vec4f,
}

struct FrameUniforms {
    to_clip: mat4x4f,
    eye_high: vec4f,
    eye_low: vec4f,
    // w: 1 if orthographic.
    back: vec4f,
    // The image's width and height in pixels, pixels in a point, and the number of lights.
    screen: vec4f,
    edge_color: vec4f,
    to_light: mat4x4f,
    // x: 1 if there are shadows and occlusion. y: the size of a texel of the shadow map. z: 1 for the checker view.
    shadow: vec4f,
    // Half the view's width and height, and the scale and the shift that make clip z of the eye's z.
    lens: vec4f,
    // To the directions of an Environment's image.
    to_sky: mat4x4f,
    // w: 1 if there is an Environment.
    sky_color: vec4f,
    lights: array<Light, 8>,
}

struct MapUniforms {
    // For each texture, two rows that place it. The last number of the first row is its UV set.
    rows: array<vec4f, 10>,
    // Of the normal map and of the occlusion map.
    strengths: vec4f,
}

@group(0) @binding(0) var<uniform> frame: FrameUniforms;
@group(1) @binding(0) var<uniform> maps: MapUniforms;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
@group(1) @binding(5) var emissive_map: texture_2d<f32>;
@group(1) @binding(6) var emissive_sampler: sampler;
@group(1) @binding(7) var normal_map: texture_2d<f32>;
@group(1) @binding(8) var normal_sampler: sampler;
@group(1) @binding(9) var baked_occlusion_map: texture_2d<f32>;
@group(1) @binding(10) var baked_occlusion_sampler: sampler;

const PI = 3.14159265;

struct VertexInput {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec4f,
    @location(3) vertex_color: vec4f,
    @location(4) x_axis: vec4f,
    @location(5) y_axis: vec4f,
    @location(6) z_axis: vec4f,
    @location(7) origin: vec3f,
    @location(8) color: vec4f,
    @location(9) emissive: vec4f,
    @location(10) metallic_roughness: vec2f,
    // x: unlit. y: blended.
    @location(11) flags: vec4f,
    @location(12) carried_uv: vec2f,
    @location(13) tangent: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec4f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat, either) emissive: vec4f,
    // Metallic, roughness, unlit, blended.
    @location(5) @interpolate(flat, either) surface: vec4f,
    @location(6) @interpolate(flat, either) strength: f32,
    @location(7) tangent: vec4f,
}

// What a material is at one pixel.
struct Surface {
    color: vec4f,
    metallic: f32,
    roughness: f32,
    emissive: vec3f,
    normal: vec3f,
    openness: f32,
}

fn placed(corner: VertexInput, point: vec3f) -> vec3f {
    let low = vec3f(corner.x_axis.w, corner.y_axis.w, corner.z_axis.w) - frame.eye_low.xyz;
    let axes = mat3x3f(corner.x_axis.xyz, corner.y_axis.xyz, corner.z_axis.xyz);
    return (corner.origin - frame.eye_high.xyz) + (low + axes * point);
}

fn varyings_of(corner: VertexInput) -> Varyings {
    let x = corner.x_axis.xyz;
    let y = corner.y_axis.xyz;
    let z = corner.z_axis.xyz;
    let normal = normalize(mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * corner.normal + 1e-18);
    let position = placed(corner, corner.position);
    let clip = frame.to_clip * vec4f(position, 1.0);
    let color = corner.color * corner.vertex_color;
    let uv = corner.uv + vec4f(corner.carried_uv, 0.0, 0.0);
    let surface = vec4f(corner.metallic_roughness, corner.flags.xy);
    let handedness = select(1.0, -1.0, dot(cross(x, y), z) < 0.0);
    let tangent = vec4f(normalize(mat3x3f(x, y, z) * corner.tangent.xyz + 1e-18), corner.tangent.w * handedness);
    return Varyings(clip, position, normal * handedness, uv, color, corner.emissive, surface, corner.color.r, tangent);
}

// Keeps a line in front of the face that it lies on.
fn nearer(clip: vec4f) -> vec4f {
    return vec4f(clip.xy, mix(clip.z * 1.002, clip.z + 2e-5, frame.back.w), clip.w);
}

@vertex
fn face(corner: VertexInput) -> Varyings {
    return varyings_of(corner);
}

@vertex
fn edge(corner: VertexInput) -> Varyings {
    var varyings = varyings_of(corner);
    varyings.clip = nearer(varyings.clip);
    return varyings;
}

@vertex
fn lifted_face(corner: VertexInput) -> Varyings {
    var varyings = varyings_of(corner);
    varyings.clip = mix(varyings.clip, nearer(varyings.clip), 0.5);
    return varyings;
}

// Widens a line or a point into a quad of a fixed size on the screen.
@vertex
fn stroke(corner: VertexInput) -> Varyings {
    var varyings = varyings_of(corner);
    let other = frame.to_clip * vec4f(placed(corner, corner.normal), 1.0);
    if varyings.clip.z > varyings.clip.w && other.z < other.w {
        // This end is behind the eye, so it moves along the line to just in front.
        let behind = vec2f(varyings.clip.z, other.z) - 0.99 * vec2f(varyings.clip.w, other.w);
        varyings.clip = mix(varyings.clip, other, behind.x / (behind.x - behind.y));
    }
    let span = (varyings.clip.xy * other.w - other.xy * varyings.clip.w) * frame.screen.xy * corner.uv.x;
    let is_point = all(corner.position == corner.normal);
    let along = select(normalize(span + 1e-18), vec2f(1.0, 0.0), is_point);
    let reach = (along * corner.uv.x + vec2f(-along.y, along.x) * corner.uv.y) * select(2.0, 5.0, is_point);
    varyings.clip = nearer(varyings.clip + vec4f(reach * frame.screen.z / frame.screen.xy * varyings.clip.w, 0.0, 0.0));
    varyings.surface.z = 1.0;
    varyings.uv = vec4f(0.0);
    return varyings;
}

fn encoded(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, linear * 12.92, linear <= vec3f(0.0031308));
}

// Leaves most colours as they are, and bends the brightest toward white, as rendered images do.
fn compressed(color: vec3f) -> vec3f {
    let peak = max(max(color.r, color.g), max(color.b, 0.75));
    let bent = 1.0 - 0.0625 / (peak - 0.5);
    return mix(color * bent / peak, vec3f(bent), 1.0 - 1.0 / (1.0 + 0.2 * (peak - bent)));
}

fn lux_from(light: Light, position: vec3f, toward: vec3f) -> vec3f {
    let distance = length(light.position.xyz - position);
    let reached = select(0.0, distance / light.back.w, light.back.w > 0.0);
    let fade = saturate(1.0 - reached * reached * reached * reached) / max(distance * distance, 1e-12);
    let within = saturate((dot(toward, light.back.xyz) - light.cone.y) / max(light.cone.x - light.cone.y, 1e-3));
    return light.color.rgb * select(1.0, fade * within * within, light.position.w > 0.0);
}

// Lambert's diffuse light and a GGX highlight with Schlick's Fresnel term, under the lights and the sky.
fn lit(varyings: Varyings, flat_normal: vec3f, color: vec3f, surface: Surface) -> vec3f {
    let metallic = surface.metallic;
    let roughness = surface.roughness;
    let to_eye = normalize(mix(-varyings.position, frame.back.xyz, frame.back.w));
    // Both sides of a face are lit alike.
    let outward = flat_normal * sign(dot(flat_normal, to_eye));
    let normal = normalize(surface.normal) * select(1.0, -1.0, dot(varyings.normal, outward) < 0.0);
    let facing = max(dot(normal, to_eye), 1e-3);
    let slope = max(roughness * roughness, 0.03);
    let head_on = mix(vec3f(0.04), color, metallic);
    let mirrored = head_on + (max(vec3f(1.0 - roughness), head_on) - head_on) * pow(saturate(1.0 - facing), 5.0);
    let diffuse = color * (1.0 - metallic) * (1.0 - mirrored);

    let open = openness(varyings.clip.xy);
    var sum = open * surface.openness * (diffuse * sky(normal, 1.0) + mirrored * sky(reflect(-to_eye, normal), roughness));
    for (var index = 0; index < i32(frame.screen.w); index++) {
        let light = frame.lights[index];
        let toward = normalize(mix(light.back.xyz, light.position.xyz - varyings.position, light.position.w));
        let incidence = max(dot(normal, toward), 0.0);
        let halfway = dot(normal, normalize(to_eye + toward));
        let spread = slope / (halfway * halfway * (slope * slope - 1.0) + 1.0);
        let masking = 0.5 / (2.0 * facing * incidence * (1.0 - slope) + (facing + incidence) * slope);
        var lux = lux_from(light, varyings.position, toward) * mix(open, 1.0, 0.45);
        if index == 0 && incidence > 0.0 {
            lux *= unshadowed(varyings.position, normalize(outward), toward);
        }
        sum += (diffuse + mirrored * spread * spread * masking) / PI * lux * incidence;
    }
    return sum;
}

fn uv_for(map: i32, sets: vec4f) -> vec2f {
    let first = maps.rows[2 * map];
    let uv = vec3f(mix(sets.xy, sets.zw, first.w), 1.0);
    return vec2f(dot(first.xyz, uv), dot(maps.rows[2 * map + 1].xyz, uv));
}

// Sixteen squares each way, whose tint tells where in the texture they are. It fades where they get too small to see.
fn checker(uv: vec2f) -> vec3f {
    let cell = uv * 16.0;
    let wave = clamp((abs(fract(cell / 2.0 + 0.25) - 0.5) - 0.25) * 4.0 / (fwidth(cell) + 1e-9), vec2f(-1.0), vec2f(1.0));
    let place = fract(floor(cell) / 16.0);
    return mix(vec3f(place.x, 0.45, place.y) * 0.35, vec3f(0.8), 0.5 + 0.5 * wave.x * wave.y);
}

fn shaded(varyings: Varyings, given: Surface) -> vec4f {
    let flat_normal = cross(normalize(dpdx(varyings.position)), normalize(dpdy(varyings.position)));
    let pattern = checker(varyings.uv.xy);
    var surface = given;
    if frame.shadow.z > 0.0 && varyings.surface.z == 0.0 {
        surface = Surface(vec4f(pattern, 1.0), 0.0, 0.8, vec3f(0.0), varyings.normal, 1.0);
    }
    if surface.color.a < varyings.emissive.w {
        discard;
    }
    var shown = saturate(surface.color.rgb);
    if varyings.surface.z == 0.0 {
        shown = compressed(lit(varyings, flat_normal, shown, surface) + surface.emissive);
    }
    return vec4f(encoded(shown), mix(1.0, surface.color.a, varyings.surface.w));
}

fn without_maps(varyings: Varyings) -> Surface {
    return Surface(varyings.color, varyings.surface.x, varyings.surface.y, varyings.emissive.rgb, varyings.normal, 1.0);
}

@fragment
fn plain(varyings: Varyings) -> @location(0) vec4f {
    return shaded(varyings, without_maps(varyings));
}

@fragment
fn textured(varyings: Varyings) -> @location(0) vec4f {
    var surface = without_maps(varyings);
    let finish = textureSample(metallic_roughness_map, metallic_roughness_sampler, uv_for(1, varyings.uv));
    let mapped = textureSample(normal_map, normal_sampler, uv_for(3, varyings.uv)).xyz * 2.0 - 1.0;
    let baked = textureSample(baked_occlusion_map, baked_occlusion_sampler, uv_for(4, varyings.uv)).r;
    let bitangent = cross(varyings.normal, varyings.tangent.xyz) * sign(varyings.tangent.w);
    surface.color *= textureSample(color_map, color_sampler, uv_for(0, varyings.uv));
    surface.metallic *= finish.b;
    surface.roughness *= finish.g;
    surface.emissive *= textureSample(emissive_map, emissive_sampler, uv_for(2, varyings.uv)).rgb;
    surface.normal = (varyings.tangent.xyz * mapped.x + bitangent * mapped.y) * maps.strengths.x + varyings.normal * mapped.z;
    surface.openness = mix(1.0, baked, maps.strengths.y);
    return shaded(varyings, surface);
}

@fragment
fn edge_color() -> @location(0) vec4f {
    return frame.edge_color;
}

// Light enough to be seen against the backdrop.
@fragment
fn own_color(varyings: Varyings) -> @location(0) vec4f {
    return vec4f(encoded(mix(saturate(varyings.color.rgb), vec3f(1.0), 0.15)), 1.0);
}

@fragment
fn selected(varyings: Varyings) -> @location(0) vec4f {
    return vec4f(1.0, varyings.strength, 0.0, 1.0);
}

struct GridVaryings {
    @builtin(position) clip: vec4f,
    // From the middle of the grid, which ends at a distance of 1.
    @location(0) outward: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn grid(@location(0) position: vec3f, @location(1) outward: vec2f, @location(2) color: vec4f) -> GridVaryings {
    // A little farther than it is, so that a floor at the same height hides it.
    let clip = frame.to_clip * vec4f(position, 1.0);
    return GridVaryings(2.0 * clip - nearer(clip), outward, color);
}

@fragment
fn grid_color(varyings: GridVaryings) -> @location(0) vec4f {
    return vec4f(varyings.color.rgb, varyings.color.a * (1.0 - smoothstep(0.15, 1.0, length(varyings.outward))));
}

@vertex
fn whole_screen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// The mask is bound as the colour map. Red is all that the selection draws, and green what is selected itself.
@fragment
fn outline(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var near = vec2f(0.0);
    for (var tap = 0; tap < 8; tap++) {
        let angle = (f32(tap) + 0.5) * PI / 4.0;
        let there = pixel.xy + vec2f(cos(angle), sin(angle)) * 1.9 * frame.screen.z;
        near = max(near, textureLoad(color_map, vec2i(clamp(there, vec2f(0.0), frame.screen.xy - 1.0)), 0).rg);
    }
    let rim = saturate(near - textureLoad(color_map, vec2i(pixel.xy), 0).rg);
    return vec4f(mix(vec3f(0.88, 0.42, 0.12), vec3f(1.0, 0.68, 0.26), f32(rim.g >= rim.r)), max(rim.r, rim.g));
}
