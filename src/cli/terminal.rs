//! Results to stdout; warnings and progress to stderr; Ctrl-C.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::sync::LazyLock;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::hints::hinted;
use crate::job::{Loaded, Progress, Warning};
use crate::safety::one_line;

const BAR_STEPS: u64 = 1000;
const BAR_INTERVAL: Duration = Duration::from_millis(200);

/// One command runs at a time, so one handle serves all its work.
static PROGRESS: LazyLock<Progress> = LazyLock::new(Progress::default);

/// Writes results. A reader that has seen enough, as `head` does, is no failure.
pub(super) fn print(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(anyhow!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

pub(super) fn print_json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    print(|out| writeln!(out, "{text}"))
}

/// One line on stderr.
pub(super) fn say(line: impl Display) {
    _ = writeln!(io::stderr(), "{}", one_line(&line.to_string()));
}

pub(super) fn warn(warning: impl Display) {
    say(format_args!("warning: {warning}"));
}

pub(super) fn warn_of_all(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| warn(hinted(warning, warning.settings)));
}

/// The value, once its warnings have been shown.
pub(super) fn warned<T>(loaded: Loaded<T>) -> T {
    warn_of_all(&loaded.warnings);
    loaded.value
}

/// Runs work, with a bar if it takes long and stderr is a terminal.
pub(super) fn with_progress<T>(work: impl FnOnce(&Progress) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(&PROGRESS);
    }
    std::thread::scope(|scope| {
        // Dropping the sender ends the bar, however the work ends.
        let (_running, ended) = channel::<()>();
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>4}");
            let bar = ProgressBar::new(BAR_STEPS).with_style(style.expect("the template is valid"));
            while ended.recv_timeout(BAR_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if bar.message() != PROGRESS.stage() {
                    bar.reset();
                    bar.set_message(PROGRESS.stage());
                }
                bar.set_position((PROGRESS.fraction() * BAR_STEPS as f32) as u64);
            }
            bar.finish_and_clear();
        });
        work(&PROGRESS)
    })
}

/// From now on Ctrl-C, SIGTERM and SIGHUP cancel the work, which then removes its unfinished files.
pub(super) fn cancel_on_interrupt() {
    super::signals::on_signal(|| PROGRESS.cancel());
}
