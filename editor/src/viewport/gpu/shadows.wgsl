// Shadows and ambient occlusion. It is compiled after `shader.wgsl`.

// Bound as plain numbers, since not every backend can load from a depth texture.
@group(1) @binding(11) var eye_depth: texture_2d<f32>;
@group(2) @binding(0) var shadow_map: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(2) var occlusion_map: texture_2d<f32>;
@group(2) @binding(3) var occlusion_sampler: sampler;

@vertex
fn from_light(corner: VertexInput) -> @builtin(position) vec4f {
    return frame.to_light * vec4f(placed(corner, corner.position), 1.0);
}

@vertex
fn from_eye(corner: VertexInput) -> @builtin(position) vec4f {
    return frame.to_clip * vec4f(placed(corner, corner.position), 1.0);
}

// The share of the first light that reaches a place, by percentage-closer filtering.
fn unshadowed(position: vec3f, normal: vec3f, toward: vec3f) -> f32 {
    if frame.shadow.x == 0.0 {
        return 1.0;
    }
    // A few texels off its surface, or that would shade itself.
    let texel = frame.shadow.y * abs((frame.to_light * vec4f(position, 1.0)).w);
    let clip = frame.to_light * vec4f(position + (normal * 2.5 + toward) * texel, 1.0);
    let place = clip.xyz / clip.w;
    let outward = max(abs(place.x), abs(place.y));
    if clip.w <= 0.0 || outward >= 1.0 {
        return 1.0;
    }
    let step = 1.0 / vec2f(textureDimensions(shadow_map));
    var sum = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let offset = (vec2f(f32(tap & 1), f32(tap >> 1)) - 0.5) * 1.5 * step;
        sum += textureSampleCompareLevel(shadow_map, shadow_sampler, place.xy * vec2f(0.5, -0.5) + 0.5 + offset, place.z);
    }
    return mix(sum / 4.0, 1.0, smoothstep(0.93, 1.0, outward));
}

// How much of the sky a pixel sees. Four taps average one whole tile of the pattern in `occlusion`.
fn openness(pixel: vec2f) -> f32 {
    if frame.shadow.x == 0.0 {
        return 1.0;
    }
    let step = 1.0 / vec2f(textureDimensions(occlusion_map));
    // On a corner between texels, each tap weighs four of them alike.
    let corner = round(pixel / frame.screen.xy / step) * step;
    var sum = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let offset = (vec2f(f32(tap & 1), f32(tap >> 1)) - 0.5) * 2.0 * step;
        sum += textureSampleLevel(occlusion_map, occlusion_sampler, corner + offset, 0.0).r;
    }
    return sum / 4.0;
}

// In the eye's own axes. Where nothing is drawn, w is 0.
fn seen_at(pixel: vec2i) -> vec4f {
    let size = vec2i(textureDimensions(eye_depth));
    let inside = clamp(pixel, vec2i(0), size - 1);
    let depth = textureLoad(eye_depth, inside, 0).r;
    let across = ((vec2f(inside) + 0.5) / vec2f(size) * 2.0 - 1.0) * vec2f(1.0, -1.0) * frame.lens.xy;
    let is_drawn = f32(depth > 0.0 && all(inside == pixel));
    if frame.back.w > 0.0 {
        return vec4f(across, (depth - frame.lens.w) / frame.lens.z, is_drawn);
    }
    return vec4f(vec3f(across, -1.0) * frame.lens.w / max(depth, 1e-12), is_drawn);
}

// Toward the nearer of two neighbours, so that a normal is not bent over an outline.
fn slope_at(pixel: vec2i, here: vec3f, step: vec2i) -> vec3f {
    let ahead = seen_at(pixel + step);
    let behind = seen_at(pixel - step);
    let is_ahead = behind.w == 0.0 || (ahead.w > 0.0 && abs(ahead.z - here.z) < abs(here.z - behind.z));
    return select(here - behind.xyz, ahead.xyz - here, is_ahead);
}

// Whether a pixel lies just behind a step in depth. That draws the rim of a cloth which lies flat on a floor.
fn contact(pixel: vec2i, here: vec3f) -> f32 {
    let pixel_size = 2.0 * frame.lens.y * mix(-here.z, 1.0, frame.back.w) / f32(textureDimensions(eye_depth).y);
    var most = 0.0;
    for (var axis = 0; axis < 2; axis++) {
        let ahead = seen_at(pixel + vec2i(axis, 1 - axis));
        let behind = seen_at(pixel - vec2i(axis, 1 - axis));
        // Where a plane through those two would be. In perspective it is the inverse of depth that is linear.
        let level = select(2.0 / (1.0 / ahead.z + 1.0 / behind.z), (ahead.z + behind.z) / 2.0, frame.back.w > 0.0);
        if ahead.w * behind.w > 0.0 {
            most = max(most, smoothstep(0.15, 0.6, (level - here.z) / pixel_size));
        }
    }
    return most;
}

// Alchemy's estimator, over a spiral of neighbours that is turned differently for each pixel of a 4 by 4 tile.
@fragment
fn occlusion(@builtin(position) at: vec4f) -> @location(0) vec4f {
    const TAPS = 10;
    const GOLDEN_ANGLE = 2.39996;
    // Of the view's height.
    const REACH = 0.09;
    let pixel = vec2i(at.xy);
    let here = seen_at(pixel);
    if here.w == 0.0 {
        return vec4f(1.0);
    }
    let normal = normalize(cross(slope_at(pixel, here.xyz, vec2i(0, 1)), slope_at(pixel, here.xyz, vec2i(1, 0))) + 1e-30);
    let reach = REACH * 2.0 * frame.lens.y * mix(-here.z, 1.0, frame.back.w);
    let turn = f32(((pixel.x & 3) * 4 + (pixel.y & 3)) * 7 % 16) / 16.0;
    var hidden = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let angle = f32(tap) * GOLDEN_ANGLE + turn * 2.0 * PI;
        let share = (f32(tap) + turn + 0.5) / f32(TAPS);
        let radius = 1.5 + share * share * REACH * f32(textureDimensions(eye_depth).y);
        let there = seen_at(pixel + vec2i(round(vec2f(cos(angle), sin(angle)) * radius)));
        let away = (there.xyz - here.xyz) / reach;
        let height = dot(normal, away) / max(length(away), 1e-9);
        hidden += there.w * saturate(height - 0.08) * saturate(1.0 - dot(away, away) / 4.0);
    }
    return vec4f(max(1.0 - 2.0 * hidden / f32(TAPS), 0.2) * (1.0 - 0.9 * contact(pixel, here.xyz)));
}
