// Patches of the globe, from orbit to street level. Structs mirror src/render/earth/patches.rs.

// Each pipeline does only what its view needs.
override HAS_GLOBE: bool;
override HAS_IMAGERY: bool;
override HAS_TERRAIN: bool;
override HAS_GRID: bool;

struct Globe {
    enu_from_ecef: mat3x3f,
    // East and north of the site.
    eye: vec2f,
    grid_radius_m: f32,
    grid_strength: f32,
    // How much the picture of the whole Earth replaces the plain ground.
    picture_share: f32,
}

struct Patch {
    @location(0) centre_from_eye: vec3f,
    @location(1) skirt_m: f32,
    @location(2) centre_in_ecef: vec3f,
    // The first of its vertices, and how many there are along a side.
    @location(3) vertices: vec2u,
    // The corner and side of its part of each texture.
    @location(4) imagery: vec3f,
    @location(5) normals: vec3f,
}

@group(1) @binding(0) var<uniform> globe: Globe;
// Earth-centred offsets from a patch's centre, and the height above sea level.
@group(1) @binding(1) var<storage, read> vertices: array<vec4f>;
@group(1) @binding(2) var whole_earth: texture_2d<f32>;
@group(1) @binding(3) var smoothly: sampler;
@group(2) @binding(0) var imagery: texture_2d<f32>;
@group(3) @binding(0) var normals: texture_2d<f32>;

const GLOBE_TEXEL_M = 9800.0;
const PLAIN = vec3f(0.052, 0.078, 0.056);
const GRID_LINE = vec3f(0.1, 0.115, 0.11);

// Colours are taken at the centroid: triangles at the horizon are far thinner than a pixel, and
// values carried on past their edges would be wild.
struct Ground {
    @builtin(position) clip: vec4f,
    // All the light on level ground; with terrain, only the sky's.
    @location(0) @interpolate(perspective, centroid) light: vec3f,
    @location(1) @interpolate(perspective, centroid) haze: vec3f,
    @location(2) from_site: vec2f,
    // With the mipmap level, which derivatives would get wrong where meridians meet.
    @location(3) @interpolate(perspective, centroid) globe_uv: vec3f,
    @location(4) imagery_uv: vec2f,
    @location(5) normals_uv: vec2f,
    @location(6) @interpolate(perspective, centroid) key: vec3f,
    // In the vertex's own east, north and up.
    @location(7) @interpolate(perspective, centroid) to_key: vec3f,
    // 0 at sea level, 1 at the snow line.
    @location(8) @interpolate(perspective, centroid) elevation: f32,
    // 1 at every vertex. Lavapipe divides centroid values by the depth at the pixel's centre, which
    // at the horizon may be of any size; dividing by this undoes that.
    @location(9) @interpolate(perspective, centroid) unit: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, piece: Patch) -> Ground {
    let side = piece.vertices.y;
    let is_skirt = index >= side * side;
    let corner = select(index, index - side * side, is_skirt);
    let stored = vertices[piece.vertices.x + corner];
    let across = vec2f(vec2u(corner % side, corner / side)) / f32(side - 1u);

    let normal = normalize((piece.centre_in_ecef + stored.xyz) * vec3f(1.0, 1.0, 1.0067395));
    // Skirts flare a little, because parallels curve and so leave gaps that are open from above.
    let offset = select(stored.xyz, 1.01 * stored.xyz - normal * piece.skirt_m, is_skirt);
    let point = piece.centre_from_eye + globe.enu_from_ecef * offset;
    let up = globe.enu_from_ecef * normal;

    // A skirt takes the colour of the edge that it hangs from.
    let edge = piece.centre_from_eye + globe.enu_from_ecef * stored.xyz;
    var mist = 0.0;
    if !HAS_TERRAIN {
        // Level ground would end in a ruled line, so it fades where it is seen edge-on, and takes a
        // sheen of the sky well before that.
        let reach = length(edge);
        let slant = abs(dot(edge, up)) / max(reach, 1e-3);
        let sheen = select(0.13, 0.0, HAS_IMAGERY) * exp2(-6.0 * slant) * smoothstep(0.0, 300.0, reach);
        mist = (0.78 * exp2(-45.0 * slant) * reach / (reach + 900.0) + sheen) * (1.0 - frame.space);
    }
    let air = air_at(edge, up, 1.0, mist);

    var out: Ground;
    out.clip = frame.clip_from_eye * vec4f(point, 1.0);
    out.light = air.ambient + select(air.key * max(dot(up, air.to_key), 0.0), vec3f(0.0), HAS_TERRAIN);
    out.haze = air.haze;
    out.unit = f32(min(side, 1u));
    out.from_site = edge.xy + globe.eye;
    out.imagery_uv = piece.imagery.xy + across * piece.imagery.z;
    if HAS_GLOBE {
        // Longitude is kept on the side of the antimeridian where the patch's centre is.
        let middle = atan2(piece.centre_in_ecef.y, piece.centre_in_ecef.x) / (2.0 * PI);
        let turn = atan2(normal.y, normal.x + 1e-12) / (2.0 * PI);
        let level = log2(length(edge) / (frame.focal_px * GLOBE_TEXEL_M));
        out.globe_uv = vec3f(0.5 + turn - round(turn - middle), atan2(length(normal.xy), normal.z) / PI, level);
    }
    if HAS_TERRAIN {
        let east = globe.enu_from_ecef * normalize(vec3f(-normal.y, normal.x + 1e-12, 0.0));
        out.normals_uv = piece.normals.xy + across * piece.normals.z;
        // Where the tiles end, the skirt is a cliff, and darkens to look like one.
        out.key = select(air.key, vec3f(0.0), is_skirt);
        out.to_key = air.to_key * mat3x3f(east, cross(up, east), up);
        out.elevation = select(stored.w, min(stored.w, max(stored.w - piece.skirt_m, 0.0)), is_skirt) / (6000.0 - 5800.0 * normal.z * normal.z);
    }
    return out;
}

