//! `geoswarm bench`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::terminal::{self, warned, with_progress};
use super::values;
use crate::bench::{self, Comparison, Contest, Grid, GridScene, Playback, Timing, Workload};
use crate::export::write_png;
use crate::files::{Inputs, OutputKind, write_whole};
use crate::gpu::Gpu;
use crate::job::Progress;
use crate::model::{Airframe, Fit, Model, Size};
use crate::render::{Culling, Detail, FrameStats, Quality, Renderer, upload_bandwidth};
use crate::scene::{Document, ModelChoice, Scene};

const EXAMPLES: &str = "\
Examples:
  geoswarm bench --scene overview --count 100000 --model CesiumDrone.glb
  geoswarm bench --scene default --count 1000000 --json
  geoswarm bench --compare culling
  geoswarm bench show.skyc --window";

const CONTESTS: &[(&str, Contest)] =
    &[("draws", Contest::Draws), ("uploads", Contest::Uploads), ("culling", Contest::Culling)];

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum SceneName {
    /// A grid in which all move and all are in view
    Overview,
    /// The same grid from within
    Inside,
    /// From within, with one drone in 97 moving
    Sparse,
    /// From the middle of a cube of drones
    Cloud,
    /// What the window opens with, sky and globe included, from a moving camera
    Default,
    /// No drones: the floor for a frame, and the upload bandwidth
    Empty,
}

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct BenchArgs {
    /// A scene, show or log to play as the window does, from a moving camera
    #[arg(conflicts_with_all = ["scene", "compare", "count", "model"])]
    file: Option<PathBuf>,
    /// What to draw, at 1920x1080 [default: overview, or what suits --compare]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    scene: Option<SceneName>,
    /// Time several ways to draw one picture: a draw or a write for each drone against batches, or each culling
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = values::one_of(CONTESTS))]
    compare: Option<Contest>,
    /// Number of drones [default: 10000; 500 with --compare draws]
    #[arg(long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    count: Option<usize>,
    /// In the default scene, fly to this text, sped up to five seconds as the window previews it
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["file", "png"])]
    text: Option<String>,
    /// Time the whole window with its panel, from a still camera and without a display
    #[cfg(feature = "viewer")]
    #[arg(long, conflicts_with = "compare")]
    window: bool,
    /// glTF or GLB in place of the built-in drone
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// auto, a width in metres, or a scale [default: 0.2x in the grid scenes]
    #[arg(long, value_name = "SIZE", requires = "model")]
    model_size: Option<Size>,
    /// Where culling runs [default: gpu]
    #[arg(long, ignore_case = true, value_parser = values::one_of(values::CULLINGS))]
    cull: Option<Culling>,
    /// Levels of detail; off draws the full mesh of every drone [default: auto]
    #[arg(long, ignore_case = true, value_parser = values::one_of(values::DETAILS))]
    lod: Option<Detail>,
    /// Anti-aliasing and bloom [default: fast; in the default scene, as in the window]
    #[arg(long, ignore_case = true, value_parser = values::one_of(values::QUALITIES))]
    quality: Option<Quality>,
    /// Frames in each of three runs, or rounds of a comparison; 0 only draws frame 0 [default: about a second's worth]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=1_000_000))]
    frames: Option<u32>,
    /// Frames or rounds before timing starts [default: about half a second's worth]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=1_000_000))]
    warmup: Option<u32>,
    /// Save the picture of frame 0
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Print every figure and sample as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Results {
    adapter: String,
    scene: SceneName,
    count: usize,
    cull: Culling,
    lod: Detail,
    /// From the start of the command until the GPU has finished frame 0.
    first_frame_ms: f64,
    #[serde(flatten)]
    timing: Option<Timing>,
    #[serde(flatten)]
    comparison: Option<Comparison>,
    pick_ms: Option<f64>,
    count_change_ms: Option<f64>,
    upload_bytes_per_s: Option<f64>,
}

enum Bench {
    Grid(Box<Grid>),
    Playback(Box<Playback>),
}

impl Bench {
    fn workload(&mut self) -> &mut dyn Workload {
        match self {
            Self::Grid(grid) => &mut **grid,
            Self::Playback(playback) => &mut **playback,
        }
    }
}

