//! `geoswarm` without a command.

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgMatches, Args};

use super::scene_args::SceneArgs;

#[derive(Args)]
#[cfg_attr(not(feature = "viewer"), allow(dead_code))]
#[command(group = clap::ArgGroup::new("live").multiple(true))]
pub(super) struct WindowArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// Show the MAVLink vehicles that send to this UDP port or range; loopback unless ADDRESS is given
    #[arg(long, value_name = "[ADDRESS:]PORT", group = "live", help_heading = "Live")]
    listen: Vec<String>,
    /// Show the vehicles of JSON lines on standard input
    #[arg(long, group = "live", help_heading = "Live")]
    stdin: bool,
    /// Write what comes in to a new CSV log
    #[arg(long, value_name = "FILE", requires = "live", help_heading = "Live")]
    record: Option<PathBuf>,
}

#[cfg(not(feature = "viewer"))]
pub(super) fn run(_: WindowArgs, _: &ArgMatches) -> Result<()> {
    anyhow::bail!("this geoswarm was built without the `viewer` feature; `geoswarm render -o swarm.png` works")
}

#[cfg(feature = "viewer")]
pub(super) fn run(WindowArgs { scene: args, listen, stdin, record }: WindowArgs, matches: &ArgMatches) -> Result<()> {
    use super::scene_args::{group, warn_of_unused};
    use super::signals;
    use super::terminal::with_progress;
    use crate::live::LiveOptions;
    use crate::scene::{Scene, View};
    use crate::viewer::{self, ViewerOptions};

    let listen = listen.iter().map(|text| text.parse().map_err(|error| anyhow::anyhow!("--listen: {error}")));
    let listen = listen.collect::<Result<Vec<_>>>()?;
    let document = args.document(matches)?;
    // Declared first, so that it outlives the scene that writes it.
    let _recording;
    let mut scene = if stdin || !listen.is_empty() {
        anyhow::ensure!(
            document.files.is_empty() && document.steps.is_empty(),
            "a live fleet cannot be shown with a show"
        );
        warn_of_unused(matches, &[group::FLEET], "on a live fleet");
        let lines = stdin.then(|| Box::new(std::io::stdin()) as _);
        let options = LiveOptions { listen, lines, record: record.clone(), wake: None };
        let scene = with_progress(|progress| Scene::live(document, options, progress))?;
        _recording = record.map(Recording);
        scene
    } else {
        with_progress(|progress| Scene::load(document, progress))?
    };
    args.review(scene.content());
    if let Some(orbit) = args.look.orbit(scene.player.stage(), View::Opening, super::render::DEFAULT_SIZE_PX)? {
        scene.amend(|document| document.camera = Some(orbit));
    }
    if let Some((path, saved)) = args.scene_file(scene.document())? {
        scene.set_file(path, saved);
    }
    let drawing = &args.drawing;
    let options = ViewerOptions { culling: drawing.cull, detail: drawing.lod, quality: drawing.quality };
    viewer::run_stoppable(scene, options, signals::on_signal).map_err(|error| match error {
        viewer::ViewerError::NoDisplay => anyhow::anyhow!("{error}: `geoswarm render -o swarm.png` needs none"),
        error => error.into(),
    })?;
    signals::status().map_or(Ok(()), |_| Err(crate::job::Cancelled.into()))
}

/// A recording that this run has made. One that stays empty is removed, as it would only block the next run.
#[cfg(feature = "viewer")]
struct Recording(PathBuf);

#[cfg(feature = "viewer")]
impl Drop for Recording {
    fn drop(&mut self) {
        if self.0.metadata().is_ok_and(|file| file.len() == 0) {
            _ = std::fs::remove_file(&self.0);
        }
    }
}
