//! Changing a scene's document: loading what changed, undo, saving, and reloading from disk.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::content::Earlier;
use super::error::absolute;
use super::stage::Delivery;
use super::watcher::Watcher;
use super::worker::{Waker, Worker};
use super::{Document, Role, Scene, SceneError};
use crate::camera::Orbit;
use crate::job::Loaded;
use crate::show::Location;

const UNDO_STEPS: usize = 200;

pub(super) struct Editor {
    /// The document as last edited, which the stage's follows once it is loaded.
    pub wanted: Document,
    pub loader: Worker<Loaded<Delivery>>,
    undo: VecDeque<Document>,
    redo: Vec<Document>,
    saved: Document,
    file: Option<PathBuf>,
    /// The scene file that is being loaded, and its document. It becomes `file` only if that succeeds.
    opening: Option<(PathBuf, Document)>,
    /// How many steps of undo lead back to documents that are not this file's.
    steps_before_file: usize,
    watcher: Watcher,
    changed_files: Vec<PathBuf>,
}

impl Editor {
    pub fn new(document: Document, waker: &Waker) -> Result<Self, SceneError> {
        Ok(Self {
            saved: document.clone(),
            wanted: document,
            loader: Worker::new(waker),
            undo: VecDeque::new(),
            redo: Vec::new(),
            file: None,
            opening: None,
            steps_before_file: 0,
            watcher: Watcher::start(waker.clone()).map_err(|error| SceneError::Background(error.to_string()))?,
            changed_files: Vec::new(),
        })
    }
}

impl Scene {
    /// The settings as last edited, whether or not they are loaded yet.
    pub fn document(&self) -> &Document {
        &self.editor.wanted
    }

    /// Changes the document, as one step of undo. Light, bearing, trails and limits apply at once; for the rest,
    /// only what differs is loaded, in the background. An edit that changes nothing costs nothing.
    pub fn edit(&mut self, change: impl FnOnce(&mut Document)) {
        let before = self.editor.wanted.clone();
        self.amend(change);
        if self.editor.wanted != before {
            self.editor.redo.clear();
            self.editor.undo.push_back(before);
            if self.editor.undo.len() > UNDO_STEPS {
                self.editor.undo.pop_front();
            }
        }
    }

    /// As [`Scene::edit`], but part of the last step of undo: for all but the first change of a drag.
    pub fn amend(&mut self, change: impl FnOnce(&mut Document)) {
        let mut document = self.editor.wanted.clone();
        change(&mut document);
        if document == self.editor.wanted || self.or_tell(document.validate()).is_none() {
            return;
        }
        let before = std::mem::replace(&mut self.editor.wanted, document);
        self.apply_instant_settings();
        if !self.editor.wanted.loads_like(&before) {
            self.start_loading();
        }
    }

    /// Opens dropped or chosen files, each in its [`Role`]. A scene file replaces the document, and can be undone.
    pub fn open(&mut self, paths: &[PathBuf]) {
        let mut document = self.editor.wanted.clone();
        let scene_file = paths.iter().find(|path| Role::is_scene_file(path));
        let opened =
            document.open(paths).and_then(|notes| Ok((notes, scene_file.map(|path| absolute(path)).transpose()?)));
        let Some((notes, scene_file)) = self.or_tell(opened) else { return };
        self.warn(notes);
        if self.live.is_some() && !(document.files.is_empty() && document.steps.is_empty()) {
            self.or_tell::<()>(Err(SceneError::Setting("a show cannot be opened while a live fleet is shown".into())));
            return;
        }
        self.edit(|wanted| *wanted = document.clone());
        if let Some(path) = scene_file {
            self.editor.opening = Some((path, document));
            self.start_loading();
        }
    }

    /// Whether there is an edit to undo.
    pub fn can_undo(&self) -> bool {
        self.editor.undo.iter().any(|document| *document != self.editor.wanted)
    }

    /// Whether there is an undone edit to make again.
    pub fn can_redo(&self) -> bool {
        self.editor.redo.iter().any(|document| *document != self.editor.wanted)
    }

    /// Takes back the last edit.
    pub fn undo(&mut self) {
        let Editor { undo, redo, wanted, .. } = &mut self.editor;
        // An edit that failed to load leaves a step that changes nothing.
        if let Some(earlier) = std::iter::from_fn(|| undo.pop_back()).find(|document| document != wanted) {
            redo.push(wanted.clone());
            // Saving must not put the earlier scene over the file that was opened after it.
            if undo.len() < self.editor.steps_before_file {
                (self.editor.file, self.editor.steps_before_file) = (None, 0);
            }
            self.amend(|document| *document = earlier);
        }
    }

    /// Makes the last undone edit again.
    pub fn redo(&mut self) {
        let Editor { undo, redo, wanted, .. } = &mut self.editor;
        if let Some(later) = std::iter::from_fn(|| redo.pop()).find(|document| document != wanted) {
            undo.push_back(wanted.clone());
            self.amend(|document| *document = later);
        }
    }

    /// The scene file that was last opened or saved.
    pub fn file(&self) -> Option<&Path> {
        self.editor.file.as_deref()
    }

    /// Says which scene file the document of [`Scene::load`] was read from, and what that file holds.
    pub fn set_file(&mut self, path: PathBuf, saved: Document) {
        self.editor.watcher.forget(&path);
        (self.editor.file, self.editor.saved) = (Some(path), saved);
        self.watch_files();
    }

    /// Whether closing would lose work: a scene file or a storyboard has been edited. Trying another count or
    /// light on a scene that has neither does not count, nor does moving the camera.
    pub fn has_unsaved_changes(&self) -> bool {
        let Editor { wanted, saved, file, .. } = &self.editor;
        let [wanted, saved] = [wanted, saved].map(|document| {
            let mut document = Document { camera: None, ..document.clone() };
            document.allow_network();
            document
        });
        wanted != saved && (file.is_some() || !wanted.steps.is_empty())
    }

