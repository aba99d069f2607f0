//! A scene and its files: opening, saving, and reading again what changes on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::absolute;
use super::history::{Revision, SceneFile};
use super::writing::is_vacant;
use super::{Document, Role, Scene, SceneError};
use crate::camera::Orbit;
use crate::files::is_same_file;

/// What saving would lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    /// The scene's own file has changed since it was read or written.
    #[error("it was changed by another program")]
    OutsideEdit,
    /// The file holds a scene that this one did not come from.
    #[error("it holds another scene")]
    OtherScene,
}

impl Scene {
    /// Opens dropped or chosen files, each in its [`Role`]. A scene file replaces the document; a show or log
    /// starts an unnamed one in the same surroundings. Both can be undone.
    pub fn open(&mut self, paths: &[PathBuf]) {
        let opened = self.try_to_open(paths);
        self.or_tell(opened);
    }

    /// Starts an unnamed document with the default settings, in a step that can be undone.
    pub fn reset(&mut self) {
        // A live fleet stays where it is on Earth.
        let site = if self.live.is_some() { self.document().site } else { Default::default() };
        let file = self.next_file(None, Document::default());
        self.edit_to(Revision { document: Document { site, ..Document::default() }, file });
        self.cruise();
        self.editor.is_opening = true;
        self.start_loading();
    }

    /// The scene file that the document came from or was saved to.
    pub fn file(&self) -> Option<&Path> {
        self.editor.history.wanted.file.path.as_deref()
    }

    /// Says which scene file the document of [`Scene::load`] was read from, and what that file holds.
    pub fn set_file(&mut self, path: PathBuf, saved: Document) {
        self.editor.watcher.forget(&path);
        let number = self.editor.history.wanted.file.number;
        self.editor.history.set_file(Arc::new(SceneFile {
            path: Some(path),
            saved,
            number,
            hides_unsaved_work: false,
        }));
        self.watch_files();
    }

    /// Whether closing would lose work: a scene file or a storyboard has been edited, or a show has been placed or
    /// given zones or limits. Trying another count or light does not count, nor does moving the camera.
    /// [Hidden](Scene::hides_unsaved_work) work does.
    pub fn has_unsaved_changes(&self) -> bool {
        self.editor.history.wanted.is_edited() || self.hides_unsaved_work()
    }

    /// Whether this document took the place of unsaved work, which saving would not write and undo leads back to.
    pub fn hides_unsaved_work(&self) -> bool {
        self.editor.history.wanted.file.hides_unsaved_work
    }

    /// Writes the document, with `camera` as the view that it opens with, and with the comments and order of its
    /// [file](Scene::file). It fails with a [`Conflict`] where that would lose what `path` holds.
    pub fn save(&mut self, path: &Path, camera: Option<Orbit>) -> Result<(), SceneError> {
        match self.conflict(path)? {
            Some(conflict) => Err(SceneError::Conflict(path.into(), conflict)),
            None => self.save_over(path, camera),
        }
    }

    /// What saving to `path` would lose. It fails if the scene cannot be saved there at all.
    pub fn conflict(&self, path: &Path) -> Result<Option<Conflict>, SceneError> {
        if !self.file().is_some_and(|own| is_same_file(own, path)) {
            return Ok(self.document().would_replace_another(path)?.then_some(Conflict::OtherScene));
        }
        self.document().check_output(path)?;
        // Comments that were added outside are kept, and so are no conflict.
        let saved = &self.editor.history.wanted.file.saved;
        let on_disk = Document::read(path).and_then(|mut document| {
            // The site that a live fleet's first fix gave counts as saved, though it is not in the file.
            if self.live.is_some() && document.site.origin.is_none() {
                (document.site.origin, document.site.datum) = (saved.site.origin, saved.site.datum);
            }
            document.plain_text(path)
        });
        let is_as_known = on_disk.ok() == Some(saved.plain_text(path)?);
        Ok((!is_as_known && !is_vacant(path)).then_some(Conflict::OutsideEdit))
    }

    /// As [`Scene::save`], for when the user has agreed to a [`Conflict`].
    pub fn save_over(&mut self, path: &Path, camera: Option<Orbit>) -> Result<(), SceneError> {
        let holds_another = self.conflict(path)? == Some(Conflict::OtherScene);
        let document = Document { camera, ..self.document().clone() };
        let warnings = document.write_like(path, self.file().or((!holds_another).then_some(path)))?;
        self.warn(warnings);
        self.amend(|wanted| wanted.camera = camera);
        self.set_file(absolute(path)?, document);
        Ok(())
    }

    pub(super) fn watch_files(&self) {
        let paths = self.document().paths().into_iter().chain(self.file().map(Path::to_owned));
        self.editor.watcher.watch(paths.collect());
    }

    pub(super) fn reload_changed_files(&mut self) {
        let mut changed = self.editor.watcher.take_changed();
        if let Some(index) = changed.iter().position(|path| self.file() == Some(path)) {
            self.reread_scene_file(changed.remove(index));
        }
        if !changed.is_empty() {
            self.editor.changed_files.extend(changed);
            self.start_loading();
        }
    }

    fn try_to_open(&mut self, paths: &[PathBuf]) -> Result<(), SceneError> {
        let mut revision = self.editor.history.wanted.clone();
        let notes = revision.document.open(paths)?;
        if self.live.is_some() && !(revision.document.files.is_empty() && revision.document.steps.is_empty()) {
            return Err(SceneError::Setting("a show cannot be opened while a live fleet is shown".into()));
        }
        let scene_file = paths.iter().find(|path| Role::is_scene_file(path));
        // Files that were dropped with it are not in it.
        let saved = scene_file.map(|path| Document::read(path)).transpose()?;
        if revision.document.files != saved.as_ref().unwrap_or(self.document()).files {
            revision.file = self.next_file(None, revision.document.clone());
        } else if let Some((path, saved)) = scene_file.zip(saved) {
            revision.file = self.next_file(Some(absolute(path)?), saved);
        }
        self.warn(notes);
        self.edit_to(revision);
        if scene_file.is_some() {
            self.editor.is_opening = true;
            self.start_loading();
        }
        Ok(())
    }

    /// The file of a document that takes the place of the present one.
    pub(super) fn next_file(&mut self, path: Option<PathBuf>, saved: Document) -> Arc<SceneFile> {
        let is_revert = path.is_some() && path.as_deref() == self.file();
        let leaves_edits = self.editor.history.wanted.is_edited() && !is_revert;
        self.warn(leaves_edits.then(|| "the scene before this one has unsaved changes; undo goes back to it".into()));
        let number = self.editor.history.wanted.file.number + 1;
        Arc::new(SceneFile { path, saved, number, hides_unsaved_work: leaves_edits || self.hides_unsaved_work() })
    }

    fn reread_scene_file(&mut self, path: PathBuf) {
        if self.editor.history.wanted.is_edited() {
            return self.warn([format!("{} changed on disk; your unsaved edits are kept", path.display())]);
        }
        let Some(mut document) = self.or_tell(Document::read(&path)) else { return };
        let now = self.document();
        for (new, old) in [(&mut document.imagery, &now.imagery), (&mut document.terrain, &now.terrain)] {
            // A server that the user has allowed stays allowed.
            if new.as_ref().map(|tiles| tiles.source()) == old.as_ref().map(|tiles| tiles.source()) {
                new.clone_from(old);
            }
        }
        let file =
            Arc::new(SceneFile { saved: document.clone(), ..SceneFile::clone(&self.editor.history.wanted.file) });
        self.edit_to(Revision { document, file });
    }
}
