//! `geoswarm export`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgMatches, Args};

use super::render::DEFAULT_SIZE_PX;
use super::scene_args::{SceneArgs, group, warn_of_unused};
use super::terminal::{self, warn, warned, with_progress};
use crate::scene::{Role, Stage, View};

const EXAMPLES: &str = "\
Examples:
  geoswarm export --count 500 --image logo.svg --text-plane flat --origin 47.26,11.34 -o show.skyc
  geoswarm export show.skyc -o show.zip
  geoswarm export --count 500 --text HELLO --light night -o scene.toml";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct ExportArgs {
    /// A .skyc, a .zip of CSV files, or a .toml scene file
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    scene: SceneArgs,
}

pub(super) fn run(ExportArgs { output, scene: args }: ExportArgs, matches: &ArgMatches) -> Result<()> {
    let warnings = if Role::is_scene_file(&output) {
        let document = args.document(matches)?;
        if args.scene_file(&document)?.is_none() {
            args.protect_inputs(&document, &output)?;
        }
        warn_of_unused(matches, &[group::DRAWING], "in a scene file");
        let stage = warned(with_progress(|progress| Stage::load(&document, progress))?);
        let mut document = stage.content().document().clone();
        document.camera = args.look.orbit(&stage, View::Opening, DEFAULT_SIZE_PX)?.or(document.camera);
        document.write(&output)?
    } else {
        let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
        let name = output.display();
        ensure!(extension == "skyc" || extension == "zip", "{name}: the name must end in .skyc, .zip or .toml");
        let content = args.content(matches)?;
        args.protect_inputs(content.document(), &output)?;
        if content.show().is_none() {
            warn("there is no show or formation, so only a take-off and landing are written");
        }
        terminal::cancel_on_interrupt();
        with_progress(|progress| content.export(&output, progress))?
    };
    warnings.iter().for_each(warn);
    terminal::print(|out| writeln!(out, "wrote {}", output.display()))
}