pub(super) fn run(args: BenchArgs) -> Result<()> {
    let start = Instant::now();
    let (usual_scene, usual_count) = match args.compare {
        None if args.plays_scene() => (SceneName::Default, 10_000),
        None => (SceneName::Overview, 10_000),
        Some(Contest::Draws) => (SceneName::Overview, 500),
        Some(Contest::Uploads) => (SceneName::Sparse, 10_000),
        Some(Contest::Culling) => (SceneName::Inside, 10_000),
    };
    let scene = args.scene.unwrap_or(usual_scene);
    let count = if scene == SceneName::Empty { 0 } else { args.count.unwrap_or(usual_count) };
    ensure!(args.compare.is_none() || scene != SceneName::Default, "--compare needs overview, inside, sparse or cloud");
    ensure!(!args.plays_scene() || scene == SceneName::Default, "--text and --window need the default scene");

    let unwritable = |path: &Path, error: &dyn std::error::Error| anyhow!("{}: {error}", path.display());
    if let Some(path) = &args.png {
        OutputKind::Png.check_name(path).map_err(|error| unwritable(path, &error))?;
    }

    let (bench, gpu) = rayon::join(|| args.bench(scene, count), Gpu::headless);
    let ((mut bench, inputs), gpu) = (bench?, gpu?);
    let mut renderer = Renderer::new(&gpu);
    let settings = &mut renderer.settings;
    settings.culling = args.cull.unwrap_or(settings.culling);
    settings.detail = args.lod.unwrap_or(settings.detail);
    settings.quality =
        args.quality.unwrap_or(if scene == SceneName::Default { settings.quality } else { Quality::Fast });
    let (cull, lod) = (settings.culling, settings.detail);

    renderer.render(&bench.workload().shot(0)?)?;
    let count = renderer.finish()?.total;
    let first_frame_ms = start.elapsed().as_secs_f64() * 1e3;
    if let Some(path) = &args.png {
        inputs.check_output(path).map_err(|error| unwritable(path, &error))?;
        terminal::cancel_on_interrupt();
        let picture = renderer.read_picture()?.wait()?;
        let written = write_whole(path, |file| write_png(&picture, file));
        written.map_err(|error| unwritable(path, &error))?;
    }

    if let Bench::Playback(playback) = &mut bench {
        playback.get_ready(args.text.as_deref())?;
    }
    let mut report = Results {
        adapter: gpu.name(),
        scene,
        count,
        cull,
        lod,
        first_frame_ms,
        timing: None,
        comparison: None,
        pick_ms: None,
        count_change_ms: None,
        upload_bytes_per_s: None,
    };
    // A previewed flight lasts 300 frames, and cannot be wound back.
    let (warmup, frames) = match args.text {
        Some(_) => (args.warmup.or(Some(3)), args.frames.or(Some(99))),
        None => (args.warmup, args.frames),
    };
    match (bench, args.compare) {
        (mut bench, Some(contest)) => {
            let compare =
                |progress: &_| bench::compare(&mut renderer, bench.workload(), contest, warmup, frames, progress);
            report.comparison = Some(with_progress(compare)?);
        }
        _ if frames == Some(0) => {}
        #[cfg(feature = "viewer")]
        (Bench::Playback(playback), _) if args.window => {
            let (culling, detail, quality) = (args.cull, args.lod, args.quality);
            drop(renderer);
            let options = crate::viewer::ViewerOptions { culling, detail, quality };
            let mut window = crate::viewer::Offscreen::new(&gpu, playback.into_scene(), options);
            report.timing = Some(with_progress(|progress| bench::time_runs(&mut window, warmup, frames, progress))?);
        }
        (mut bench, _) => {
            let time = |progress: &_| bench::time_frames(&mut renderer, bench.workload(), warmup, frames, progress);
            report.timing = Some(with_progress(time)?);
            report.pick_ms = (lod == Detail::Auto).then(|| bench::time_picking(&renderer)).transpose()?;
            if let (Bench::Playback(playback), None, None) = (&mut bench, &args.file, &args.text) {
                report.count_change_ms = Some(playback.time_count_change(&mut renderer)?);
            }
        }
    }
    report.upload_bytes_per_s = (scene == SceneName::Empty).then(|| upload_bandwidth(&gpu)).transpose()?;
    if args.json { terminal::print_json(&report) } else { terminal::print(|out| report.write(out)) }
}

