//! A scene and its files: opening, saving, and reading again what changes on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::absolute;
use super::history::{Revision, SceneFile};
use super::{Document, Role, Scene, SceneError};
use crate::camera::Orbit;

impl Scene {
    /// Opens dropped or chosen files, each in its [`Role`]. A scene file replaces the document, and can be undone.
    pub fn open(&mut self, paths: &[PathBuf]) {
        let opened = self.try_to_open(paths);
        self.or_tell(opened);
    }

    /// The scene file that the document came from or was saved to.
    pub fn file(&self) -> Option<&Path> {
        self.editor.history.wanted.file.path.as_deref()
    }

    /// Says which scene file the document of [`Scene::load`] was read from, and what that file holds.
    pub fn set_file(&mut self, path: PathBuf, saved: Document) {
        self.editor.watcher.forget(&path);
        self.editor.history.set_file(Arc::new(SceneFile { path: Some(path), saved }));
        self.watch_files();
    }

    /// Whether closing would lose work: a scene file or a storyboard has been edited. Trying another count or
    /// light on a scene that has neither does not count, nor does moving the camera.
    pub fn has_unsaved_changes(&self) -> bool {
        let Revision { document, file } = &self.editor.history.wanted;
        let [wanted, saved] = [document, &file.saved].map(|document| {
            let mut document = Document { camera: None, ..document.clone() };
            document.allow_network();
            document
        });
        wanted != saved && (file.path.is_some() || !wanted.steps.is_empty())
    }

    /// Writes the document, with `camera` as the view that it opens with.
    pub fn save(&mut self, path: &Path, camera: Option<Orbit>) -> Result<(), SceneError> {
        let document = Document { camera, ..self.document().clone() };
        let warnings = document.write(path)?;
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
        if let Some(path) = scene_file {
            // Files that were dropped with it are not in it.
            revision.file = Arc::new(SceneFile { path: Some(absolute(path)?), saved: Document::read(path)? });
        }
        self.warn(notes);
        self.edit_to(revision);
        if scene_file.is_some() {
            self.editor.is_opening = true;
            self.start_loading();
        }
        Ok(())
    }

    fn reread_scene_file(&mut self, path: PathBuf) {
        if self.has_unsaved_changes() {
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
        self.edit_to(Revision::as_saved(Some(path), document));
    }
}