// Within 0.002 of the sRGB curve.
fn linear_from_srgb(code: vec3f) -> vec3f {
    return code * (code * (code * 0.3053 + 0.6822) + 0.0125);
}

// Lines every power of ten metres. Each set fades as its lines close up, before it could shimmer.
fn grid_cover(from_site: vec2f, pixel_m: vec2f) -> f32 {
    const CLOSEST_PX = 7.0;
    let least_m = pixel_m * CLOSEST_PX;
    var per_m = select(vec2f(1.0), vec2f(0.1), least_m > vec2f(1.0));
    per_m = select(per_m, vec2f(0.01), least_m > vec2f(10.0));
    per_m = select(per_m, vec2f(0.001), least_m > vec2f(100.0));
    let cells = from_site * per_m;
    let cell_px = 1.0 / (pixel_m * per_m);
    let fine = saturate(1.0 - abs(cells - round(cells)) * cell_px);
    let coarse = saturate(1.0 - abs(cells - 10.0 * round(0.1 * cells)) * cell_px);
    let fading = (cell_px - CLOSEST_PX) * (1.0 / (9.0 * CLOSEST_PX));
    let lines = max(fine * saturate(fading), coarse * saturate(1.0 + 10.0 * fading));
    return max(lines.x, lines.y);
}

// Meadow, forest, rock and snow, for terrain that has no imagery. Water lies below sea level.
fn land_cover(elevation: f32, levelness: f32) -> vec3f {
    let steep = saturate(4.0 * (1.0 - levelness));
    let green = mix(vec3f(0.085, 0.125, 0.055), vec3f(0.04, 0.075, 0.04), saturate(2.0 * steep));
    let rock = mix(green, vec3f(0.27, 0.25, 0.225), saturate(4.5 * elevation + 0.9 * steep - 3.2));
    let snow = mix(rock, vec3f(0.68, 0.7, 0.74), saturate(9.0 * elevation - 1.5 * steep - 7.2));
    return mix(snow, vec3f(0.015, 0.04, 0.075), saturate(-120.0 * elevation - 0.3));
}

@fragment
fn fragment(in: Ground) -> @location(0) vec4f {
    let per_unit = 1.0 / in.unit;
    var albedo = PLAIN;
    var light = in.light;
    if HAS_TERRAIN {
        let normal = textureSample(normals, smoothly, in.normals_uv).xyz * (255.0 / 127.0) - 128.0 / 127.0;
        albedo = land_cover(in.elevation * per_unit, normal.z);
        // Sunlight is given more contrast than it has, or coarse tiles would look flat.
        let facing = max(dot(normal, in.to_key) * per_unit, 0.0);
        light = in.light * (normal.z * normal.z) + in.key * (facing * (0.5 + 0.8 * facing));
    }
    if HAS_GLOBE {
        let picture = textureSampleLevel(whole_earth, smoothly, in.globe_uv.xy * per_unit, in.globe_uv.z * per_unit);
        albedo = mix(albedo, linear_from_srgb(picture.rgb), globe.picture_share);
    }
    var grid_strength = globe.grid_strength;
    if HAS_IMAGERY {
        let picture = textureSample(imagery, smoothly, in.imagery_uv);
        // Dimmed, or a white map in full sun would clip and outshine the drones.
        albedo = albedo * (1.0 - picture.a) + 0.7 * picture.a * linear_from_srgb(picture.rgb / max(picture.a, 0.004));
        grid_strength *= 1.0 - picture.a;
    }
    if HAS_GRID {
        let pixel_m = fwidth(in.from_site);
        let fade = saturate(1.0 - dot(in.from_site, in.from_site) * (1.0 / (globe.grid_radius_m * globe.grid_radius_m)));
        albedo += GRID_LINE * (grid_cover(in.from_site, max(pixel_m, vec2f(1e-6))) * fade * fade * grid_strength);
    }
    return vec4f((albedo * light + in.haze) * per_unit, 1.0);
}
