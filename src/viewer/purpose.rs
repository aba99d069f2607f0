//! What a path can be asked for, and what may speak against the answer.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::exports::ExportKind;
use super::prompt::{Objection, Prompt, Question};
use crate::files::OutputKind;
use crate::scene::{Conflict, Scene};

const OUTSIDE_EDIT: Objection = Objection::Replaces(
    "Another program has changed this file since it was opened. Replace those changes, or save under another name.",
);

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
            Self::Export(export) => return export.question(),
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
            Ok(Some(Conflict::OtherScene)) => {
                Some(Objection::Replaces("This file holds another scene, which would be lost."))
            }
            Ok(None) => path.exists().then_some(Objection::EXISTS),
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

#[derive(Default)]
pub(super) struct Files {
    pub asking: Option<(Purpose, Prompt)>,
    /// A font that was chosen for the text box, until it takes it.
    pub font: Option<PathBuf>,
    /// Files of areas that were opened, until the user says what each is for.
    pub without_role: VecDeque<PathBuf>,
}

impl Files {
    pub fn is_asking(&self) -> bool {
        self.asking.is_some() || !self.without_role.is_empty()
    }
}
