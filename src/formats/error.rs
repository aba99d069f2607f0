use std::fmt::{self, Write};
use std::io;
use std::path::{Path, PathBuf};

use crate::job::{Cancelled, Setting};
use crate::safety::Report;

/// Why a file could not be read or written, and where. It displays as one line:
/// `show.zip: Drone 7.csv: line 12: y is "abc", not a number`.
#[derive(Debug, thiserror::Error)]
pub struct FormatError(Box<Located>);

#[derive(Debug)]
struct Located {
    file: Option<PathBuf>,
    entry: Option<String>,
    place: Option<String>,
    cause: Cause,
    settings: &'static [Setting],
}

/// What went wrong, without where.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// The bytes could not be read or written.
    #[error(transparent)]
    Io(io::Error),
    /// The content is broken, ambiguous or of another kind.
    #[error("{0}")]
    Invalid(String),
    /// The content is past one of the stated limits.
    #[error("more than the limit of {limit} {what}")]
    TooLarge {
        /// What was counted, in the plural.
        what: &'static str,
        /// The most that is accepted.
        limit: u64,
    },
    /// The show does not pass the check as it would be flown, so no flight file was written.
    #[error("not written, as the show does not pass the check{}", .0.objections().next().map(|worst| format!(": {worst}")).unwrap_or_default())]
    NotPassed(Box<Report>),
    /// The work was stopped.
    #[error("cancelled")]
    Cancelled,
}

impl FormatError {
    /// Content that is broken, ambiguous or of another kind.
    pub fn invalid(why: impl fmt::Display) -> Self {
        Cause::Invalid(why.to_string()).into()
    }

    /// Content that can be read only once the user gives one of these settings.
    pub(crate) fn needs(settings: &'static [Setting], why: impl fmt::Display) -> Self {
        let mut error = Self::invalid(why);
        error.0.settings = settings;
        error
    }

    /// Content with more than `limit` of `what`, such as "drones".
    pub(crate) fn too_large(what: &'static str, limit: u64) -> Self {
        Cause::TooLarge { what, limit }.into()
    }

    /// Refuses a `count` of `what` that is more than `limit`.
    #[inline]
    pub(super) fn check_limit<N: Ord + TryInto<u64>>(count: N, limit: N, what: &'static str) -> Result<(), Self> {
        if count > limit { Err(Self::too_large(what, limit.try_into().unwrap_or(u64::MAX))) } else { Ok(()) }
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Names the archive's entry, unless one is named already.
    pub(super) fn in_entry(mut self, entry: &str) -> Self {
        self.0.entry.get_or_insert_with(|| entry.to_owned());
        self
    }

    /// Names the place, such as "drone 3" or "byte 512", unless one is named already.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Names the line, counted from 1, unless a place is named already.
    pub fn at_line(self, line: u64) -> Self {
        self.at(format_args!("line {line}"))
    }

    /// The settings that would fix it.
    pub fn settings(&self) -> &'static [Setting] {
        self.0.settings
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Located { file, entry, place, cause, .. } = &*self.0;
        let file = file.as_ref().map(|file| file.display().to_string());
        let parts: Vec<_> =
            [file, entry.clone(), place.clone(), Some(cause.to_string())].into_iter().flatten().collect();
        // Names and cells come from the file, and must not break the line or steer a terminal.
        parts.join(": ").chars().try_for_each(|c| f.write_char(if c.is_control() { ' ' } else { c }))
    }
}

impl From<Cause> for FormatError {
    fn from(cause: Cause) -> Self {
        Self(Box::new(Located { file: None, entry: None, place: None, cause, settings: &[] }))
    }
}

impl From<io::Error> for FormatError {
    fn from(error: io::Error) -> Self {
        Cause::Io(error).into()
    }
}

impl From<Cancelled> for FormatError {
    fn from(_: Cancelled) -> Self {
        Cause::Cancelled.into()
    }
}

impl From<serde_json::Error> for FormatError {
    fn from(error: serde_json::Error) -> Self {
        if error.is_io() { io::Error::from(error).into() } else { Self::invalid(error) }
    }
}

impl From<zip::result::ZipError> for FormatError {
    fn from(error: zip::result::ZipError) -> Self {
        match error {
            zip::result::ZipError::Io(error) => error.into(),
            error => Self::invalid(format_args!("not a readable zip archive ({error})")),
        }
    }
}
