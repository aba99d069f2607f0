//! Writing a [`Document`] as a scene file.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use super::file::{folder_of, parse, read_text, real_path};
use super::merge::merged;
use super::{Document, FORMAT_VERSION, SceneError, TileChoice};
use crate::camera::Orbit;
use crate::files::{Inputs, OutputKind, write_whole};
use crate::formation::Step;

impl Document {
    /// Writes a scene file, whole or not at all, with paths that count from its folder. A scene file that is there
    /// keeps its comments, its order and the spelling of what has not changed; any other file is not replaced.
    /// Returns warnings: a tile URL that was typed with a key in it is left out, since scene files get passed on.
    pub fn write(&self, path: &Path) -> Result<Vec<String>, SceneError> {
        self.would_replace_another(path)?;
        self.write_like(path, Some(path))
    }

    /// Whether `path` holds a scene that differs from this one in more than its camera. It fails if a scene must not
    /// be written there at all.
    pub(crate) fn would_replace_another(&self, path: &Path) -> Result<bool, SceneError> {
        self.check_output(path)?;
        if is_vacant(path) {
            return Ok(false);
        }
        let old = Self::read(path).map_err(|error| {
            SceneError::Setting(format!("what does not open as a scene is not replaced by one: {error}"))
        })?;
        Ok(Self { camera: self.camera, ..old }.plain_text(path)? != self.plain_text(path)?)
    }

    /// Writes it with the comments, order and spelling of the scene file `source`, as far as that can be read.
    pub(crate) fn write_like(&self, path: &Path, source: Option<&Path>) -> Result<Vec<String>, SceneError> {
        self.validate()?;
        // A file with such a step could not be opened again.
        self.steps.iter().try_for_each(Step::validate)?;
        self.check_output(path)?;
        let secret = self.imagery.iter().chain(&self.terrain).filter(|tiles| tiles.would_leak_key());
        let left_out =
            |tiles| format!("the URL of {tiles} was not saved, as it may hold a key; add it yourself to share it");
        let mut warnings: Vec<_> = secret.map(left_out).collect();

        let (mut text, folder) = (self.plain_text(path)?, folder_of(path)?);
        if let Some(old) = source.and_then(|source| read_text(source).ok()).filter(|old| !old.trim().is_empty()) {
            let plain = |text: &str| {
                let mut document = parse(text).ok()?;
                document.anchor_paths(&folder).ok()?;
                document.text_with(|named| relative_path(named, &folder), TileChoice::would_leak_key).ok()
            };
            match merged(&old, &text, plain) {
                Some(merged) => text = merged,
                None => warnings.push(format!("{} is written anew, without the old comments", path.display())),
            }
        }
        write_whole(path, |file| file.write_all(text.as_bytes())).map_err(|error| SceneError::in_file(path, error))?;
        Ok(warnings)
    }

    pub(super) fn check_output(&self, path: &Path) -> Result<(), SceneError> {
        let checked =
            OutputKind::Scene.check_name(path).and_then(|()| Inputs::from_iter(self.inputs()).check_output(path));
        checked.map_err(|error| SceneError::in_file(path, error))
    }

    /// What a new scene file at `path` would hold.
    pub(super) fn plain_text(&self, path: &Path) -> Result<String, SceneError> {
        let folder = folder_of(path)?;
        let text = self.text_with(|named| relative_path(named, &folder), TileChoice::would_leak_key);
        text.map_err(|error| SceneError::in_file(path, error))
    }

    /// As TOML, with its paths `moved` and without its secret tiles.
    pub(super) fn text_with(
        &self,
        moved: impl Fn(&Path) -> PathBuf,
        is_secret: fn(&TileChoice) -> bool,
    ) -> Result<String, SceneError> {
        let mut document = Self { camera: self.camera.map(rounded), ..self.clone() };
        for tiles in [&mut document.imagery, &mut document.terrain] {
            tiles.take_if(|tiles| is_secret(tiles));
        }
        document.move_paths(moved)?;
        let text = toml::to_string(&document).map_err(|error| SceneError::Setting(error.to_string()))?;
        Ok(format!("version = {FORMAT_VERSION}\n\n{text}"))
    }
}

/// Whether there is nothing at `path` to lose.
pub(super) fn is_vacant(path: &Path) -> bool {
    path.metadata().map_or(true, |file| file.len() == 0)
}

/// To millimetres and hundredths of a degree.
fn rounded(orbit: Orbit) -> Orbit {
    // Adding 0 turns -0 into 0.
    let round = |value: f64, parts: f64| (value * parts).round() / parts + 0.0;
    Orbit {
        target: orbit.target.map(|m| round(m, 1000.0)),
        heading_deg: round(orbit.heading_deg % 360.0, 100.0),
        pitch_deg: round(orbit.pitch_deg, 100.0),
        distance_m: round(orbit.distance_m, 1000.0).max(0.001),
    }
}

/// The way from `folder` to `path`, with `/` on every system; `path` itself if it is on another drive, or was
/// given as an absolute path outside the folder's parent.
fn relative_path(path: &Path, folder: &Path) -> PathBuf {
    // A scene file's own relative paths have been joined to its folder, and keep their `..`.
    let was_absolute = path.is_absolute() && !path.components().any(|part| part == Component::ParentDir);
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real =
        path.parent().zip(path.file_name()).map_or_else(|| real_path(&path), |(up, name)| real_path(up).join(name));
    let shared = real.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let near = folder.parent().filter(|parent| parent.parent().is_some()).unwrap_or(folder);
    if shared == 0 || (was_absolute && !real.starts_with(near)) {
        return path;
    }
    let way = folder.components().skip(shared).map(|_| Component::ParentDir).chain(real.components().skip(shared));
    let way: Vec<_> = way.map(Component::as_os_str).collect();
    if way.is_empty() { ".".into() } else { way.join("/".as_ref()).into() }
}
