//! A document together with the scene file that it belongs in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::{is_same_file, is_vacant};
use crate::scene::document::Document;
use crate::scene::error::{Conflict, SceneError};
use crate::show::Location;

/// A document never parts from its file, so that saving cannot put one scene over another.
#[derive(Clone, PartialEq)]
pub(in crate::scene) struct Revision {
    pub document: Document,
    pub file: Arc<SceneFile>,
}

#[derive(Clone, Default, PartialEq)]
pub(in crate::scene) struct SceneFile {
    /// `None` until the scene is saved.
    pub path: Option<PathBuf>,
    /// What the file holds, or else what the scene started as.
    pub saved: Document,
    /// Tells apart the scenes that have no path.
    pub number: u64,
    /// Whether it took the place of unsaved work, which only undo still leads to.
    pub hides_unsaved_work: bool,
    /// A live fleet's first position. The site that it gives is no edit.
    pub first_fix: Option<Location>,
}

impl SceneFile {
    pub fn is_same_scene(&self, other: &Self) -> bool {
        self.path == other.path && (self.path.is_some() || self.number == other.number)
    }
}

impl Revision {
    /// Whether a scene file or a storyboard differs from what is saved, in more than the camera; or a show has been
    /// given a place, zones or limits since it was opened.
    pub fn is_edited(&self) -> bool {
        let [edited, saved] = [&self.document, &self.file.saved].map(|document| {
            let mut document = Document { camera: None, ..document.clone() };
            document.allow_network();
            self.file.first_fix.into_iter().for_each(|fix| place_if_unplaced(&mut document, fix));
            document
        });
        if self.file.path.is_some() || !edited.steps.is_empty() {
            return edited != saved;
        }
        // A show without a location of its own takes the earlier site once it is loaded.
        let is_moved = ![saved.site, saved.site.over(saved.earlier_site.unwrap_or_default())].contains(&edited.site);
        let [edited_rules, saved_rules] = [&edited, &saved].map(|d| (&d.fences, &d.keep_out, &d.buildings, d.limits));
        !edited.files.is_empty() && (is_moved || edited_rules != saved_rules)
    }

    pub fn conflict(&self, path: &Path) -> Result<Option<Conflict>, SceneError> {
        if !self.file.path.as_ref().is_some_and(|own| is_same_file(own, path)) {
            return Ok(self.document.would_replace_another(path)?.then_some(Conflict::OtherScene));
        }
        self.document.check_output(path)?;
        Ok((self.has_outside_edit(path) && !is_vacant(path)).then_some(Conflict::OutsideEdit))
    }

    /// Whether its own file, at `path`, no longer says what was saved. Comments do not count, as saving keeps them.
    pub fn has_outside_edit(&self, path: &Path) -> bool {
        let on_disk = Document::read(path).and_then(|document| document.plain_text(path));
        !matches!((on_disk, self.file.saved.plain_text(path)), (Ok(on_disk), Ok(saved)) if on_disk == saved)
    }
}

pub(super) fn place_if_unplaced(document: &mut Document, location: Location) {
    if document.site.origin.is_none() {
        document.site = document.site.moved_to(location);
    }
}
