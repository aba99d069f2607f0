// Drones of 5 to 64 pixels: a card with a pre-filtered picture of the model, lit like the mesh.
// Every channel of the atlases is multiplied by coverage.

@group(2) @binding(0) var colour_atlas: texture_2d<f32>;
@group(2) @binding(1) var surface_atlas: texture_2d<f32>;
@group(2) @binding(2) var emission_atlas: texture_2d<f32>;
@group(2) @binding(3) var atlas_sampler: sampler;

// 0 where nothing emits.
override EMISSION_SCALE: f32;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) to_eye_and_mip: vec4f,
    @location(2) @interpolate(flat) to_key_and_roughness: vec4f,
    @location(3) @interpolate(flat) up: vec3f,
    @location(4) @interpolate(flat) slot: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varying {
    let slot = sprites[starts[FIRST_IMPOSTOR_BUCKET] + index / 6u].slot;
    let instance = load_instance(matrices, slot);
    let directions = directions_in_drone(instance);
    let cell = round(view_place(directions.to_eye));
    let view = view_index(cell);

    // The card is cropped to the silhouette, plus the pixel by which filtering spreads it.
    let radius_px = frame.drone_radius_m * frame.focal_px / length(instance.from_eye);
    let is_far_corner = corner_of_square(index) == vec2u(1u);
    let crop = views[view].crop + vec4f(-1.0, -1.0, 1.0, 1.0) / radius_px;
    let corner = clamp(select(crop.xy, crop.zw, is_far_corner), vec2f(-1.0), vec2f(1.0));
    let in_drone = views[view].centre.xyz + views[view].across.xyz * corner.x + views[view].down.xyz * corner.y;
    return Varying(
        frame.clip_from_eye * vec4f(instance.from_eye + instance.enu_from_drone * in_drone, 1.0),
        (cell + 0.5 + 0.5 * corner) / VIEW_GRID,
        vec4f(directions.to_eye, log2(CELL_PX / 2.0 / radius_px) - 0.25),
        vec4f(directions.to_key, views[view].finish.y),
        directions.up,
        slot,
    );
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4f {
    let mip = in.to_eye_and_mip.w;
    let colour = textureSampleLevel(colour_atlas, atlas_sampler, in.uv, mip);
    if colour.a == 0.0 {
        discard;
    }
    let whole = 1.0 / max(colour.a, 0.002);
    let packed = textureSampleLevel(surface_atlas, atlas_sampler, in.uv, mip);
    let normal = (packed.xyz * 2.0 - 1.0) * whole;
    var surface = Surface(colour.rgb * whole, normal / max(1.0, length(normal)), min(packed.w * whole, 1.0), in.to_key_and_roughness.w, vec3f(0.0));
    if EMISSION_SCALE > 0.0 {
        surface.emission = textureSampleLevel(emission_atlas, atlas_sampler, in.uv, mip).rgb * EMISSION_SCALE * whole;
    }
    return vec4f(shade(surface, Directions(in.to_eye_and_mip.xyz, in.to_key_and_roughness.xyz, in.up)), 1.0) * colour.a;
}

@fragment
fn pick(in: Varying) -> @location(0) vec4f {
    if textureSampleLevel(colour_atlas, atlas_sampler, in.uv, in.to_eye_and_mip.w).a < 0.2 {
        discard;
    }
    return pick_colour(in.slot);
}
