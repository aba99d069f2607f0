//! Which part of a document a file belongs in.

use std::path::{Path, PathBuf};

use super::{Document, SceneError};
use crate::formation::{Shape, Step};
use crate::formats::log::LogOptions;
use crate::formats::{FileKind, kind_of};
use crate::tiles::MAX_ZOOM;

/// What a file is to a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A scene file.
    Scene,
    /// A show or a log.
    Drones,
    /// A glTF model.
    Model,
    /// A picture to form.
    Logo,
    /// A file of points to form.
    Points,
    /// A font for text.
    Font,
    /// Tiles of pictures.
    Imagery,
    /// Tiles of heights.
    Terrain,
    /// Areas, of which only the user can say whether they are a fence, zones to keep out of, or buildings.
    Zones,
    /// A ground station's plan, which says itself what to stay inside and what to keep out of.
    Plan,
}

impl Role {
    /// Tells by a file's name, and by its start where that does not. Tiles are terrain only if their name says
    /// so. What is nothing else counts as drones, whose reader says what is wrong with it.
    pub fn of(path: &Path, log: &LogOptions) -> Result<Self, SceneError> {
        path.metadata().map_err(|error| SceneError::in_file(path, error))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let tiles = if is_named(&["terrain", "terrarium", "elevation"]) { Self::Terrain } else { Self::Imagery };
        Ok(match extension(path).as_str() {
            _ if holds_tiles(path) => tiles,
            _ if Self::is_scene_file(path) => Self::Scene,
            _ if Self::is_font(path) => Self::Font,
            "glb" | "gltf" => Self::Model,
            "png" | "jpg" | "jpeg" | "webp" | "svg" => Self::Logo,
            "mbtiles" | "pmtiles" => tiles,
            "skyc" => Self::Drones,
            "plan" => Self::Plan,
            _ => match kind_of(path) {
                FileKind::Formation if *log == LogOptions::default() => Self::Points,
                FileKind::Zones => Self::Zones,
                FileKind::Formation | FileKind::Show | FileKind::Unknown => Self::Drones,
            },
        })
    }

    /// Whether a path is named like a scene file; it need not exist.
    pub fn is_scene_file(path: &Path) -> bool {
        extension(path) == "toml"
    }

    /// Whether a path is named like a font.
    pub(crate) fn is_font(path: &Path) -> bool {
        ["ttf", "otf", "ttc"].contains(&extension(path).as_str())
    }
}

/// Whether it is a folder of zoom levels, each with folders of columns.
fn holds_tiles(folder: &Path) -> bool {
    let has_folders =
        |level: PathBuf| level.read_dir().into_iter().flatten().flatten().any(|entry| entry.path().is_dir());
    folder.is_dir() && (0..=MAX_ZOOM).any(|zoom| has_folders(folder.join(zoom.to_string())))
}

impl Document {
    /// Puts each file in its [`Role`]: a scene file replaces the document, shows and logs replace the drones, and
    /// a logo or points become the storyboard's last step. Nothing but a scene file is loaded yet.
    /// A show or log also drops the steps and the camera, and stands at its own location if it has one.
    /// [`Role::Zones`] are refused: add them to `fences`, `keep_out` or `buildings`.
    /// Returns a note for each file whose role was a guess.
    pub fn open(&mut self, paths: &[PathBuf]) -> Result<Vec<String>, SceneError> {
        let mut files =
            paths.iter().map(|path| Ok((Role::of(path, &self.log)?, path))).collect::<Result<Vec<_>, SceneError>>()?;
        if let Some((_, second)) = files.iter().filter(|file| file.0 == Role::Scene).nth(1) {
            return Err(SceneError::in_file(second, "only one scene file can be open"));
        }
        // The others add to a scene file, and a font is for the steps that come with it.
        files.sort_by_key(|(role, _)| (*role != Role::Scene, *role == Role::Font));
        let (mut drones, mut notes) = (Vec::new(), Vec::new());
        for (role, path) in files {
            let (owned, tiles) = (path.clone(), || path.to_string_lossy().parse().map(Some));
            if role == Role::Imagery {
                notes.push(format!("{} is taken for imagery; heights have `terrain` in their name", path.display()));
            }
            match role {
                Role::Scene => *self = Self::read(path)?,
                Role::Drones => drones.push(owned),
                Role::Model => self.model = super::ModelChoice { file: Some(owned), ..Default::default() },
                Role::Logo => self.add_step(Shape::Image(owned)),
                Role::Points => self.add_step(Shape::Points(owned)),
                Role::Font => self.set_font(path)?,
                Role::Imagery => self.imagery = tiles()?,
                Role::Terrain => self.terrain = tiles()?,
                Role::Zones => return Err(SceneError::UnstatedRole(owned)),
                Role::Plan if !self.fences.contains(path) => self.fences.push(owned),
                Role::Plan => {}
            }
        }
        if !drones.is_empty() {
            (self.files, self.steps, self.camera) = (drones, Vec::new(), None);
            self.earlier_site = Some(std::mem::take(&mut self.site).over(self.earlier_site.unwrap_or_default()));
        }
        Ok(notes)
    }

    /// Gives every step of text this font. Fails if there is none.
    pub(crate) fn set_font(&mut self, font: &Path) -> Result<(), SceneError> {
        let texts = self.steps.iter_mut().filter(|step| matches!(step.shape, Shape::Text(_)));
        match texts.map(|step| step.font = Some(font.to_owned())).count() {
            0 => Err(SceneError::in_file(font, "there is no text to set in this font")),
            _ => Ok(()),
        }
    }

    fn add_step(&mut self, shape: Shape) {
        self.files.clear();
        self.settle_site(false);
        self.steps.push(Step::new(shape));
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
