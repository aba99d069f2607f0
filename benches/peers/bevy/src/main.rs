//! Draws the scenes of docs/performance.md with Bevy, headless, and prints one JSON line of timings.

use std::{
    collections::VecDeque,
    f64::consts::TAU,
    path::PathBuf,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use bevy::{
    app::{PluginsState, TaskPoolOptions},
    asset::RenderAssetUsages,
    camera::{
        RenderTarget,
        primitives::MeshAabb,
        visibility::{NoAutoAabb, NoCpuCulling},
    },
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    ecs::schedule::{ScheduleCleanupPolicy, Schedules, SingleThreadedExecutor},
    gltf::{GltfMesh, GltfNode},
    light::cluster::{ClusterConfig, GlobalClusterSettings},
    log::{Level, LogPlugin},
    math::{Affine3A, Mat3A, Vec3A},
    mesh::{Indices, PrimitiveTopology, VertexAttributeValues},
    pbr::{
        MeshCullingDataBuffer, MeshInputUniform, MeshUniform, PbrPlugin,
        update_mesh_previous_global_transforms, write_mesh_culling_data_buffer,
    },
    prelude::*,
    render::{
        Render, RenderApp, RenderPlugin, RenderSystems,
        batching::gpu_preprocessing::BatchedInstanceBuffers,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_asset::RenderAssets,
        render_resource::*,
        renderer::{RenderAdapterInfo, RenderDevice, RenderQueue},
        settings::{MemoryHints, WgpuSettings},
        texture::GpuImage,
        view::NoIndirectDrawing,
    },
    transform::systems::StaticTransformOptimizations,
    window::ExitCondition,
};
use meshopt::{SimplifyOptions, VertexDataAdapter};

const SIZE: Extent3d = Extent3d { width: 1920, height: 1080, depth_or_array_layers: 1 };
const FOV_DEGREES: f32 = 60.0;
const MODEL_SCALE: f32 = 0.2;
/// Frames the GPU may still be working on when the CPU starts another, as with a swap chain.
const FRAMES_IN_FLIGHT: usize = 2;

/// `--flip a,b` inverts switches, to see what each is worth. `Args::on` has the defaults.
const SWITCHES: &[&str] = &[
    "pipelined",     // render one frame while the next is simulated
    "lod",           // meshopt levels of detail, by swapping the mesh handle
    "mips",          // Bevy makes no mipmaps for JPEG textures by itself
    "gpu-cull",      // NoCpuCulling
    "direct",        // write GlobalTransform and drop Transform
    "no-previous",   // keep no last-frame transforms (only motion vectors need them)
    "no-clusters",   // there are no point lights to cluster
    "all-cores",     // by default half the cores are kept for I/O and async work
    "ordered",       // spawn in batches, movers first: GPU slots follow entity order
    "lean-upload",   // do not upload last-frame transforms or unchanged boxes
    "big-blocks",    // wgpu's largest memory blocks, for the staging buffers
    "serial-main",   // run main-world systems one after another
    "serial-render", // the same in the render world
    "no-bindless",   // bind the one material directly
    "no-indirect",   // NoIndirectDrawing (culls only with gpu-cull off)
];

struct Args {
    scene: String,
    mode: String,
    count: usize,
    frames: u32,
    warmup: u32,
    runs: usize,
    threads: Option<usize>,
    lod_pixels: f32,
    model: PathBuf,
    png: Option<PathBuf>,
    flip: Vec<String>,
}

impl Args {
    fn parse() -> Result<Self, Box<dyn std::error::Error>> {
        let mut a = Args {
            scene: "overview".into(),
            mode: "tuned".into(),
            count: 10_000,
            frames: 100,
            warmup: 10,
            runs: 3,
            threads: None,
            lod_pixels: 1.0,
            model: PathBuf::new(),
            png: None,
            flip: Vec::new(),
        };
        let mut words = std::env::args().skip(1);
        while let Some(key) = words.next() {
            let value = words.next().ok_or(format!("{key} needs a value"))?;
            match key.as_str() {
                "--scene" if ["overview", "inside", "sparse"].contains(&&*value) => a.scene = value,
                "--mode" if ["plain", "tuned"].contains(&&*value) => a.mode = value,
                "--count" => a.count = value.parse()?,
                "--frames" => a.frames = value.parse()?,
                "--warmup" => a.warmup = value.parse()?,
                "--runs" => a.runs = value.parse()?,
                "--threads" => a.threads = Some(value.parse()?),
                "--lod-pixels" => a.lod_pixels = value.parse()?,
                "--model" => a.model = std::fs::canonicalize(value)?,
                "--png" => a.png = Some(value.into()),
                "--flip" => a.flip = value.split_terminator(',').map(String::from).collect(),
                _ => return Err(format!("bad option: {key} {value}").into()),
            }
        }
        if let Some(name) = a.flip.iter().find(|f| !SWITCHES.contains(&f.as_str())) {
            return Err(format!("unknown switch: {name}").into());
        }
        if !a.model.is_file() || a.count == 0 || a.frames == 0 || a.runs == 0 {
            return Err("--model is required; count, frames and runs must be above 0".into());
        }
        Ok(a)
    }

    fn on(&self, name: &str) -> bool {
        let preset = match name {
            "pipelined" => true,
            _ if self.mode == "plain" => false,
            // These depend on the scene: each is set to what measured faster.
            "gpu-cull" => self.scene != "inside" || self.count > 10_000,
            "serial-main" | "serial-render" => {
                self.count <= if self.scene == "sparse" { 100_000 } else { 10_000 }
            }
            "no-bindless" | "no-indirect" => false,
            _ => true,
        };
        preset != self.flip.iter().any(|f| f == name)
    }
}

// ---- The swarm ----

/// The cosine and sine of half the time. Angles are added by turning one such vector by another.
#[derive(Resource, Default)]
struct SceneTime(Vec2);

/// Only drones that move have this component.
#[derive(Component, Clone, Copy)]
struct Flight {
    home: Vec3,
    half_phase: Vec2,
}

impl Flight {
    fn position(&self, half_angle: Vec2) -> Vec3 {
        let Vec2 { x: cos, y: sin } = half_angle.rotate(half_angle);
        self.home + Vec3::new(cos, 2.0 * half_angle.rotate(self.half_phase).y, -sin)
    }

    fn transform(&self, half_time: Vec2) -> Transform {
        let half_angle = self.half_phase.rotate(half_time);
        Transform::from_translation(self.position(half_angle))
            .with_rotation(Quat::from_xyzw(0.0, half_angle.y, 0.0, half_angle.x))
    }

    fn affine(&self, half_time: Vec2) -> Affine3A {
        let half_angle = self.half_phase.rotate(half_time);
        let Vec2 { x: cos, y: sin } = half_angle.rotate(half_angle);
        let (x, z) = (Vec3A::new(cos, 0.0, -sin), Vec3A::new(sin, 0.0, cos));
        Affine3A {
            matrix3: Mat3A::from_cols(x, Vec3A::Y, z),
            translation: self.position(half_angle).into(),
        }
    }
}

/// Meshes from fine to coarse, each with the squared distance from which it may be used.
#[derive(Resource, Default)]
struct Lods {
    eye: Vec3,
    from_squared: Vec<f32>,
    meshes: Vec<Handle<Mesh>>,
}

#[derive(Component)]
struct Lod(u8);

impl Lods {
    fn pick(&self, position: Vec3) -> u8 {
        let squared = position.distance_squared(self.eye);
        self.from_squared.iter().rposition(|&from| from <= squared).unwrap_or(0) as u8
    }

    /// Touches the handle only on a change of level, since that makes Bevy re-bin the entity.
    fn update(&self, position: Vec3, mut lod: Mut<Lod>, mut mesh: Mut<Mesh3d>) {
        let level = self.pick(position);
        if level != lod.0 {
            lod.0 = level;
            mesh.0 = self.meshes[level as usize].clone();
        }
    }
}

fn fly(
    t: Res<SceneTime>,
    lods: Res<Lods>,
    mut drones: Query<(&Flight, &mut Transform, &mut Lod, &mut Mesh3d)>,
) {
    drones.par_iter_mut().for_each(|(flight, mut transform, lod, mesh)| {
        *transform = flight.transform(t.0);
        lods.update(transform.translation, lod, mesh);
    });
}

fn fly_direct(
    t: Res<SceneTime>,
    lods: Res<Lods>,
    mut drones: Query<(&Flight, &mut GlobalTransform, &mut Lod, &mut Mesh3d)>,
) {
    drones.par_iter_mut().for_each(|(flight, mut transform, lod, mesh)| {
        *transform = flight.affine(t.0).into();
        lods.update(transform.translation(), lod, mesh);
    });
}

fn grid_side(count: usize) -> usize {
    (count as f64).sqrt().ceil() as usize
}

fn camera_pose(args: &Args) -> Transform {
    let l = 4.0 * grid_side(args.count) as f32;
    let (eye, target) = match &*args.scene {
        "overview" => (Vec3::new(0.0, 100.0 + 0.6 * l, 0.9 * l), Vec3::new(0.0, 100.0, 0.0)),
        _ => (Vec3::new(0.0, 106.0, 0.0), Vec3::new(0.0, 100.0, -50.0)),
    };
    Transform::from_translation(eye).looking_at(target, Vec3::Y)
}

fn spawn_swarm(app: &mut App, args: &Args, mesh: Mesh, material: Handle<StandardMaterial>) {
    let aabb = mesh.compute_aabb().expect("the model has positions");
    let mut lods = Lods { eye: camera_pose(args).translation, ..default() };
    for (from, level) in if args.on("lod") { simplify(&mesh) } else { vec![(0.0, mesh)] } {
        info!("from {from:.1} m: {} triangles", level.indices().map_or(0, Indices::len) / 3);
        lods.from_squared.push((from / args.lod_pixels).powi(2));
        lods.meshes.push(app.world_mut().resource_mut::<Assets<Mesh>>().add(level));
    }

    let side = grid_side(args.count);
    let (gpu_cull, direct, sparse) =
        (args.on("gpu-cull"), args.on("direct"), args.scene == "sparse");
    let moves = |i: usize| !sparse || i % 97 == 0;
    let mut order: Vec<usize> = (0..args.count).collect();
    order.sort_by_key(|&i| !moves(i));
    let movers = order.partition_point(|&i| moves(i));
    let batch = if args.on("ordered") { (args.count / 32).max(1024) } else { usize::MAX };
    for (n, &i) in order.iter().enumerate() {
        // Bevy hands out GPU slots in the order its threads report new entities, and uploads by
        // pages of 256 slots. A frame between batches keeps neighbours in neighbouring slots.
        if args.on("ordered") && n > 0 && (n % batch == 0 || n == movers) {
            step(app, 0);
        }
        let world = app.world_mut();
        let along = |cell: usize| 4.0 * cell as f32 - 2.0 * side as f32;
        let flight = Flight {
            home: Vec3::new(along(i % side), 100.0, -along(i / side)),
            half_phase: Vec2::from_angle((TAU * (i as f64 * 0.6180339887).fract()) as f32 / 2.0),
        };
        let pose = flight.transform(Vec2::X);
        let level = lods.pick(pose.translation);
        let common = (
            Mesh3d(lods.meshes[level as usize].clone()),
            MeshMaterial3d(material.clone()),
            (pose, GlobalTransform::from(pose), Lod(level), aabb, NoAutoAabb),
        );
        let mut drone = match (moves(i), gpu_cull) {
            (true, true) => world.spawn((common, flight, NoCpuCulling)),
            (true, false) => world.spawn((common, flight)),
            (false, true) => world.spawn((common, NoCpuCulling)),
            (false, false) => world.spawn(common),
        };
        if direct {
            drone.remove::<(Transform, TransformTreeChanged)>();
        }
    }
    // This also starts the flight systems.
    app.insert_resource(lods);
}

// ---- The model ----

/// Bakes every mesh node, and the scale, into one mesh. The model's nodes are all roots.
fn merge_nodes(world: &World, gltf: &Handle<Gltf>) -> Mesh {
    let mut merged: Option<Mesh> = None;
    for node in &world.resource::<Assets<Gltf>>().get(gltf).unwrap().nodes {
        let node = world.resource::<Assets<GltfNode>>().get(node).unwrap();
        assert!(node.children.is_empty(), "nested nodes are not supported");
        let Some(mesh) = &node.mesh else { continue };
        for primitive in &world.resource::<Assets<GltfMesh>>().get(mesh).unwrap().primitives {
            let part = world.resource::<Assets<Mesh>>().get(&primitive.mesh).unwrap().clone();
            let part = part.transformed_by(node.transform);
            match &mut merged {
                Some(all) => all.merge(&part).expect("primitives with the same attributes"),
                None => merged = Some(part),
            }
        }
    }
    merged.expect("the model has a mesh").scaled_by(Vec3::splat(MODEL_SCALE))
}

/// Levels of detail, each with the distance at which meshopt's error bound is one pixel.
/// A level must keep half the surface: else far drones would simply be deleted.
fn simplify(mesh: &Mesh) -> Vec<(f32, Mesh)> {
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let normals = mesh.attribute(Mesh::ATTRIBUTE_NORMAL).unwrap().as_float3().unwrap();
    let Some(VertexAttributeValues::Float32x2(uvs)) = mesh.attribute(Mesh::ATTRIBUTE_UV_0) else {
        panic!("the model has no texture coordinates");
    };
    let full: Vec<u32> = mesh.indices().unwrap().iter().map(|i| i as u32).collect();
    let vertices = VertexDataAdapter::new(meshopt::typed_to_bytes(positions), 12, 0).unwrap();

    let area = |indices: &[u32]| -> f32 {
        let at = |i: u32| Vec3::from(positions[i as usize]);
        indices.chunks(3).map(|t| (at(t[1]) - at(t[0])).cross(at(t[2]) - at(t[0])).length()).sum()
    };
    let build = |indices: &[u32]| {
        let mut indices = meshopt::optimize_vertex_cache(indices, positions.len());
        let all: Vec<usize> = (0..positions.len()).collect();
        let used = meshopt::optimize_vertex_fetch(&mut indices, &all);
        fn gather<T: Copy>(used: &[usize], values: &[T]) -> Vec<T> {
            used.iter().map(|&i| values[i]).collect()
        }
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, gather(&used, positions))
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, gather(&used, normals))
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, gather(&used, uvs))
            .with_inserted_indices(Indices::U16(
                indices.iter().map(|&i| i.try_into().expect("under 65,536 vertices")).collect(),
            ))
    };

    let focal_pixels = SIZE.height as f32 / 2.0 / (FOV_DEGREES.to_radians() / 2.0).tan();
    let options =
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive | SimplifyOptions::Prune;
    let (extent, least_area) = (meshopt::simplify_scale(&vertices), area(&full) / 2.0);
    let mut levels = vec![(0.0, build(&full))];
    let mut shortest = full.len();
    for step in 0..16 {
        let error = 0.004 * 2f32.powf(step as f32 / 2.0);
        let best = [
            meshopt::simplify(&full, &vertices, 0, error, options, None),
            meshopt::simplify_sloppy(&full, &vertices, 0, error / extent, None),
        ]
        .into_iter()
        .filter(|indices| indices.len() * 5 < shortest * 4 && area(indices) >= least_area)
        .min_by_key(Vec::len);
        if let Some(indices) = best {
            shortest = indices.len();
            levels.push((error * focal_pixels, build(&indices)));
        }
    }
    levels
}

