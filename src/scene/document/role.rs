//! Which part of a document a file belongs in.

use std::path::Path;

use crate::files;
use crate::formats::log::LogOptions;
use crate::formats::{FileKind, kind_of};
use crate::scene::error::SceneError;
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
        files::find(path).map_err(|error| SceneError::in_file(path, error))?;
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
    let has_folders = |zoom: u8| files::children(&folder.join(zoom.to_string())).any(|path| files::is_folder(&path));
    (0..=MAX_ZOOM).any(has_folders)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
