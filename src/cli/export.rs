//! `geoswarm export`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{ArgMatches, Args};

use super::check;
use super::hints::hinted_report;
use super::render::DEFAULT_SIZE_PX;
use super::scene_args::{SceneArgs, group, warn_of_unused};
use super::terminal::{self, warn, warned, with_progress};
use crate::files::is_same_file;
use crate::job::Warning;
use crate::scene::{Role, Stage, View};

const EXAMPLES: &str = "\
Examples:
  geoswarm export --count 500 --image logo.svg --text-plane flat --origin 47.26,11.34 -o show.skyc
  geoswarm export show.skyc -o show.zip
  geoswarm export --count 500 --text HELLO --light night -o scene.toml

A show that does not pass the check is not written, and the exit status is that of `check`.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct ExportArgs {
    /// A .skyc, a .zip of CSV files, or a .toml scene file
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write a flight file although the show does not pass the check, or replace another scene's file
    #[arg(long)]
    force: bool,
    /// Also write the safety report of the flight file, as one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArgs,
}

pub(super) fn run(args: ExportArgs, matches: &ArgMatches) -> Result<ExitCode> {
    let ExportArgs { output, force, report, scene } = &args;
    if !Role::is_scene_file(output) {
        return write_flight_file(&args, matches);
    }
    ensure!(report.is_none(), "--report needs a flight file; for a scene file, use `geoswarm check`");
    announce(output, &write_scene(scene, matches, output, *force)?)?;
    Ok(ExitCode::SUCCESS)
}

fn announce(output: &Path, warnings: &[Warning]) -> Result<()> {
    terminal::warn_of_all(warnings);
    terminal::print(|out| writeln!(out, "wrote {}", output.display()))
}

fn write_flight_file(args: &ExportArgs, matches: &ArgMatches) -> Result<ExitCode> {
    let ExportArgs { output, force, report, scene: args } = args;
    let (extension, name) = (output.extension().unwrap_or_default().to_ascii_lowercase(), output.display());
    ensure!(extension == "skyc" || extension == "zip", "{name}: the name must end in .skyc, .zip or .toml");
    let document = args.document(matches)?;
    args.protect_inputs(&document, output)?;
    report.iter().try_for_each(|page| check::protect_from_page(args, &document, page))?;
    let content = args.load(document, matches)?;
    if content.duration_s().is_none() {
        warn("there is no show or formation, so only a take-off and landing are written");
    }
    terminal::cancel_on_interrupt();
    let export = with_progress(|progress| content.prepare_export(output, progress))?;
    if !export.report().passed && !force {
        hinted_report(export.report().clone()).objections().for_each(terminal::say);
        let status = check::conclude(&content, export.report());
        terminal::say(format_args!(
            "error: {name} is not written, as the show does not pass; --force writes it anyway"
        ));
        return Ok(status);
    }
    announce(output, &with_progress(|progress| export.write(progress))?)?;
    if let Some(page) = report {
        check::write_page(&hinted_report(content.report_of(&export)?), Some(output), page)?;
        announce(page, &[])?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_scene(args: &SceneArgs, matches: &ArgMatches, output: &Path, force: bool) -> Result<Vec<Warning>> {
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