/// Appends a box-filtered mip chain to a square RGBA8 image.
fn add_mips(image: &mut Image) {
    let mut side = image.width() as usize;
    assert!(side.is_power_of_two() && image.height() == image.width());
    let data = image.data.as_mut().expect("pixels still on the CPU");
    let mut start = 0;
    while side > 1 {
        let (row, next) = (side * 4, data.len());
        side /= 2;
        for texel in 0..side * side {
            let corner = start + texel / side * 2 * row + texel % side * 8;
            for at in corner..corner + 4 {
                let sum: u32 = [0, 4, row, row + 4].iter().map(|o| data[at + o] as u32).sum();
                data.push(((sum + 2) / 4) as u8);
            }
        }
        start = next;
        image.texture_descriptor.mip_level_count += 1;
    }
}

fn load_model(app: &mut App, args: &Args) -> (Mesh, Handle<StandardMaterial>) {
    let server = app.world().resource::<AssetServer>().clone();
    let name = args.model.file_name().unwrap().to_string_lossy().into_owned();
    let gltf: Handle<Gltf> = server.load(name.clone());
    while !server.is_loaded_with_dependencies(&gltf) {
        assert!(!server.load_state(&gltf).is_failed(), "the model did not load");
        step(app, 0);
        finish(app);
    }
    let world = app.world_mut();
    let material: Handle<StandardMaterial> =
        server.get_handle(format!("{name}#Material0/std")).expect("the model has a material");
    if args.on("mips") {
        let mut copy = world.resource::<Assets<StandardMaterial>>().get(&material).unwrap().clone();
        let mut images = world.resource_mut::<Assets<Image>>();
        let textures = [&mut copy.base_color_texture, &mut copy.metallic_roughness_texture];
        for texture in textures.into_iter().flatten() {
            let mut image = images.get(&*texture).unwrap().clone();
            add_mips(&mut image);
            *texture = images.add(image);
        }
        let material = world.resource_mut::<Assets<StandardMaterial>>().add(copy);
        return (merge_nodes(world, &gltf), material);
    }
    (merge_nodes(world, &gltf), material)
}

