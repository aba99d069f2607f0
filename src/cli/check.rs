//! `geoswarm check`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{ArgMatches, Args};

use super::hints::{hinted, hinted_report};
use super::scene_args::SceneArgs;
use super::terminal::{self, warn, with_progress};
use crate::export::save_report;
use crate::files::OutputKind;
use crate::safety::{Report, Verdict};
use crate::scene::{Content, Document};

const EXAMPLES: &str = "\
Examples:
  geoswarm check show.skyc --min-distance 2.5 --report report.html
  geoswarm check show.skyc --origin 47.3769,8.5417 --bearing 35 --fence fence.geojson --keep-out crowd.kml

Exit status: 0 passed, 1 a limit is broken, 2 bad input or usage, 3 it cannot tell.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct CheckArgs {
    /// Print JSON in place of the summary
    #[arg(long)]
    json: bool,
    /// Also write one HTML page, with a map, charts and the file's SHA-256
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArgs,
}

pub(super) fn run(args: CheckArgs, matches: &ArgMatches) -> Result<ExitCode> {
    let document = args.scene.document(matches)?;
    args.report.iter().try_for_each(|page| protect_from_page(&args.scene, &document, page))?;
    let content = args.scene.load(document, matches)?;
    if content.duration_s().is_none() {
        warn("there is no show or formation, so only a take-off and landing are checked");
    }
    let check = if args.report.is_some() { Content::check_for_report } else { Content::check };
    let report = hinted_report(with_progress(|progress| check(&content, progress))?);
    if let Some(page) = &args.report {
        terminal::cancel_on_interrupt();
        write_page(&report, args.scene.files.first(), page)?;
    }
    match args.json {
        true => terminal::print_json(&report)?,
        false => terminal::print(|out| writeln!(out, "{}", report.to_string().trim_end()))?,
    }
    Ok(conclude(&content, &report))
}

pub(super) fn protect_from_page(args: &SceneArgs, document: &Document, page: &Path) -> Result<()> {
    OutputKind::Report.check_name(page).map_err(|error| anyhow!("{}: {error}", page.display()))?;
    args.protect_inputs(document, page)
}

pub(super) fn write_page(report: &Report, subject: Option<&PathBuf>, page: &Path) -> Result<()> {
    let subject = subject.and_then(|file| file.file_name()).unwrap_or("Storyboard".as_ref());
    save_report(report, &subject.to_string_lossy(), page).map_err(|error| anyhow!("{}: {error}", page.display()))
}

/// Gives hints for what is broken, and the exit status of the verdict.
pub(super) fn conclude(content: &Content, report: &Report) -> ExitCode {
    for hint in report.violation_counts.keys().filter_map(|&kind| content.hint(kind)) {
        terminal::say(format_args!("hint: {}", hinted(&hint, hint.settings)));
    }
    match report.verdict {
        Verdict::Passed => ExitCode::SUCCESS,
        Verdict::Failed => 1.into(),
        Verdict::Unknown => 3.into(),
    }
}
