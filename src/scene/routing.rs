//! Which part of a document a file belongs in.

use std::path::{Path, PathBuf};

use super::{Document, SceneError};
use crate::formation::{Shape, Step};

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
    /// Footprints.
    Buildings,
    /// Zones to stay inside.
    Fence,
    /// Zones to stay out of.
    KeepOut,
}

impl Role {
    /// Tells by a file's name, and by its start where that does not.
    pub fn of(path: &Path) -> Result<Self, SceneError> {
        path.metadata().map_err(|error| SceneError::in_file(path, error))?;
        Ok(match extension(path).as_str() {
            "toml" => Self::Scene,
            "glb" | "gltf" => Self::Model,
            "png" | "jpg" | "jpeg" | "webp" | "svg" => Self::Logo,
            "ttf" | "otf" | "ttc" => Self::Font,
            "mbtiles" | "pmtiles" => Self::Imagery,
            "geojson" => Self::Buildings,
            _ => Self::Drones,
        })
    }

    pub(super) fn is_scene_file(path: &Path) -> bool {
        extension(path) == "toml"
    }
}

impl Document {
    /// Puts each file in its [`Role`]: a scene file replaces the document, shows and logs replace the drones, and
    /// a logo or points become the storyboard's last step. Nothing but a scene file is loaded yet.
    pub fn open(&mut self, paths: &[PathBuf]) -> Result<(), SceneError> {
        let mut files = paths.iter().map(|path| Ok((Role::of(path)?, path))).collect::<Result<Vec<_>, SceneError>>()?;
        if let Some((_, second)) = files.iter().filter(|file| file.0 == Role::Scene).nth(1) {
            return Err(SceneError::in_file(second, "only one scene file can be open"));
        }
        // The others add to a scene file, and a font is for the steps that come with it.
        files.sort_by_key(|(role, _)| (*role != Role::Scene, *role == Role::Font));
        let mut drones = Vec::new();
        for (role, path) in files {
            let (owned, tiles) = (path.clone(), || path.to_string_lossy().parse().map(Some));
            match role {
                Role::Scene => *self = Self::read(path)?,
                Role::Drones => drones.push(owned),
                Role::Model => self.model = super::ModelChoice { file: Some(owned), ..Default::default() },
                Role::Logo => self.add_step(Shape::Image(owned)),
                Role::Points => self.add_step(Shape::Points(owned)),
                Role::Font => self.set_font(path)?,
                Role::Imagery => self.imagery = tiles()?,
                Role::Terrain => self.terrain = tiles()?,
                Role::Buildings => self.buildings = Some(owned),
                Role::Fence if !self.fences.contains(path) => self.fences.push(owned),
                Role::KeepOut if !self.keep_out.contains(path) => self.keep_out.push(owned),
                Role::Fence | Role::KeepOut => {}
            }
        }
        if !drones.is_empty() {
            self.files = drones;
        }
        Ok(())
    }

    /// Gives every step of text this font. Fails if there is none.
    pub fn set_font(&mut self, font: &Path) -> Result<(), SceneError> {
        let texts = self.steps.iter_mut().filter(|step| matches!(step.shape, Shape::Text(_)));
        match texts.map(|step| step.font = Some(font.to_owned())).count() {
            0 => Err(SceneError::in_file(font, "there is no text to set in this font")),
            _ => Ok(()),
        }
    }

    fn add_step(&mut self, shape: Shape) {
        self.files.clear();
        self.steps.push(Step::new(shape));
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
