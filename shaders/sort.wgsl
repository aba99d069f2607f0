// Culls the drones and sorts the rest by detail. It is a counting sort without atomics, so the order,
// and with it the blended picture, is the same in every frame and under every culling setting.

// The first three fields are those of src/cull.
struct Sorting {
    slope: vec2f,
    reach_m: vec2f,
    least_ahead_m: f32,
    culling: u32,
    drone_count: u32,
    chunk_count: u32,
    // A drone moves up from the specks' bucket for each of these that it is closer than.
    thresholds_m: array<vec4f, 3>,
}

// The arguments of an indirect draw, indexed or not.
struct Draw {
    vertex_count: u32,
    instance_count: u32,
    rest: array<u32, 3>,
    first_bucket: u32,
    end_bucket: u32,
    // 0 for a mesh, which is instanced.
    vertices_per_drone: u32,
}

struct Tally {
    // The last entry is the number of visible drones.
    starts: array<u32, BUCKETS + 1u>,
    // First each segment's number of drones in a bucket, then the number in all earlier segments.
    segments: array<array<u32, MAX_SEGMENTS>, BUCKETS>,
    draws: array<Draw>,
}

@group(1) @binding(0) var<uniform> sorting: Sorting;
@group(1) @binding(1) var matrices: texture_2d<f32>;
@group(1) @binding(2) var<storage> lights: array<u32>;
@group(1) @binding(3) var<storage> views: array<View>;
@group(1) @binding(4) var<storage> cpu_mask: array<u32>;
// The buckets of eight drones a word: byte b holds bit b of each.
@group(1) @binding(5) var<storage, read_write> buckets: array<u32>;
// For each bucket and chunk, how many of its drones lie in the earlier chunks of the same segment.
@group(1) @binding(6) var<storage, read_write> earlier: array<u32>;
@group(1) @binding(7) var<storage, read_write> tally: Tally;
@group(1) @binding(8) var<storage, read_write> sprites: array<Sprite>;

const HIDDEN = 15u;

fn bucket_of(slot: u32) -> u32 {
    let centre = load_centre(matrices, slot);
    let in_view = frame.view_from_enu * (centre.xyz - frame.eye_high);
    let inside = in_view.z >= sorting.least_ahead_m && all(abs(in_view.xy) <= in_view.z * sorting.slope + sorting.reach_m);
    // Each drone changes level at its own distance, so that no front sweeps through the swarm.
    let distance_m = vec4f(length(in_view) * (0.93 + 0.14 * scatter(slot)));
    let closer = vec4u(distance_m < sorting.thresholds_m[0]) + vec4u(distance_m < sorting.thresholds_m[1])
        + vec4u(distance_m < sorting.thresholds_m[2]);
    let by_size = SPECK_BUCKET + closer.x + closer.y + closer.z + closer.w;
    let light = lights[slot];
    let crowding = crowding_of(placed_sprite(slot, in_view));
    let needs_sprite = light >= HIGHLIGHT || (light != 0u && crowding.magnitude > 0.0);
    let if_small = select(SPECK_BUCKET, CROWD_BUCKET, light != 0u || crowding.density > CROWDED_DRONES);
    let bucket = select(select(if_small, DOT_BUCKET, needs_sprite), by_size, by_size > SPECK_BUCKET);
    let shown = centre.w > 0.0 && slot < sorting.drone_count && (inside || sorting.culling != CULL_ON_GPU);
    return select(HIDDEN, bucket, shown);
}

// A bucket's four bits, each at the bottom of a byte.
fn spread(bucket: u32) -> u32 {
    return (bucket * 0x204081u) & 0x01010101u;
}

// The drones of a chunk that are in a bucket, a bit each.
fn members(chunk: u32, bucket: u32) -> u32 {
    let words = vec4u(buckets[4u * chunk], buckets[4u * chunk + 1u], buckets[4u * chunk + 2u], buckets[4u * chunk + 3u]);
    var same = words ^ vec4u(~(spread(bucket) * 255u));
    same &= same >> vec4u(16u);
    same &= same >> vec4u(8u);
    return same.x | (same.y << 8u) | (same.z << 16u) | (same.w << 24u);
}

@compute @workgroup_size(CLASSIFY_THREADS)
fn classify(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= 4u * sorting.chunk_count {
        return;
    }
    let culled = select(0u, extractBits(~cpu_mask[id.x / 4u], id.x % 4u * 8u, 8u), sorting.culling == CULL_ON_CPU);
    var word = culled * spread(HIDDEN);
    if culled != 255u {
        for (var lane = 0u; lane < 8u; lane++) {
            word |= spread(bucket_of(8u * id.x + lane)) << lane;
        }
    }
    buckets[id.x] = word;
}

