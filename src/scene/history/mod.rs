//! The documents that undo and redo lead to, and the scene files that they belong in.

#[cfg(feature = "desktop")]
mod recovery;
mod revision;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "desktop")]
pub use recovery::{Recovery, RecoveryCopy};
pub(super) use revision::Revision;
use revision::{SceneFile, place_if_unplaced};

use super::document::{Document, Role};
use super::error::{Conflict, Messages, SceneError, absolute};
use crate::camera::Orbit;
use crate::job::{Warning, WarningKind};
use crate::show::Location;

const UNDO_STEPS: usize = 200;

/// The document as it was last edited, its undo and redo, and what of it is saved.
pub struct History {
    pub(super) current: Revision,
    /// The file of the document that is on the stage, which lags while another one is loaded.
    shown_file: Arc<SceneFile>,
    undo: VecDeque<Revision>,
    redo: Vec<Revision>,
}

impl History {
    pub(super) fn new(document: Document) -> Self {
        let file = Arc::new(SceneFile { saved: document.clone(), ..Default::default() });
        Self { shown_file: file.clone(), current: Revision { document, file }, undo: VecDeque::new(), redo: Vec::new() }
    }

    /// The scene file that the document came from or was saved to.
    pub fn file(&self) -> Option<&Path> {
        self.current.file.path.as_deref()
    }

    /// Whether closing would lose work: a scene file or a storyboard has been edited, or a show has been placed or
    /// given zones or limits. Trying another count or light does not count, nor does moving the camera.
    /// [Hidden](History::hides_unsaved_work) work does.
    pub fn has_unsaved_changes(&self) -> bool {
        self.current.is_edited() || self.hides_unsaved_work()
    }

    /// Whether this document took the place of unsaved work, which saving would not write and undo leads back to.
    pub fn hides_unsaved_work(&self) -> bool {
        self.current.file.hides_unsaved_work
    }

    /// What saving to `path` would lose. It fails if the scene cannot be saved there at all.
    pub fn conflict(&self, path: &Path) -> Result<Option<Conflict>, SceneError> {
        self.current.conflict(path)
    }

    // An edit that failed to load leaves a step that changes nothing, which undo and redo pass over.

    /// Whether there is an edit to undo.
    pub fn can_undo(&self) -> bool {
        self.undo.iter().any(|revision| *revision != self.current)
    }

    /// Whether there is an undone edit to make again.
    pub fn can_redo(&self) -> bool {
        self.redo.iter().any(|revision| *revision != self.current)
    }

    /// The revision to go back to.
    pub(super) fn undo(&mut self) -> Option<Revision> {
        let earlier = std::iter::from_fn(|| self.undo.pop_back()).find(|revision| *revision != self.current)?;
        self.redo.push(self.current.clone());
        Some(earlier)
    }

    /// The revision to go on to.
    pub(super) fn redo(&mut self) -> Option<Revision> {
        let later = std::iter::from_fn(|| self.redo.pop()).find(|revision| *revision != self.current)?;
        self.undo.push_back(self.current.clone());
        Some(later)
    }

    /// Makes the current revision the one that undo goes back to.
    pub(super) fn begin_step(&mut self) {
        self.redo.clear();
        self.undo.push_back(self.current.clone());
        if self.undo.len() > UNDO_STEPS {
            self.undo.pop_front();
        }
    }

    /// The last revision of each scene that has unsaved changes, the current one last.
    pub(super) fn unsaved(&self) -> Vec<&Revision> {
        let hidden = self.hides_unsaved_work().then_some(&self.undo).into_iter().flatten();
        let mut latest: Vec<&Revision> = Vec::new();
        for revision in [&self.current].into_iter().chain(hidden.rev()) {
            if !latest.iter().any(|later| later.file.is_same_scene(&revision.file)) {
                latest.push(revision);
            }
        }
        latest.into_iter().rev().filter(|revision| revision.is_edited()).collect()
    }

    /// The current revision after `change`; `None` if that does nothing. Closing a show starts an unnamed scene,
    /// because saving must not take the show out of its scene file.
    pub(super) fn changed(&self, change: impl FnOnce(&mut Document), messages: &mut Messages) -> Option<Revision> {
        let mut revision = self.current.clone();
        change(&mut revision.document);
        if revision.document == self.current.document {
            return None;
        }
        messages.ok(revision.document.validate())?;
        let closes_show = revision.document.files.is_empty() && !self.current.document.files.is_empty();
        Some(if closes_show {
            self.other_scene(revision.document, None, Document::default(), messages)
        } else {
            revision
        })
    }

