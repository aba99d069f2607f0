//! Names the options for the settings that a message points to.

use std::fmt::Display;

use crate::export::ExportError;
use crate::formats::FormatError;
use crate::job::Setting;
use crate::safety::Report;
use crate::scene::SceneError;

pub(super) fn hinted(text: impl Display, settings: &[Setting]) -> String {
    let option = |setting| format!("--{}", serde_json::json!(setting).as_str().unwrap_or_default());
    let options: Vec<_> = settings.iter().map(option).collect();
    if options.is_empty() { text.to_string() } else { format!("{text} ({})", options.join(", ")) }
}

pub(super) fn hinted_error(error: &anyhow::Error) -> String {
    let settings = match (error.downcast_ref::<SceneError>(), error.downcast_ref()) {
        (Some(error), _) | (_, Some(ExportError::Scene(error))) => error.settings(),
        _ => error.downcast_ref().map_or(&[][..], FormatError::settings),
    };
    hinted(error, settings)
}

pub(super) fn hinted_report(report: Report) -> Report {
    report.with_hints(|remedy, settings| hinted(remedy, settings))
}
