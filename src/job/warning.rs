//! What the user should know about work that has succeeded.

use std::fmt;

/// A result, with its warnings.
#[derive(Clone, Debug)]
pub struct Loaded<T> {
    /// The result.
    pub value: T,
    /// What was skipped or assumed on the way.
    pub warnings: Vec<Warning>,
}

impl<T> Loaded<T> {
    /// The value, with its warnings added to `all`.
    pub(crate) fn unpack(self, all: &mut Vec<Warning>) -> T {
        all.extend(self.warnings);
        self.value
    }
}

/// Something that is no failure, but that the user should know. It displays as its text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Warning {
    /// What happened.
    pub kind: WarningKind,
    /// One line, which names no option or control.
    pub text: String,
    /// The settings that would change it.
    pub settings: &'static [Setting],
}

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// An input does not say how to read it, so something was assumed.
    Assumed,
    /// Part of an input is not read, drawn or checked.
    Skipped,
    /// A written file lacks something, or holds it less exactly.
    Lost,
    /// A show does not pass the check, or may not be flyable as it is.
    Unflyable,
    /// The result differs from what was asked for, or from its files.
    Changed,
    /// Work is not saved.
    Unsaved,
}

impl WarningKind {
    pub(crate) fn of(self, text: impl Into<String>) -> Warning {
        Warning { kind: self, text: text.into(), settings: &[] }
    }
}

impl Warning {
    /// Something that had to be assumed, as these settings were not given.
    pub(crate) fn assumed(text: impl Into<String>, settings: &'static [Setting]) -> Self {
        WarningKind::Assumed.of(text).with_settings(settings)
    }

    pub(crate) fn with_settings(self, settings: &'static [Setting]) -> Self {
        Self { settings, ..self }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A setting that an error, warning or doubt points to. Each interface says in its own words where to find it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Setting {
    Origin,
    Bearing,
    Terrain,
    Fence,
    KeepOut,
    Buildings,
    AllowNetwork,
    ShapeSize,
    TextPlane,
    MaxAltitude,
    TimeColumn,
    IdColumn,
    LatColumn,
    LonColumn,
    AltColumn,
    XColumn,
    YColumn,
    ZColumn,
    TimeUnit,
    TimeFormat,
    LengthUnit,
    AngleUnit,
    LogDatum,
    LogAxes,
    MaxGap,
    SharedClock,
}