    /// The current revision with some files opened, each in its role.
    pub(super) fn opened(
        &self,
        paths: &[PathBuf],
        is_live: bool,
        messages: &mut Messages,
    ) -> Result<Revision, SceneError> {
        let Revision { mut document, file } = self.current.clone();
        let guesses = document.open(paths)?;
        if is_live && !(document.files.is_empty() && document.steps.is_empty()) {
            return Err(SceneError::Setting("a show cannot be opened while a live fleet is shown".into()));
        }
        let scene_file = paths.iter().find(|path| Role::is_scene_file(path));
        // Read again, because `document` also has the files that came with it.
        let saved = scene_file.map(|path| Document::read(path)).transpose()?;
        let revision = if document.files != saved.as_ref().unwrap_or(&self.current.document).files {
            self.other_scene(document.clone(), None, document, messages)
        } else if let Some((path, saved)) = scene_file.zip(saved) {
            self.other_scene(document, Some(absolute(path)?), saved, messages)
        } else {
            Revision { document, file }
        };
        messages.warn(guesses);
        Ok(revision)
    }

    /// The scene file as it now is on disk, unless it says nothing new, as after our own save, or edits would be lost.
    pub(super) fn reread(&self, messages: &mut Messages) -> Option<Revision> {
        let (path, now) = (self.file()?, &self.current.document);
        if !self.current.has_outside_edit(path) {
            return None;
        } else if self.current.is_edited() {
            let kept = format!("{} changed on disk; your unsaved edits are kept", path.display());
            messages.warn([WarningKind::Changed.of(kept)]);
            return None;
        }
        let mut document = messages.ok(Document::read(path))?;
        for (new, old) in [(&mut document.imagery, &now.imagery), (&mut document.terrain, &now.terrain)] {
            // A server that the user has allowed stays allowed.
            if new.as_ref().map(|tiles| tiles.source()) == old.as_ref().map(|tiles| tiles.source()) {
                new.clone_from(old);
            }
        }
        let file = Arc::new(SceneFile { saved: document.clone(), ..SceneFile::clone(&self.current.file) });
        Some(Revision { document, file })
    }

    /// A scene to take the place of the current one. `saved` is what `path` holds, or else what the scene starts as.
    pub(super) fn other_scene(
        &self,
        document: Document,
        path: Option<PathBuf>,
        saved: Document,
        messages: &mut Messages,
    ) -> Revision {
        let is_revert = path.is_some() && path.as_deref() == self.file();
        let leaves_edits = self.current.is_edited() && !is_revert;
        let warning = WarningKind::Unsaved.of("the scene before this one has unsaved changes; undo goes back to it");
        messages.warn(leaves_edits.then_some(warning));
        let SceneFile { number, first_fix, .. } = *self.current.file;
        let hides_unsaved_work = leaves_edits || self.hides_unsaved_work();
        Revision {
            document,
            file: Arc::new(SceneFile { path, saved, number: number + 1, hides_unsaved_work, first_fix }),
        }
    }

    /// Writes the document with this camera, and with the comments and order of its own file.
    pub(super) fn write(&self, path: &Path, camera: Option<Orbit>) -> Result<Vec<Warning>, SceneError> {
        let holds_another = self.conflict(path)? == Some(Conflict::OtherScene);
        let document = Document { camera, ..self.current.document.clone() };
        document.write_like(path, self.file().or((!holds_another).then_some(path)))
    }

    pub(super) fn set_file(&mut self, path: PathBuf, saved: Document) {
        let SceneFile { number, first_fix, .. } = *self.current.file;
        self.share_file(Arc::new(SceneFile { path: Some(path), saved, number, hides_unsaved_work: false, first_fix }));
    }

    /// Whether the stage shows a revision of the current scene.
    pub(super) fn is_shown(&self) -> bool {
        self.current.file == self.shown_file
    }

    /// The stage now shows the current revision.
    pub(super) fn mark_shown(&mut self) {
        self.shown_file = self.current.file.clone();
        self.share_file(self.shown_file.clone());
    }

    /// Goes back to what the stage shows, after a load that failed.
    pub(super) fn revert(&mut self, shown: &Document) {
        self.current = Revision { document: shown.clone(), file: self.shown_file.clone() };
    }

    /// Gives the site of a live fleet's first fix to every revision that has none. Returns whether it was the first.
    pub(super) fn note_fix(&mut self, fix: Location) -> bool {
        if self.current.file.first_fix.is_some() {
            return false;
        }
        Arc::make_mut(&mut self.shown_file).first_fix = Some(fix);
        for Revision { document, file } in self.undo.iter_mut().chain(&mut self.redo).chain([&mut self.current]) {
            place_if_unplaced(document, fix);
            Arc::make_mut(file).first_fix = Some(fix);
        }
        true
    }

    /// Gives `file` to all revisions of the current scene, and to those that had the same path already.
    fn share_file(&mut self, file: Arc<SceneFile>) {
        let old = self.current.file.clone();
        let revisions = self.undo.iter_mut().chain(&mut self.redo).chain([&mut self.current]);
        let all = revisions.map(|revision| &mut revision.file).chain([&mut self.shown_file]);
        all.filter(|own| own.is_same_scene(&old) || own.is_same_scene(&file)).for_each(|own| *own = file.clone());
    }
}
