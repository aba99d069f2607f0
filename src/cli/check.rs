//! `geoswarm check`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{ArgMatches, Args};

use super::scene_args::SceneArgs;
use super::terminal::{self, warn, with_progress};
use crate::export::save_report;
use crate::files::OutputKind;

const VIOLATION: u8 = 1;

const EXAMPLES: &str = "\
Examples:
  geoswarm check show.skyc --min-distance 2.5 --report report.html
  geoswarm check show.skyc --origin 47.3769,8.5417 --bearing 35 --fence fence.geojson --keep-out crowd.kml

Exit status: 0 passed, 1 a violation was found, 2 bad input or usage.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct CheckArgs {
    /// Print JSON in place of the summary
    #[arg(long)]
    json: bool,
    /// Also write one HTML page with charts
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArgs,
}

pub(super) fn run(args: CheckArgs, matches: &ArgMatches) -> Result<ExitCode> {
    let document = args.scene.document(matches)?;
    if let Some(page) = &args.report {
        OutputKind::Report.check_name(page).map_err(|error| anyhow!("{}: {error}", page.display()))?;
        args.scene.protect_inputs(&document, page)?;
    }
    let content = args.scene.load(document, matches)?;
    if content.show().is_none() {
        warn("there is no show or formation, so only a take-off and landing are checked");
    }
    let report = with_progress(|progress| content.check(progress))?;
    if let Some(page) = &args.report {
        let subject = args.scene.files.first().and_then(|file| file.file_name()).unwrap_or("Storyboard".as_ref());
        terminal::cancel_on_interrupt();
        save_report(&report, &subject.to_string_lossy(), page)
            .map_err(|error| anyhow!("{}: {error}", page.display()))?;
    }
    match args.json {
        true => terminal::print_json(&report)?,
        false => terminal::print(|out| writeln!(out, "{}", report.to_string().trim_end()))?,
    }
    for hint in report.violation_counts.keys().filter_map(|&kind| content.hint(kind)) {
        terminal::say(format_args!("hint: {hint}"));
    }
    Ok(if report.passed { ExitCode::SUCCESS } else { VIOLATION.into() })
}