var<workgroup> sums: array<u32, SCAN_THREADS>;

// One workgroup for each segment and bucket.
@compute @workgroup_size(SCAN_THREADS)
fn scan(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let bucket = id.y;
    let first = id.x * CHUNKS_PER_THREAD;
    let end = min(first + CHUNKS_PER_THREAD, sorting.chunk_count);
    var sum = 0u;
    for (var chunk = first; chunk < end; chunk++) {
        sum += countOneBits(members(chunk, bucket));
    }
    sums[thread] = sum;
    workgroupBarrier();

    if sum > 0u || thread == SCAN_THREADS - 1u {
        var before = 0u;
        for (var other = 0u; other < thread; other++) {
            before += sums[other];
        }
        if thread == SCAN_THREADS - 1u {
            tally.segments[bucket][id.x / SCAN_THREADS] = before + sum;
        }
        for (var chunk = first; chunk < end; chunk++) {
            earlier[bucket * sorting.chunk_count + chunk] = before;
            before += countOneBits(members(chunk, bucket));
        }
    }
}

fn drones_between(first_bucket: u32, end_bucket: u32) -> u32 {
    var count = 0u;
    for (var bucket = first_bucket; bucket < end_bucket; bucket++) {
        count += sums[bucket];
    }
    return count;
}

@compute @workgroup_size(32)
fn write_draws(@builtin(local_invocation_index) thread: u32) {
    if thread < BUCKETS {
        var total = 0u;
        for (var segment = 0u; segment * CHUNKS_PER_SEGMENT < sorting.chunk_count; segment++) {
            let count = tally.segments[thread][segment];
            tally.segments[thread][segment] = total;
            total += count;
        }
        sums[thread] = total;
    }
    workgroupBarrier();

    if thread <= BUCKETS {
        tally.starts[thread] = drones_between(0u, thread);
    }
    for (var index = thread; index < arrayLength(&tally.draws); index += 32u) {
        let draw = tally.draws[index];
        let count = drones_between(draw.first_bucket, draw.end_bucket);
        if draw.vertices_per_drone == 0u {
            tally.draws[index].instance_count = count;
        } else {
            tally.draws[index].vertex_count = count * draw.vertices_per_drone;
        }
    }
}

@compute @workgroup_size(DRONE_THREADS)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let slot = item_of(id);
    if slot >= sorting.drone_count {
        return;
    }
    // The multiplication gathers the four bits again.
    let bucket = (((buckets[slot / 8u] >> (slot % 8u)) & spread(HIDDEN)) * 0x01020408u) >> 24u;
    if bucket == HIDDEN {
        return;
    }
    let instance = load_instance(matrices, slot);
    var sprite = placed_sprite(slot, frame.view_from_enu * instance.from_eye);
    let body = mean_body(instance, sprite.px_per_m);
    let crowding = crowding_of(sprite);
    let light = lights[slot];
    let led = unpack4x8unorm(light).rgb;
    if bucket == CROWD_BUCKET || peak(led) * crowding.glow > 0.0 {
        add_to_crowd(sprite, select(vec4f(0.0), body, bucket == CROWD_BUCKET), led, crowding);
    }
    if bucket != CROWD_BUCKET {
        sprite.body = vec2u(pack2x16float(body.rg), pack2x16float(body.ba));
        sprite.light = light + MAGNITUDE_STEP * u32(MAGNITUDE_STEPS * select(crowding.magnitude, 1.0, light >= HIGHLIGHT) + 0.5);
        let chunk = slot / 32u;
        let index = tally.starts[bucket] + tally.segments[bucket][chunk / CHUNKS_PER_SEGMENT]
            + earlier[bucket * sorting.chunk_count + chunk] + countOneBits(members(chunk, bucket) & ((1u << (slot % 32u)) - 1u));
        sprites[index] = sprite;
    }
}

// A drone's mean colour, and the square pixels that it covers.
fn mean_body(instance: Instance, px_per_m: f32) -> vec4f {
    // A flat drone's area changes quickly with elevation, so that is blended between two rows.
    let directions = directions_in_drone(instance);
    let place = view_place(directions.to_eye);
    let view = view_index(round(place));
    let area_m2 = mix(views[view_index(floor(place))].colour.w, views[view_index(ceil(place))].colour.w, fract(place.y));
    let finish = views[view].finish;
    let mean = Surface(views[view].colour.rgb, views[view].normal.xyz, finish.x, finish.y, views[view].emission.rgb);
    // Perspective stretches what is off the axis by one over the cosine.
    let stretch = length(instance.from_eye) * px_per_m / frame.focal_px;
    return vec4f(shade(mean, directions), min(area_m2 * px_per_m * px_per_m * stretch, 1000.0));
}
