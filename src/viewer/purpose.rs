//! What a path can be asked for, and what may speak against the answer.

use std::path::Path;

use super::exports::ExportKind;
use crate::export::VIDEO_EXTENSIONS;
use crate::files::OutputKind;
use crate::scene::{Conflict, Scene};

/// What a path is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Open,
    Save,
    Model,
    Logo,
    /// For a step of the storyboard, or else for the text box.
    Font(Option<usize>),
    Imagery,
    Terrain,
    Buildings,
    Fence,
    KeepOut,
    Export(ExportKind),
}

#[derive(Clone, Copy)]
pub(super) struct Question {
    pub title: &'static str,
    /// What kinds of file will do.
    pub hint: &'static str,
    /// For a file to write, the extensions that it may have, the usual one first.
    pub writes: &'static [&'static str],
}

/// Why a path to write to is not simply taken.
#[derive(PartialEq)]
pub(super) enum Objection {
    /// The user may agree to lose this.
    Replaces(&'static str),
    Refused(String),
}

pub(super) const FILE_EXISTS: Objection = Objection::Replaces("A file of this name exists.");
const OTHER_SCENE: Objection = Objection::Replaces("This file holds another scene, which would be lost.");
const OUTSIDE_EDIT: Objection = Objection::Replaces(
    "Another program has changed this file since it was opened. Replace those changes, or save under another name.",
);

impl Purpose {
    pub fn question(self) -> Question {
        const TILES: &str =
            "A tile folder, .mbtiles or .pmtiles, or a URL with {z}, {x} and {y}, which uses the network";
        const ZONES: &str = "Polygons in GeoJSON or KML";
        let (title, hint, writes): (_, _, &[_]) = match self {
            Self::Open => ("Open", "A scene, show, log, model, logo or map; or drop it on the window", &[]),
            Self::Save => ("Save the scene", "With its site, model and camera", &["toml"]),
            Self::Model => ("Choose a model", "glTF or GLB", &[]),
            Self::Logo => ("Add a logo", "PNG, JPEG, WebP or SVG", &[]),
            Self::Font(_) => ("Choose a font", "TrueType or OpenType", &[]),
            Self::Imagery => ("Choose imagery", TILES, &[]),
            Self::Terrain => ("Choose terrain", TILES, &[]),
            Self::Buildings => ("Choose buildings", "Footprints in GeoJSON", &[]),
            Self::Fence => ("Add a fence", ZONES, &[]),
            Self::KeepOut => ("Add keep-out zones", ZONES, &[]),
            Self::Export(ExportKind::Screenshot) => {
                ("Save a screenshot", "The view as it is now, without the panel", &["png"])
            }
            Self::Export(ExportKind::Video) => (
                "Export a video",
                "From the present camera. It needs ffmpeg; .png gives numbered pictures.",
                &VIDEO_EXTENSIONS,
            ),
            Self::Export(ExportKind::Show) => (
                "Export the show",
                "Skybrush .skyc, or .zip for CSV. No exported file has been flown.",
                &["skyc", "zip"],
            ),
            Self::Export(ExportKind::Report) => {
                ("Save the safety report", "One HTML page with a map and charts, to print or hand on", &["html"])
            }
        };
        Question { title, hint, writes }
    }

    /// What speaks against writing to `path`.
    pub fn objection(self, scene: &Scene, path: &Path) -> Option<Objection> {
        let checked = match self {
            Self::Save => scene.history().conflict(path).map_err(|error| error.to_string()),
            _ => self.check_export(scene, path).map(|()| None).map_err(|error| format!("{}: {error}", path.display())),
        };
        match checked {
            Err(why) => Some(Objection::Refused(why)),
            Ok(Some(Conflict::OutsideEdit)) => Some(OUTSIDE_EDIT),
            Ok(Some(Conflict::OtherScene)) => Some(OTHER_SCENE),
            Ok(None) => path.exists().then_some(FILE_EXISTS),
        }
    }

    fn check_export(self, scene: &Scene, path: &Path) -> std::io::Result<()> {
        match self {
            Self::Export(ExportKind::Report) => OutputKind::Report.check_name(path)?,
            Self::Export(ExportKind::Screenshot) => OutputKind::Png.check_name(path)?,
            // Numbered pictures have other names, which the export looks at before it starts.
            Self::Export(ExportKind::Video) if OutputKind::named(path) == Some(OutputKind::Png) => return Ok(()),
            _ => {}
        }
        scene.player.stage().inputs().check_output(path)
    }
}