// ---- Driving and timing frames ----

static FRAMES_STARTED: AtomicU64 = AtomicU64::new(0);
static FRAMES_SUBMITTED: AtomicU64 = AtomicU64::new(0);
static PIPELINES_WAITING: AtomicU64 = AtomicU64::new(0);
static TARGET: OnceLock<Texture> = OnceLock::new();

/// Nanoseconds spent per stage. A frame takes about extract + max(main, render + gpu_wait).
static MAIN_NS: AtomicU64 = AtomicU64::new(0);
static EXTRACT_NS: AtomicU64 = AtomicU64::new(0);
static RENDER_NS: AtomicU64 = AtomicU64::new(0);
/// Two parts of the render stage: gathering changed instances, and writing them to the GPU.
static COLLECT_NS: AtomicU64 = AtomicU64::new(0);
static UPLOAD_NS: AtomicU64 = AtomicU64::new(0);
static GPU_WAIT_NS: AtomicU64 = AtomicU64::new(0);

fn charge(stage: &AtomicU64, since: Instant) {
    stage.fetch_add(since.elapsed().as_nanos() as u64, SeqCst);
}

#[derive(Resource)]
struct StageStart(Instant);

#[derive(Resource)]
struct PartStart(Instant);

#[derive(Resource)]
struct TargetImage(Handle<Image>);

