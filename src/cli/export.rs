//! `geoswarm export`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{ArgMatches, Args};

use super::render::DEFAULT_SIZE_PX;
use super::scene_args::{SceneArgs, group, warn_of_unused};
use super::terminal::{self, warn, warned, with_progress};
use crate::files::is_same_file;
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
    /// Replace a scene file that holds another scene
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

pub(super) fn run(ExportArgs { output, force, scene: args }: ExportArgs, matches: &ArgMatches) -> Result<()> {
    let warnings = if Role::is_scene_file(&output) {
        write_scene(&args, matches, &output, force)?
    } else {
        let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
        let name = output.display();
        ensure!(extension == "skyc" || extension == "zip", "{name}: the name must end in .skyc, .zip or .toml");
        let document = args.document(matches)?;
        args.protect_inputs(&document, &output)?;
        let content = args.load(document, matches)?;
        if content.show().is_none() {
            warn("there is no show or formation, so only a take-off and landing are written");
        }
        terminal::cancel_on_interrupt();
        with_progress(|progress| content.export(&output, progress))?
    };
    warnings.iter().for_each(warn);
    terminal::print(|out| writeln!(out, "wrote {}", output.display()))
}

/// Returns warnings.
fn write_scene(args: &SceneArgs, matches: &ArgMatches, output: &Path, force: bool) -> Result<Vec<String>> {
    let document = args.document(matches)?;
    let source = args.scene_file(&document)?.map(|(path, _)| path);
    let is_own_file = source.as_ref().is_some_and(|source| is_same_file(source, output));
    if !is_own_file {
        args.protect_inputs(&document, output)?;
    }
    let loses_scene = !is_own_file && document.would_replace_another(output)?;
    ensure!(force || !loses_scene, "{}: it holds another scene; choose another name, or add --force", output.display());
    warn_of_unused(matches, &[group::DRAWING], "in a scene file");
    let stage = warned(with_progress(|progress| Stage::load(&document, progress))?);
    let mut document = stage.content().document().clone();
    document.camera = args.look.orbit(&stage, View::Opening, DEFAULT_SIZE_PX)?.or(document.camera);
    terminal::cancel_on_interrupt();
    Ok(document.write_like(output, source.as_deref().or((!loses_scene).then_some(output)))?)
}