    /// Writes the document, with `camera` as the view that it opens with.
    pub fn save(&mut self, path: &Path, camera: Option<Orbit>) -> Result<(), SceneError> {
        let document = Document { camera, ..self.editor.wanted.clone() };
        let warnings = document.write(path)?;
        self.warn(warnings);
        self.amend(|wanted| wanted.camera = camera);
        self.set_file(absolute(path)?, document);
        Ok(())
    }

    /// Gives a site to the document if it has none. That is no edit, and undo does not take it back.
    pub(super) fn place_where_unplaced(&mut self, location: Location) {
        let place = |document: &mut Document| {
            if document.site.origin.is_none() {
                document.site = document.site.moved_to(location);
            }
        };
        let Editor { undo, redo, saved, .. } = &mut self.editor;
        undo.iter_mut().chain(redo).chain([saved]).for_each(place);
        self.amend(place);
    }

    pub(super) fn collect_load(&mut self, wait: bool) {
        let Some(result) = self.editor.loader.take(wait) else { return };
        let Some(Loaded { value: delivery, warnings }) = self.or_tell(result) else { return self.give_up_loading() };
        let (before, site) = (self.stage.content.document.clone(), *self.swarm().site());
        let (has_new_drones, old_count) = (delivery.has_new_drones(), self.swarm().len());
        let replaced = self.stage.accept(delivery);
        self.editor.loader.discard(replaced);
        self.editor.changed_files.clear();
        self.apply_instant_settings();
        self.warn(warnings);
        self.must_move = true;
        self.checker.check_again(has_new_drones);

        let opened = self.editor.opening.take().map(|(path, saved)| self.set_file(path, saved)).is_some();
        if opened {
            self.editor.steps_before_file = self.editor.undo.len();
        }
        let now = &self.stage.content.document;
        let is_same_show = !opened && before.files == now.files && self.clock.end_s().is_some();
        let is_reread = is_same_show && !now.files.is_empty();
        if opened || before.blocked_servers() != now.blocked_servers() {
            self.warn_of_blocked_servers();
        }
        if has_new_drones {
            match self.content().duration_s() {
                end_s @ Some(_) if is_same_show => self.clock.set_end(end_s),
                end_s => self.clock.restart(end_s),
            }
            let picked = self.picked.take().filter(|_| is_same_show && self.swarm().len() == old_count);
            self.pick(picked);
            self.steer_new_drones();
        }
        self.subject_version += u64::from(opened || (has_new_drones && !is_reread) || site != *self.swarm().site());
    }

    /// Goes back to the document that is loaded.
    pub(super) fn give_up_loading(&mut self) {
        let Editor { wanted, loader, opening, changed_files, undo, .. } = &mut self.editor;
        loader.cancel();
        changed_files.clear();
        if let Some(before) = opening.take().and_then(|_| undo.back()) {
            self.stage.content.document.take_instant_settings(before);
        }
        wanted.clone_from(&self.stage.content.document);
        self.must_move = true;
        self.watch_files();
    }

    pub(super) fn reload_changed_files(&mut self) {
        let mut changed = self.editor.watcher.take_changed();
        if let Some(file) = self.editor.file.clone().filter(|file| changed.contains(file)) {
            changed.retain(|other| *other != file);
            self.reread_scene_file(&file);
        }
        if !changed.is_empty() {
            self.editor.changed_files.extend(changed);
            self.start_loading();
        }
    }

    fn reread_scene_file(&mut self, file: &Path) {
        if self.has_unsaved_changes() {
            return self.warn([format!("{} changed on disk; your unsaved edits are kept", file.display())]);
        }
        let Some(mut document) = self.or_tell(Document::read(file)) else { return };
        let now = &self.editor.wanted;
        for (new, old) in [(&mut document.imagery, &now.imagery), (&mut document.terrain, &now.terrain)] {
            // A server that the user has allowed stays allowed.
            if new.as_ref().map(|tiles| tiles.source()) == old.as_ref().map(|tiles| tiles.source()) {
                new.clone_from(old);
            }
        }
        self.editor.saved = document.clone();
        self.edit(|wanted| *wanted = document);
    }

    fn apply_instant_settings(&mut self) {
        let shown = |scene: &Self| (scene.content().placement(), scene.content().document.trails_s);
        let (before, limits) = (shown(self), self.content().document.limits);
        self.stage.content.document.take_instant_settings(&self.editor.wanted);
        if (before.0, limits) != (self.content().placement(), self.editor.wanted.limits) {
            self.checker.check_again(false);
        }
        if shown(self) != before {
            self.must_move = true;
            self.stage.reset_trails();
        }
    }

    fn start_loading(&mut self) {
        self.watch_files();
        let (content, looks, is_live) = (self.stage.content.clone(), self.stage.looks.clone(), self.live.is_some());
        let (document, changed_files) = (self.editor.wanted.clone(), self.editor.changed_files.clone());
        self.editor.loader.start(move |progress| {
            let earlier = Earlier { content: Some(&content), changed_files: &changed_files, is_live };
            Delivery::load(earlier, Some(&looks), &document, progress)
        });
    }

    pub(super) fn watch_files(&self) {
        let Editor { wanted, file, watcher, .. } = &self.editor;
        watcher.watch(wanted.paths().into_iter().chain(file.clone()).collect());
    }

    pub(super) fn warn_of_blocked_servers(&mut self) {
        let servers = self.content().document.blocked_servers();
        self.warn(servers.iter().map(|server| format!("tiles from {server} stay off until you allow the network")));
    }
}