/// Adds the stage clocks, and the back-pressure that a window's swap chain would give.
fn instrument(app: &mut App, target: Handle<Image>) {
    app.add_systems(Last, |start: Res<StageStart>| charge(&MAIN_NS, start.0));

    let render_app = app.sub_app_mut(RenderApp);
    let mut extract = render_app.take_extract().expect("Bevy's extract function");
    render_app.set_extract(move |main, render| {
        let start = Instant::now();
        extract(main, render);
        charge(&EXTRACT_NS, start);
        render.insert_resource(StageStart(Instant::now()));
    });

    use RenderSystems::{
        CreateViews, PrepareBindGroups, PrepareMeshes, PrepareResourcesCollectPhaseBuffers,
        PrepareResourcesFlush,
    };
    let restart = |mut start: ResMut<PartStart>| start.0 = Instant::now();
    render_app.insert_resource(PartStart(Instant::now())).add_systems(
        Render,
        (
            (|start: Res<StageStart>| charge(&COLLECT_NS, start.0))
                .after(PrepareMeshes)
                .before(CreateViews),
            restart.after(PrepareResourcesCollectPhaseBuffers).before(PrepareResourcesFlush),
            (|start: Res<PartStart>| charge(&UPLOAD_NS, start.0))
                .after(PrepareResourcesFlush)
                .before(PrepareBindGroups),
        ),
    );

    let mut in_flight = VecDeque::new();
    let end_frame = move |world: &mut World| {
        in_flight.push_back(world.resource::<RenderQueue>().submit([]));
        charge(&RENDER_NS, world.resource::<StageStart>().0);
        if in_flight.len() > FRAMES_IN_FLIGHT {
            let start = Instant::now();
            let wait = PollType::Wait { submission_index: in_flight.pop_front(), timeout: None };
            world.resource::<RenderDevice>().poll(wait).unwrap();
            charge(&GPU_WAIT_NS, start);
        }
        let images = world.resource::<RenderAssets<GpuImage>>();
        if let Some(image) = images.get(&world.resource::<TargetImage>().0) {
            TARGET.get_or_init(|| image.texture.clone());
        }
        let waiting = world.resource::<PipelineCache>().waiting_pipelines().count();
        PIPELINES_WAITING.store(waiting as u64, SeqCst);
        FRAMES_SUBMITTED.fetch_add(1, SeqCst);
    };
    render_app
        .insert_resource(TargetImage(target))
        .add_systems(Render, end_frame.in_set(RenderSystems::PostCleanup));
}

