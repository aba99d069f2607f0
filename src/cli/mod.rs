//! The command line.

mod bench;
mod check;
mod export;
mod hints;
mod info;
mod limit_args;
mod log_args;
mod look_args;
mod render;
mod sample;
mod scene_args;
mod signals;
mod terminal;
mod values;
mod window;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  geoswarm --count 10000                          open the window on 10,000 drones
  geoswarm show.skyc --origin 47.2602,11.3440     play a show at a place
  geoswarm render --text HELLO -o hello.png       a picture, with no display
  geoswarm render show.skyc -o show.mp4           a video
  geoswarm check show.skyc --fence fence.kml      is it safe?
  geoswarm export --count 500 --text 2027 --text HELLO -o show.skyc
  geoswarm --listen 14550                         watch MAVLink vehicles

Exit status: 0 done, 1 a limit is broken, 2 bad input or usage, 3 the check cannot tell.";

const BAD_INPUT: u8 = 2;

/// Draws a drone swarm at its true place on Earth. Without a command, it opens the window.
#[derive(Parser)]
#[command(name = "geoswarm", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::WindowArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Write a PNG or a video; needs no display
    Render(render::RenderArgs),
    /// Print where every drone is, as CSV or JSON
    Sample(sample::SampleArgs),
    /// Check separation, height, speed and clearance
    Check(check::CheckArgs),
    /// Write a show as .skyc or zipped CSV, or a scene file
    Export(export::ExportArgs),
    /// Say what a model, show, log or scene file holds
    Info(info::InfoArgs),
    /// Time the renderer
    Bench(bench::BenchArgs),
    /// Print a script that completes commands and options in a shell
    #[command(
        after_help = "Example:\n  geoswarm completions bash > ~/.local/share/bash-completion/completions/geoswarm"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    // ureq would log whole tile URLs, keys included.
    let filter = env_logger::Env::new().filter_or("GEOSWARM_LOG", "off");
    _ = env_logger::Builder::from_env(filter).filter_module("ureq", log::LevelFilter::Off).try_init();
    let error = match Cli::command().try_get_matches() {
        Ok(matches) => match run(&matches) {
            Ok(status) => return status,
            Err(error) => hints::hinted_error(&error),
        },
        Err(help) if !help.use_stderr() => {
            _ = help.print();
            return ExitCode::SUCCESS;
        }
        Err(usage) => {
            // What is wrong and any tip, without the usage that clap adds.
            let text = usage.render().to_string();
            let parts =
                text.split("\n\n").take_while(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
            let parts: Vec<_> = parts.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
            parts.join("; ").trim_start_matches("error: ").to_owned()
        }
    };
    terminal::say(format_args!("error: {error}"));
    ExitCode::from(signals::status().unwrap_or(BAD_INPUT))
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let cli = Cli::from_arg_matches(matches)?;
    let matches = matches.subcommand().map_or(matches, |(_, own)| own);
    match cli.command {
        None => window::run(cli.window, matches)?,
        Some(Command::Render(args)) => render::run(args, matches)?,
        Some(Command::Sample(args)) => sample::run(args, matches)?,
        Some(Command::Check(args)) => return check::run(args, matches),
        Some(Command::Export(args)) => return export::run(args, matches),
        Some(Command::Info(args)) => info::run(args)?,
        Some(Command::Bench(args)) => bench::run(args)?,
        Some(Command::Completions { shell }) => {
            // The generator panics when it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "geoswarm", &mut script);
            terminal::print(|out| out.write_all(&script))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
