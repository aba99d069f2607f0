//! Changing a scene's document, and loading what changed.

use std::path::PathBuf;

use super::content::Earlier;
use super::history::{History, Revision};
use super::stage::Delivery;
use super::watcher::Watcher;
use super::worker::{Waker, Worker};
use super::{Document, Scene, SceneError};
use crate::job::Loaded;
use crate::show::Location;

pub(super) struct Editor {
    pub history: History,
    pub loader: Worker<Loaded<Delivery>>,
    pub watcher: Watcher,
    /// Those that have changed on disk since the last load.
    pub changed_files: Vec<PathBuf>,
    /// Whether the load that is under way is of a scene file that the user opened.
    pub is_opening: bool,
}

impl Editor {
    pub fn new(document: Document, waker: &Waker) -> Result<Self, SceneError> {
        Ok(Self {
            history: History::new(document),
            loader: Worker::new(waker),
            watcher: Watcher::start(waker.clone()).map_err(|error| SceneError::Background(error.to_string()))?,
            changed_files: Vec::new(),
            is_opening: false,
        })
    }
}

impl Scene {
    /// The settings as last edited, whether or not they are loaded yet.
    pub fn document(&self) -> &Document {
        &self.editor.history.wanted.document
    }

    /// Changes the document, as one step of undo. Light, bearing and trails apply at once; for the rest,
    /// only what differs is loaded, in the background. An edit that changes nothing costs nothing.
    /// One that closes the show or logs starts an unnamed document.
    pub fn edit(&mut self, change: impl FnOnce(&mut Document)) {
        if let Some(revision) = self.changed_by(change) {
            self.edit_to(revision);
        }
    }

    /// As [`Scene::edit`], but part of the last step of undo: for all but the first change of a drag.
    pub fn amend(&mut self, change: impl FnOnce(&mut Document)) {
        if let Some(revision) = self.changed_by(change) {
            self.go_to(revision);
        }
    }

    /// Whether there is an edit to undo.
    pub fn can_undo(&self) -> bool {
        self.editor.history.can_undo()
    }

    /// Whether there is an undone edit to make again.
    pub fn can_redo(&self) -> bool {
        self.editor.history.can_redo()
    }

    /// Takes back the last edit.
    pub fn undo(&mut self) {
        if let Some(earlier) = self.editor.history.undo() {
            self.go_to(earlier);
        }
    }

    /// Makes the last undone edit again.
    pub fn redo(&mut self) {
        if let Some(later) = self.editor.history.redo() {
            self.go_to(later);
        }
    }

    /// Gives a site to the document if it has none. That is no edit, and undo does not take it back.
    pub(super) fn place_where_unplaced(&mut self, location: Location) {
        let place = |document: &mut Document| {
            if document.site.origin.is_none() {
                document.site = document.site.moved_to(location);
            }
        };
        self.amend(place);
        self.editor.history.rewrite(place);
    }

    /// `None` if the change does nothing, or is refused.
    fn changed_by(&mut self, change: impl FnOnce(&mut Document)) -> Option<Revision> {
        let mut revision = self.editor.history.wanted.clone();
        change(&mut revision.document);
        if revision.document == *self.document() {
            return None;
        }
        self.or_tell(revision.document.validate())?;
        if revision.document.files.is_empty() && !self.document().files.is_empty() {
            // Saving must not take the show out of its scene file.
            revision.file = self.next_file(None, Document::default());
        }
        Some(revision)
    }

    /// Goes to a valid revision, as one step of undo.
    pub(super) fn edit_to(&mut self, revision: Revision) {
        if revision != self.editor.history.wanted {
            self.editor.history.begin_step();
            self.go_to(revision);
        }
    }

    fn go_to(&mut self, revision: Revision) {
        let before = std::mem::replace(&mut self.editor.history.wanted, revision);
        self.apply_instant_settings();
        self.watch_files();
        if !self.document().loads_like(&before.document) {
            self.start_loading();
        }
        let Editor { history, loader, .. } = &mut self.editor;
        if loader.progress().is_none() {
            history.note_loaded();
        } else if history.wanted.file == history.loaded.file {
            history.loaded.document.take_instant_settings(&history.wanted.document);
        }
    }

    pub(super) fn start_loading(&mut self) {
        let (content, looks, is_live) = (self.stage.content.clone(), self.stage.looks.clone(), self.live.is_some());
        let (document, changed_files) = (self.document().clone(), self.editor.changed_files.clone());
        self.editor.loader.start(move |progress| {
            let earlier = Earlier { content: Some(&content), changed_files: &changed_files, is_live };
            Delivery::load(earlier, Some(&looks), &document, progress)
        });
    }

    pub(super) fn collect_load(&mut self, wait: bool) {
        let Some(result) = self.editor.loader.take(wait) else { return };
        let Some(Loaded { value: delivery, warnings }) = self.or_tell(result) else { return self.give_up_loading() };
        let (before, site) = (self.stage.content.document.clone(), *self.swarm().site());
        let (has_new_drones, old_count) = (delivery.has_new_drones(), self.swarm().len());
        let replaced = self.stage.accept(delivery);
        self.editor.loader.discard(replaced);
        self.editor.changed_files.clear();
        self.editor.history.wanted.document.settle_site(self.stage.content.location().is_some());
        self.editor.history.note_loaded();
        self.apply_instant_settings();
        self.warn(warnings);
        self.must_move = true;
        self.checker.check_again(has_new_drones);

        let (opened, now) = (std::mem::take(&mut self.editor.is_opening), &self.stage.content.document);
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
        }
        self.steer_after_load(has_new_drones);
        self.subject_version += u64::from(opened || (has_new_drones && !is_reread) || site != *self.swarm().site());
    }

    /// Goes back to the document that is loaded.
    pub(super) fn give_up_loading(&mut self) {
        let Editor { history, loader, changed_files, is_opening, .. } = &mut self.editor;
        loader.cancel();
        changed_files.clear();
        (history.wanted, *is_opening) = (history.loaded.clone(), false);
        self.apply_instant_settings();
        self.watch_files();
        self.steer_after_load(false);
    }

    pub(super) fn warn_of_blocked_servers(&mut self) {
        let servers = self.content().document.blocked_servers();
        self.warn(servers.iter().map(|server| format!("tiles from {server} stay off until you allow the network")));
    }

    fn apply_instant_settings(&mut self) {
        let shown = |scene: &Self| (scene.content().placement(), scene.content().document.trails_s);
        let checked = |scene: &Self| (scene.content().document.site, scene.content().document.limits);
        let (before, checked_before, was_replaced) =
            (shown(self), checked(self), self.content().replaced_location().is_some());
        self.stage.content.document.take_instant_settings(&self.editor.history.wanted.document);
        if !was_replaced && self.content().document.files == self.document().files {
            self.warn(self.content().replaced_location());
        }
        if checked(self) != checked_before {
            self.checker.check_again(false);
        }
        if shown(self) != before {
            self.must_move = true;
            self.stage.reset_trails();
        }
    }
}