fn step(app: &mut App, frame: u32) {
    app.insert_resource(SceneTime(Vec2::from_angle(frame as f32 / 120.0))).insert_resource(StageStart(Instant::now()));
    FRAMES_STARTED.fetch_add(1, SeqCst);
    app.update();
    assert!(app.should_exit().is_none(), "the renderer failed");
}

/// Returns when the render thread has submitted every frame and the GPU has finished them.
fn finish(app: &App) {
    let start = Instant::now();
    while FRAMES_SUBMITTED.load(SeqCst) < FRAMES_STARTED.load(SeqCst) {
        assert!(start.elapsed() < Duration::from_secs(600), "the render thread stopped");
        std::thread::sleep(Duration::from_micros(50));
    }
    let start = Instant::now();
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
    charge(&GPU_WAIT_NS, start);
}

/// The RGBA pixels of the last finished frame.
fn read_target(app: &App) -> Vec<u8> {
    let Some(texture) = TARGET.get() else { return Vec::new() };
    let device = app.world().resource::<RenderDevice>();
    let buffer = device.create_buffer(&BufferDescriptor {
        label: None,
        size: (SIZE.width * SIZE.height * 4).into(),
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = TexelCopyBufferLayout { bytes_per_row: Some(SIZE.width * 4), ..default() };
    let mut encoder = device.create_command_encoder(&default());
    let destination = TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, SIZE);
    app.world().resource::<RenderQueue>().submit([encoder.finish()]);
    buffer.slice(..).map_async(MapMode::Read, |result| result.unwrap());
    device.poll(PollType::wait_indefinitely()).unwrap();
    buffer.slice(..).get_mapped_range().to_vec()
}

/// Pixels that differ from the top left one, which is sky in every scene.
fn covered(pixels: &[u8]) -> usize {
    pixels.chunks(4).filter(|pixel| **pixel != pixels[..4]).count()
}

fn run_serially(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

/// Bevy uploads each moved entity's previous transform and bounding box on every frame. Nothing
/// here reads the former, and the latter is the same for all drones, for ever.
fn trim_uploads(render_app: &mut SubApp) {
    let drop_previous =
        |mut buffers: ResMut<BatchedInstanceBuffers<MeshUniform, MeshInputUniform>>| {
            // The shader still indexes this buffer, so it must first have reached its full size.
            let full = (buffers.current_input_buffer.len() * size_of::<MeshInputUniform>()) as u64;
            if buffers.previous_input_buffer.buffer().is_some_and(|buffer| buffer.size() >= full) {
                buffers.previous_input_buffer.clear();
            }
        };
    let has_grown = |boxes: Res<MeshCullingDataBuffer>, mut length: Local<u32>| {
        std::mem::replace(&mut *length, boxes.len()) != boxes.len()
    };
    let policy = ScheduleCleanupPolicy::RemoveSystemsOnly;
    render_app.remove_systems_in_set(Render, write_mesh_culling_data_buffer, policy).unwrap();
    render_app.add_systems(
        Render,
        (drop_previous, write_mesh_culling_data_buffer.run_if(has_grown))
            .in_set(RenderSystems::PrepareResources),
    );
}

fn build_app(args: &Args) -> App {
    let mut pools = TaskPoolOptions::default();
    if args.on("all-cores") || args.threads.is_some() {
        let threads = args.threads.unwrap_or_else(bevy::tasks::available_parallelism);
        (pools.compute.min_threads, pools.compute.max_threads) = (threads, threads);
    }
    let wgpu = WgpuSettings {
        disabled_features: args.on("no-bindless").then_some(WgpuFeatures::TEXTURE_BINDING_ARRAY),
        memory_hints: match args.on("big-blocks") {
            true => MemoryHints::Manual { suballocated_device_memory_block_size: 1 << 29..1 << 29 },
            false => default(),
        },
        ..default()
    };
    let folder = args.model.parent().unwrap().to_string_lossy().into_owned();
    let mut plugins = DefaultPlugins
        .set(LogPlugin { level: Level::WARN, ..default() })
        .set(TaskPoolPlugin { task_pool_options: pools })
        .set(AssetPlugin { file_path: folder, ..default() })
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin {
            render_creation: wgpu.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .set(PbrPlugin { add_default_deferred_lighting_plugin: false, ..default() })
        .disable::<bevy::app::TerminalCtrlCHandlerPlugin>();
    if !args.on("pipelined") {
        plugins = plugins.disable::<PipelinedRenderingPlugin>();
    }

    let mut app = App::new();
    app.add_plugins(plugins)
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() });
    if args.on("direct") {
        app.add_systems(Update, fly_direct.run_if(resource_exists::<Lods>))
            .insert_resource(StaticTransformOptimizations::Disabled);
    } else {
        app.add_systems(Update, fly.run_if(resource_exists::<Lods>));
    }

    let mut image =
        Image::new_uninit(SIZE, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, default());
    image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let target = app.world_mut().resource_mut::<Assets<Image>>().add(image);
    instrument(&mut app, target.clone());

    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    if args.on("no-previous") {
        let policy = ScheduleCleanupPolicy::RemoveSystemsOnly;
        app.remove_systems_in_set(PreUpdate, update_mesh_previous_global_transforms, policy)
            .unwrap();
    }
    if args.on("lean-upload") {
        trim_uploads(app.sub_app_mut(RenderApp));
    }
    if args.on("serial-main") {
        run_serially(app.world_mut());
    }
    if args.on("serial-render") {
        run_serially(app.sub_app_mut(RenderApp).world_mut());
    }
    app.cleanup();

    let world = app.world_mut();
    world.spawn((
        DirectionalLight { illuminance: 3000.0, ..default() },
        Transform::from_xyz(0.3, 1.0, 0.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let lens = PerspectiveProjection {
        fov: FOV_DEGREES.to_radians(),
        near: 0.5,
        far: 20_000.0,
        ..default()
    };
    let mut camera = world.spawn((
        Camera3d::default(),
        RenderTarget::from(target),
        Projection::Perspective(lens),
        camera_pose(args),
        (Msaa::Off, Tonemapping::None, DebandDither::Disabled),
    ));
    if args.on("no-indirect") {
        camera.insert(NoIndirectDrawing);
    }
    if args.on("no-clusters") {
        camera.insert(ClusterConfig::None);
        world.resource_mut::<GlobalClusterSettings>().gpu_clustering = None;
    }
    app
}

fn peak_rss_mb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM:"))?;
    Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? / 1024)
}

fn main() {
    let launch = Instant::now();
    let args = Args::parse().unwrap_or_else(|error| {
        eprintln!("{error} (see README.md)");
        std::process::exit(2);
    });
    let ms_since = |start: Instant| start.elapsed().as_secs_f64() * 1e3;

    let mut app = build_app(&args);
    let (mesh, material) = load_model(&mut app, &args);
    spawn_swarm(&mut app, &args, mesh, material);

    // Repeat frame 0 until no pipeline is pending and drones are in the picture.
    let (first_frame_ms, picture) = (0..100)
        .find_map(|_| {
            step(&mut app, 0);
            finish(&app);
            let (ms, pixels) = (ms_since(launch), read_target(&app));
            (PIPELINES_WAITING.load(SeqCst) == 0 && covered(&pixels) > 0).then_some((ms, pixels))
        })
        .expect("no drone was drawn");
    let covered_first = covered(&picture);
    if let Some(path) = &args.png {
        let image = Image::new(
            SIZE,
            TextureDimension::D2,
            picture,
            TextureFormat::Rgba8UnormSrgb,
            default(),
        );
        image.try_into_dynamic().unwrap().to_rgb8().save(path).expect("a writable PNG path");
    }

    let mut frame = 0;
    let mut play = |frames: u32| {
        let stages = [&MAIN_NS, &EXTRACT_NS, &RENDER_NS, &COLLECT_NS, &UPLOAD_NS, &GPU_WAIT_NS];
        stages.iter().for_each(|stage| stage.store(0, SeqCst));
        let start = Instant::now();
        for _ in 0..frames {
            frame += 1;
            step(&mut app, frame);
        }
        finish(&app);
        let frames = frames as f64;
        (ms_since(start) / frames, stages.map(|stage| stage.load(SeqCst) as f64 / 1e6 / frames))
    };
    play(args.warmup);
    let mut runs: Vec<_> = (0..args.runs).map(|_| play(args.frames)).collect();
    let runs_ms: Vec<f64> = runs.iter().map(|run| run.0).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (frame_ms, [main_ms, extract_ms, render_ms, collect_ms, upload_ms, gpu_wait_ms]) =
        runs[runs.len() / 2];

    let covered_last = covered(&read_target(&app));
    let Args { mode, scene, count, frames, lod_pixels, flip, .. } = &args;
    println!(
        "{{\"peer\":\"bevy\",\"version\":\"0.19.1\",\"mode\":{mode:?},\"scene\":{scene:?},\
         \"count\":{count},\"adapter\":{:?},\"frame_ms\":{frame_ms:.3},\"peak_rss_mb\":{},\
         \"first_frame_ms\":{first_frame_ms:.0},\"frames\":{frames},\"runs_ms\":{runs_ms:.3?},\
         \"main_ms\":{main_ms:.3},\"extract_ms\":{extract_ms:.3},\"render_ms\":{render_ms:.3},\
         \"collect_ms\":{collect_ms:.3},\"upload_ms\":{upload_ms:.3},\
         \"gpu_wait_ms\":{gpu_wait_ms:.3},\"covered_px\":[{covered_first},{covered_last}],\
         \"threads\":{},\"lod_pixels\":{lod_pixels},\"flip\":{flip:?}}}",
        app.world().resource::<RenderAdapterInfo>().name,
        peak_rss_mb().map_or("null".into(), |mb| mb.to_string()),
        bevy::tasks::ComputeTaskPool::get().thread_num(),
    );
    // Tearing down a million entities takes a while and is not measured.
    std::process::exit(0);
}
