// Near drones: one instanced draw for each material of each level of detail.

// Takes a set of texture coordinates to a map's own. `u.w` is 1 for the second set.
struct MapTransform {
    u: vec4f,
    v: vec4f,
}

struct Part {
    base_colour: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    maps: array<MapTransform, 5>,
    bucket: u32,
}

@group(2) @binding(0) var<uniform> part: Part;
@group(2) @binding(1) var base_map: texture_2d<f32>;
@group(2) @binding(2) var base_sampler: sampler;
@group(2) @binding(3) var finish_map: texture_2d<f32>;
@group(2) @binding(4) var finish_sampler: sampler;
@group(2) @binding(5) var normal_map: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;
@group(2) @binding(7) var occlusion_map: texture_2d<f32>;
@group(2) @binding(8) var occlusion_sampler: sampler;
@group(2) @binding(9) var emissive_map: texture_2d<f32>;
@group(2) @binding(10) var emissive_sampler: sampler;

// A material pays only for what it has.
override HAS_BASE_MAP: bool;
override HAS_FINISH_MAP: bool;
override HAS_NORMAL_MAP: bool;
override HAS_OCCLUSION_MAP: bool;
override HAS_EMISSIVE_MAP: bool;
override IS_MASKED: bool;
override IS_BLENDED: bool;
override IS_UNLIT: bool;
override IS_LIGHT: bool;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv_sets: vec4f,
    @location(3) colour: vec4f,
}

struct Varying {
    @builtin(position) clip: vec4f,
    // Centroid sampling keeps thin multisampled triangles from being shaded far outside themselves.
    @location(0) from_eye: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) uv_sets: vec4f,
    @location(3) @interpolate(perspective, centroid) colour: vec4f,
    @location(4) @interpolate(flat) slot: u32,
}

@vertex
fn vertex(in: Vertex, @builtin(instance_index) index: u32) -> Varying {
    let slot = sprites[starts[part.bucket] + index].slot;
    let instance = load_instance(matrices, slot);
    let position = instance.from_eye + instance.enu_from_drone * in.position;
    let normal = instance.enu_from_drone * in.normal;
    return Varying(frame.clip_from_eye * vec4f(position, 1.0), position, normal, in.uv_sets, in.colour * part.base_colour, slot);
}

fn uv_of(map: MapTransform, sets: vec4f) -> vec2f {
    let uv = vec3f(select(sets.xy, sets.zw, map.u.w > 0.0), 1.0);
    return vec2f(dot(map.u.xyz, uv), dot(map.v.xyz, uv));
}

fn base_colour(in: Varying) -> vec4f {
    if HAS_BASE_MAP {
        return in.colour * textureSample(base_map, base_sampler, uv_of(part.maps[0], in.uv_sets));
    }
    return in.colour;
}

// The tangents come from how position and texture coordinates change across the pixel.
fn mapped_normal(in: Varying, normal: vec3f) -> vec3f {
    let uv = uv_of(part.maps[2], in.uv_sets);
    let along_x = cross(dpdy(in.from_eye), normal);
    let along_y = cross(normal, dpdx(in.from_eye));
    let handedness = sign(dot(along_x, dpdx(in.from_eye)));
    let u_axis = along_x * dpdx(uv.x) + along_y * dpdy(uv.x);
    let v_axis = along_x * dpdx(uv.y) + along_y * dpdy(uv.y);
    let scale = handedness * part.normal_scale * inverseSqrt(max(max(dot(u_axis, u_axis), dot(v_axis, v_axis)), 1e-30));
    // glTF's green points up the image, and v runs down it.
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    return normalize((u_axis * bump.x - v_axis * bump.y) * scale + normal * bump.z);
}

@fragment
fn fragment(in: Varying, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let base = base_colour(in);
    let normal = normalize(select(-in.normal, in.normal, is_front));
    var surface = Surface(base.rgb, normal, part.metallic, part.roughness, part.emissive);
    if HAS_FINISH_MAP {
        let finish = textureSample(finish_map, finish_sampler, uv_of(part.maps[1], in.uv_sets));
        surface.roughness *= finish.g;
        surface.metallic *= finish.b;
    }
    if HAS_NORMAL_MAP {
        surface.normal = mapped_normal(in, normal);
    }
    if HAS_OCCLUSION_MAP {
        let open = textureSample(occlusion_map, occlusion_sampler, uv_of(part.maps[3], in.uv_sets)).r;
        surface.base *= mix(1.0, open, part.occlusion_strength);
    }
    if HAS_EMISSIVE_MAP {
        surface.emission *= textureSample(emissive_map, emissive_sampler, uv_of(part.maps[4], in.uv_sets)).rgb;
    }
    if IS_LIGHT {
        // Without room above white, the lamp has exactly the light's colour.
        surface.emission *= unpack4x8unorm(lights[in.slot]).rgb * min(frame.led_gain, frame.ceiling);
    }
    if IS_MASKED && base.a < part.alpha_cutoff {
        discard;
    }
    let colour = select(shade(surface, Directions(normalize(-in.from_eye), frame.to_key, frame.up)), base.rgb, IS_UNLIT);
    return vec4f(colour, 1.0) * select(1.0, base.a, IS_BLENDED);
}

@fragment
fn pick(in: Varying) -> @location(0) vec4f {
    if base_colour(in).a < part.alpha_cutoff {
        discard;
    }
    return pick_colour(in.slot);
}