impl BenchArgs {
    fn plays_scene(&self) -> bool {
        #[cfg(feature = "viewer")]
        if self.window {
            return true;
        }
        self.file.is_some() || self.text.is_some()
    }

    fn bench(&self, scene: SceneName, count: usize) -> Result<(Bench, Inputs)> {
        let grid = match scene {
            SceneName::Overview | SceneName::Empty => GridScene::Overview,
            SceneName::Inside => GridScene::Inside,
            SceneName::Sparse => GridScene::Sparse,
            SceneName::Cloud => GridScene::Cloud,
            SceneName::Default => {
                let size = self.model_size.unwrap_or_default();
                let model = ModelChoice { file: self.model.clone(), size, ..Default::default() };
                let mut document = Document { model, ..Document::default() };
                match &self.file {
                    Some(file) => terminal::warn_of_all(&document.open(std::slice::from_ref(file))?),
                    None => document.fleet.count = count,
                }
                let scene = Scene::load(document, &Progress::default())?;
                let inputs = scene.player.stage().inputs();
                return Ok((Bench::Playback(Box::new(Playback::new(scene))), inputs));
            }
        };
        let (model, size) = match &self.model {
            Some(path) => (warned(Model::load(path)?), self.model_size.unwrap_or(Size::Scale(0.2))),
            None => (Model::builtin(), Size::Auto),
        };
        let inputs = self.model.iter().chain(model.side_files()).collect();
        let airframe = Airframe::new(Arc::new(model), Fit { size, ..Fit::default() });
        Ok((Bench::Grid(Box::new(Grid::new(grid, count, Arc::new(airframe))?)), inputs))
    }
}

impl Results {
    fn write(&self, out: &mut impl Write) -> std::io::Result<()> {
        let scene = self.scene.to_possible_value().unwrap_or_default();
        writeln!(out, "{}, {} drones, on {}", scene.get_name(), self.count, self.adapter)?;
        if let Some(timing @ Timing { frame_ms, frames, runs_ms, cpu_ms, update_ms, .. }) = &self.timing {
            writeln!(out, "frame         {frame_ms:.3} ms (runs of {frames} frames: {runs_ms:.3?})")?;
            writeln!(out, "p99           {:.3} ms", timing.p99_ms)?;
            writeln!(out, "CPU           {cpu_ms:.3} ms, of which {update_ms:.3} ms before drawing")?;
            writeln!(out, "GPU           {}", timing.gpu_ms.map_or("unavailable".into(), |ms| format!("{ms:.3} ms")))?;
            writeln!(out, "upload        {} bytes in {} calls", timing.upload_bytes, timing.upload_calls)?;
            writeln!(out, "visible       {}, in {} draw calls", timing.visible, timing.draw_calls)?;
            writeln!(out, "first frame   {:.1} ms", self.first_frame_ms)?;
            if let Some(ms) = timing.seek_ms {
                writeln!(out, "seek          {ms:.1} ms")?;
            }
            if let Some(ms) = self.pick_ms {
                writeln!(out, "pick          {ms:.1} ms")?;
            }
            if let Some(ms) = self.count_change_ms {
                writeln!(out, "new count     {ms:.1} ms")?;
            }
        }
        if let Some(bytes_per_s) = self.upload_bytes_per_s {
            writeln!(out, "bandwidth     {:.1} GB/s", bytes_per_s / 1e9)?;
        }
        if let Some(comparison) = &self.comparison {
            writeln!(out, "The pictures are identical. Milliseconds a frame:")?;
            writeln!(out, "{:24}       p10    median       p90  speed-up   visible   draws    upload B   calls", "")?;
            for bench::Contender { name, p10_ms, median_ms, p90_ms, speedup, stats, .. } in &comparison.contenders {
                let speedup = speedup.map_or("-".into(), |ratio| format!("{ratio:.2}x"));
                write!(out, "{name:24}{p10_ms:10.3}{median_ms:10.3}{p90_ms:10.3}{speedup:>10}")?;
                let FrameStats { visible, draw_calls, upload, .. } = stats;
                writeln!(out, "{visible:10}{draw_calls:8}{:12}{:8}", upload.bytes, upload.calls)?;
            }
        }
        Ok(())
    }
}
