// The light from all around. It is compiled after `shader.wgsl`.

@group(0) @binding(1) var sky_map: texture_2d<f32>;
@group(0) @binding(2) var sky_sampler: sampler;

// `blur` is from 0 for a mirror to 1 for a matte surface, which the last of an Environment's six levels is for.
fn sky(direction: vec3f, blur: f32) -> vec3f {
    if frame.sky_color.w > 0.0 {
        let own = (frame.to_sky * vec4f(direction, 0.0)).xyz;
        let point = vec2f(0.5 + atan2(own.x, -own.z) / (2.0 * PI), acos(clamp(own.y, -1.0, 1.0)) / PI);
        return textureSampleLevel(sky_map, sky_sampler, point, 5.0 * sqrt(blur)).rgb * frame.sky_color.rgb;
    }
    let ground = mix(vec3f(0.3, 0.32, 0.37), vec3f(0.14, 0.15, 0.17), saturate(-direction.y * mix(8.0, 1.2, blur)));
    return mix(ground, vec3f(0.46, 0.49, 0.55), saturate(direction.y));
}
