//! `geoswarm render`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgMatches, Args};
use glam::UVec2;
use serde::Serialize;

use super::scene_args::{SceneArgs, group, warn_of_unused};
use super::terminal::{self, warned, with_progress};
use super::values;
use crate::export::{Span, VIDEO_EXTENSIONS, is_numbered, save_picture, save_video};
use crate::files::OutputKind;
use crate::gpu::Gpu;
use crate::render::{FrameStats, Quality, Renderer};
use crate::safety::one_line;
use crate::scene::{Stage, View};

pub(super) const DEFAULT_SIZE_PX: UVec2 = UVec2::new(1920, 1080);
const PICK_REACH_PX: u32 = 4;

const EXAMPLES: &str = "\
Examples:
  geoswarm render --count 1000 --text HELLO -o hello.png
  geoswarm render show.skyc --time 90 --view audience --light night -o night.png
  geoswarm render show.skyc --from 30 --to 60 --fps 60 -o show.mp4
  geoswarm render show.skyc -o frames/%04d.png";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct RenderArgs {
    /// A .png; a video as .mp4, .mov, .mkv or .webm; or numbered pictures such as frame-%04d.png
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Width and height in pixels [default: 1920x1080]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<UVec2>,
    /// The picture's moment [default: when the last formation stands; a file's middle cue]
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_negative_numbers = true)]
    time: Option<f64>,
    /// Say which drone shows at this pixel, counted from the top left
    #[arg(long, value_name = "X,Y", value_parser = values::pixel, allow_hyphen_values = true)]
    pick: Option<UVec2>,
    /// When the video starts [default: 0]
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_negative_numbers = true)]
    from: Option<f64>,
    /// When the video ends [default: with the show, or after 10 s]
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_negative_numbers = true)]
    to: Option<f64>,
    /// Frames a second [default: 30]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    fps: Option<f64>,
    /// Print what was drawn, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

/// What `--json` prints; for a video, of its last frame.
#[derive(Serialize)]
struct Rendered {
    #[serde(flatten)]
    stats: FrameStats,
    picked: Option<u32>,
    time: f64,
    frames: u64,
    adapter: String,
    warnings: Vec<String>,
}

pub(super) fn run(args: RenderArgs, matches: &ArgMatches) -> Result<()> {
    let (output, size_px) = (&args.output, args.size.unwrap_or(DEFAULT_SIZE_PX));
    let is_video = args.is_video()?;
    ensure!(args.pick.is_none_or(|pixel| pixel.cmplt(size_px).all()), "--pick is outside the picture");
    let document = args.scene.document(matches)?;
    // The names of numbered pictures are known, and checked, once the show's length is.
    if !is_video || OutputKind::named(output) != Some(OutputKind::Png) {
        args.scene.protect_inputs(&document, output)?;
    }
    if !document.files.is_empty() {
        warn_of_unused(matches, &[group::LIMITS], "on a picture of a file");
    }

    let (stage, renderer) = std::thread::scope(|scope| {
        let renderer = scope.spawn(|| Gpu::headless().map(|gpu| Renderer::new(&gpu)));
        let stage = with_progress(|progress| Stage::load(&document, progress));
        (stage, renderer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (mut stage, mut renderer) = (warned(stage?), renderer?);
    args.scene.review(stage.content());
    let (settings, drawing) = (&mut renderer.settings, &args.scene.drawing);
    settings.culling = drawing.cull.unwrap_or(settings.culling);
    settings.detail = drawing.lod.unwrap_or(settings.detail);
    settings.quality = drawing.quality.unwrap_or(Quality::Full);

    let span = is_video.then(|| args.span(&stage));
    let frames = span.map_or(Ok(1), |span| span.frames())?;
    stage.seek(span.map_or_else(|| super::sample::time_s(args.time, stage.content()), |span| span.from_s))?;
    let usual = if is_video || document.camera.is_some() { View::Opening } else { View::All };
    let orbit = args.scene.look.orbit(&stage, usual, size_px)?.unwrap_or_else(|| stage.orbit(usual, size_px));
    let view = (orbit.camera(stage.swarm().site()), size_px);

    terminal::cancel_on_interrupt();
    let warnings = with_progress(|progress| match span {
        Some(span) => save_video(&mut renderer, &mut stage, view, span, output, progress),
        None => save_picture(&mut renderer, &mut stage, view, output, progress),
    })?;
    terminal::warn_of_all(&warnings);

    let stats = renderer.finish()?;
    let picked = args.pick.map(|pixel| anyhow::Ok(renderer.pick(pixel, PICK_REACH_PX)?.wait()?)).transpose()?.flatten();
    let (picked, time) = (picked.map(|id| id.0), stage.time_s());
    if args.json {
        let (adapter, warnings) = (renderer.gpu().name(), warnings.into_iter().map(|warning| warning.text).collect());
        return terminal::print_json(&Rendered { stats, picked, time, frames, adapter, warnings });
    }
    let what = if is_video { format!("{frames} frames") } else { format!("at {time:.1} s") };
    let mut lines = format!("wrote {} ({what}, {} of {} drones in view)", output.display(), stats.visible, stats.total);
    if args.pick.is_some() {
        let name = |id| format!("id {id} ({})", one_line(&stage.content().name_of(id as usize)));
        lines += &format!("\npicked {}", picked.map_or("nothing".into(), name));
    }
    terminal::print(|out| writeln!(out, "{lines}"))
}

impl RenderArgs {
    fn is_video(&self) -> Result<bool> {
        let extension = self.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (name, videos) = (self.output.display(), VIDEO_EXTENSIONS.join(", ."));
        let is_png = extension == "png";
        ensure!(is_png || VIDEO_EXTENSIONS.contains(&&*extension), "{name}: the name must end in .png, .{videos}");
        let is_video = !is_png || is_numbered(&self.output) || self.from.or(self.to).or(self.fps).is_some();
        ensure!(!is_video || self.time.is_none(), "--time is for one picture; a video takes --from and --to");
        ensure!(!is_video || self.pick.is_none(), "--pick is for one picture, not for a video");
        Ok(is_video)
    }

    fn span(&self, stage: &Stage) -> Span {
        let Span { from_s, to_s, fps } = Span::of(stage, self.from.unwrap_or(0.0));
        Span { from_s: self.from.unwrap_or(from_s), to_s: self.to.unwrap_or(to_s), fps: self.fps.unwrap_or(fps) }
    }
}
