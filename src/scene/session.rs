//! The [`Scene`], which passes edits from the history, through the loader, to the player.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::checker::Checker;
use super::content::{Content, Motion};
use super::document::{Document, Role};
use super::error::{Message, Messages, SceneError, absolute};
use super::history::{History, Revision};
use super::loader::{Loader, Purpose};
use super::player::Player;
use super::stage::Stage;
use crate::camera::Orbit;
use crate::formation::Step;
use crate::job::{Loaded, Progress, Setting, Waker, WarningKind};
use crate::swarm::Swarm;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// A document that is edited while it plays. Slow work runs in the background: the last request wins, and one that
/// fails leaves the scene as it was, with a [`Message`]. Call [`Scene::advance`] once a frame.
pub struct Scene {
    /// The clock, the stage and the picked drone.
    pub player: Player,
    history: History,
    loader: Loader,
    checker: Checker,
    #[cfg(feature = "desktop")]
    watcher: super::watcher::Watcher,
    waker: Waker,
    messages: Messages,
}

impl Scene {
    /// Loads a document on this thread, and starts to play it.
    pub fn load(document: Document, progress: &Progress) -> Result<Self, SceneError> {
        Ok(Self::new(Stage::load(&document, progress)?))
    }

    /// A scene whose drones are a live fleet's. Without a site in `document`, the first fix gives one.
    /// Stale vehicles shine dim grey, and those that are too close red. `options.wake` is the scene's to set.
    #[cfg(feature = "live")]
    pub fn live(
        document: Document,
        options: crate::live::LiveOptions,
        progress: &Progress,
    ) -> Result<Self, SceneError> {
        let mut scene = Self::new(Stage::load_first(&document, true, progress)?);
        let waker = scene.waker.clone();
        let options = crate::live::LiveOptions { wake: Some(Box::new(move || waker.wake())), ..options };
        scene.player.live = Some(super::player::Live::new(crate::live::Fleet::start(options, scene.swarm().site())?));
        Ok(scene)
    }

    fn new(Loaded { value: stage, warnings }: Loaded<Stage>) -> Self {
        let waker = Waker::default();
        let mut scene = Self {
            history: History::new(stage.content.document.clone()),
            loader: Loader::new(&waker),
            player: Player::new(stage, &waker),
            checker: Checker::new(&waker),
            #[cfg(feature = "desktop")]
            watcher: super::watcher::Watcher::new(&waker),
            waker,
            messages: Messages::default(),
        };
        scene.checker.request(&scene.player.stage.content);
        scene.messages.warn(warnings);
        scene.warn_of_blocked_servers();
        scene.watch_files();
        scene
    }

    /// Sets what is woken when [`Scene::advance`] has news, such as finished work or a changed file.
    pub fn set_waker(&mut self, waker: &Waker) {
        self.waker.set(waker);
    }

    /// From now on, refuses what has more drones than a [renderer can draw](crate::render::Renderer::max_drones).
    pub fn set_max_drones(&mut self, count: usize) {
        self.loader.max_drones = count;
    }

    /// The settings as last edited, whether or not they are loaded yet.
    pub fn document(&self) -> &Document {
        &self.history.current.document
    }

    /// What can be undone, and what is saved.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The safety check, which runs by itself.
    pub fn checker(&self) -> &Checker {
        &self.checker
    }

    /// Starts the check of a show that is [too large](Checker::MAX_UNASKED_DRONES) for it to run by itself.
    pub fn check_now(&mut self) {
        self.checker.insist(&self.player.stage.content);
    }

    /// What is loaded now. It lags [`Scene::document`] while work is under way.
    pub fn content(&self) -> &Content {
        &self.player.stage.content
    }

    /// The drones as of the last [`Scene::advance`].
    pub fn swarm(&self) -> &Swarm {
        &self.player.stage.swarm
    }

    /// What the user has not been told yet.
    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages.0)
    }

    /// Collects finished work, runs the clocks by `real_s` seconds and moves the drones if they have changed.
    /// Returns how soon the next frame is needed: at once while anything moves, and `None` if only news can tell.
    pub fn advance(&mut self, real_s: f64) -> Option<Duration> {
        let mut waits = Vec::new();
        #[cfg(feature = "desktop")]
        waits.extend(self.reload_changed_files());
        self.collect_load();
        let real_s = if real_s.is_finite() { real_s.max(0.0) } else { 0.0 };
        waits.extend(self.player.advance(real_s, &mut self.messages).then_some(Duration::ZERO));
        #[cfg(feature = "live")]
        waits.extend(self.poll_live());
        self.messages.ok(self.checker.poll());
        waits.extend(self.progress().or(self.checker.progress()).map(|_| PROGRESS_INTERVAL));
        waits.into_iter().min()
    }

    /// The loading or planning that is under way.
    pub fn progress(&self) -> Option<&Progress> {
        self.loader.progress().or(self.player.progress())
    }

    /// Gives up the loading or planning that is under way.
    pub fn cancel_work(&mut self) {
        self.loader.cancel();
        self.player.cancel_work();
        self.revert();
    }

    /// Blocks until all background work is done and shown.
    pub fn finish_work(&mut self) {
        loop {
            self.loader.wait();
            self.advance(0.0);
            self.player.wait();
            self.checker.wait();
            if self.progress().or(self.checker.progress()).is_none() {
                return;
            }
        }
    }

    /// Changes the document, as one step of undo. Light, bearing and trails apply at once; for the rest,
    /// only what differs is loaded, in the background. An edit that changes nothing costs nothing.
    /// One that closes the show or logs starts an unnamed document.
    pub fn edit(&mut self, change: impl FnOnce(&mut Document)) {
        if let Some(revision) = self.history.changed(change, &mut self.messages) {
            self.edit_to(revision, Purpose::Edit);
        }
    }

    /// As [`Scene::edit`], but part of the last step of undo: for all but the first change of a drag.
    pub fn amend(&mut self, change: impl FnOnce(&mut Document)) {
        if let Some(revision) = self.history.changed(change, &mut self.messages) {
            self.go_to(revision, Purpose::Edit);
        }
    }

    /// Takes back the last edit.
    pub fn undo(&mut self) {
        if let Some(earlier) = self.history.undo() {
            self.go_to(earlier, Purpose::Edit);
        }
    }

    /// Makes the last undone edit again.
    pub fn redo(&mut self) {
        if let Some(later) = self.history.redo() {
            self.go_to(later, Purpose::Edit);
        }
    }

    /// Opens dropped or chosen files, each in its [`Role`]. A scene file replaces the document; a show or log
    /// starts an unnamed one in the same surroundings. Both can be undone.
    pub fn open(&mut self, paths: &[PathBuf]) {
        match self.history.opened(paths, self.is_live(), &mut self.messages) {
            Ok(revision) if paths.iter().any(|path| Role::is_scene_file(path)) => {
                self.edit_to(revision, Purpose::OtherScene)
            }
            Ok(revision) => self.edit_to(revision, Purpose::Edit),
            Err(error) => self.messages.fail(error),
        }
    }

    /// Starts an unnamed document with the default settings, in a step that can be undone.
    pub fn reset(&mut self) {
        // A live fleet stays where it is on Earth.
        let site = if self.is_live() { self.document().site } else { Default::default() };
        let document = Document { site, ..Document::default() };
        let revision = self.history.other_scene(document, None, Document::default(), &mut self.messages);
        self.edit_to(revision, Purpose::OtherScene);
        self.player.cruise();
    }

    /// Opens the work with its changes unsaved, in a step that can be undone. Its servers are off, as any file's are.
    /// The load may yet fail, so keep the copy until it is done.
    #[cfg(feature = "desktop")]
    pub fn recover(&mut self, copy: &super::history::RecoveryCopy) -> Result<(), SceneError> {
        copy.document().validate()?;
        let (document, path) = (copy.document().clone(), copy.file().map(Path::to_owned));
        let revision = self.history.other_scene(document, path, copy.saved.clone(), &mut self.messages);
        self.messages.warn(copy.warnings.clone());
        self.edit_to(revision, Purpose::OtherScene);
        Ok(())
    }

    /// Says which scene file the document of [`Scene::load`] was read from, and what that file holds.
    pub fn set_file(&mut self, path: PathBuf, saved: Document) {
        self.history.set_file(path, saved);
        self.watch_files();
    }

    /// Writes the document, with `camera` as the view that it opens with, and with the comments and order of its
    /// [file](History::file). It fails with a [`Conflict`](super::Conflict) where that would lose what `path` holds.
    pub fn save(&mut self, path: &Path, camera: Option<Orbit>) -> Result<(), SceneError> {
        match self.history.conflict(path)? {
            Some(conflict) => Err(SceneError::Conflict(path.into(), conflict)),
            None => self.save_over(path, camera),
        }
    }

    /// As [`Scene::save`], for when the user has agreed to the conflict.
    pub fn save_over(&mut self, path: &Path, camera: Option<Orbit>) -> Result<(), SceneError> {
        self.messages.warn(self.history.write(path, camera)?);
        self.amend(|document| document.camera = camera);
        self.set_file(absolute(path)?, self.document().clone());
        Ok(())
    }

    /// Sends the drones from where they are to text or a logo, which is not part of the document. An open show is
    /// closed first. A storyboard gains it as its last step instead, and plays on from there. Both can be undone.
    pub fn fly_to(&mut self, step: Step) {
        if self.is_live() {
            return self.messages.fail(SceneError::Setting("a live fleet is only watched, never sent".into()));
        } else if let Err(error) = step.validate() {
            return self.messages.fail(error);
        }
        self.edit(|document| document.files.clear());
        let (index, mut revision) = (self.document().steps.len(), self.history.current.clone());
        if index == 0 {
            return self.player.fly_to(step);
        }
        revision.document.steps.push(step);
        self.edit_to(revision, Purpose::NewStep(index));
        let added = format!("added to the storyboard as step {}; undo takes it back", index + 1);
        self.messages.warn([WarningKind::Changed.of(added)]);
    }

    /// Sends the drones back to their cruise. An open show is closed; a storyboard stays, with a message.
    pub fn cruise(&mut self) {
        self.edit(|document| document.files.clear());
        if self.document().steps.is_empty() {
            return self.player.cruise();
        }
        let refusal = "the drones fly the storyboard; to cruise, remove its steps or start a new scene";
        self.messages.warn([WarningKind::Changed.of(refusal)]);
    }

    fn is_live(&self) -> bool {
        matches!(self.content().motion, Motion::Live)
    }

    /// Goes to a valid revision, as one step of undo.
    fn edit_to(&mut self, revision: Revision, purpose: Purpose) {
        if revision != self.history.current {
            self.history.begin_step();
        }
        self.go_to(revision, purpose);
    }

    fn go_to(&mut self, revision: Revision, purpose: Purpose) {
        let before = std::mem::replace(&mut self.history.current, revision);
        self.follow_document(&before.document, purpose);
    }

    /// Brings the stage from `before` to the current document: at once as far as it can, and the rest by a load.
    fn follow_document(&mut self, before: &Document, purpose: Purpose) {
        let needs_load = purpose != Purpose::Edit || !self.document().loads_like(before);
        if !needs_load && self.loader.progress().is_none() {
            self.history.mark_shown();
        }
        // The stage's document is what a failed load goes back to, so it takes nothing from another scene.
        if self.history.is_shown() {
            self.apply_instant_settings();
        }
        if needs_load {
            self.loader.start(&self.player.stage, &self.history.current.document, purpose, Vec::new());
        }
        self.watch_files();
    }

    fn apply_instant_settings(&mut self) {
        let (place, limits) = (self.content().place(), self.content().document.limits);
        self.player.stage.take_instant_settings(&self.history.current.document);
        let content = &self.player.stage.content;
        if place.moved_show().is_none() && content.document.files == self.history.current.document.files {
            self.messages.warn(content.place().moved_show());
        }
        if (place, limits) != (content.place(), content.document.limits) {
            self.checker.request(content);
        }
    }

    fn collect_load(&mut self) {
        let Some((purpose, result)) = self.loader.take() else { return };
        let Some(Loaded { value: update, warnings }) = self.messages.ok(result) else { return self.revert() };
        let blocked_before = self.content().document.blocked_servers();
        if update.has_new_drones() {
            self.checker.forget();
        }
        self.player.update(update, purpose == Purpose::OtherScene);
        if let Purpose::NewStep(index) = purpose {
            self.player.play_flight_to(index);
        }
        let has_location = self.content().place().location.is_some();
        self.history.current.document.settle_site(has_location);
        self.history.mark_shown();
        self.apply_instant_settings();
        self.checker.request(&self.player.stage.content);
        self.messages.warn(warnings);
        if purpose == Purpose::OtherScene || blocked_before != self.content().document.blocked_servers() {
            self.warn_of_blocked_servers();
        }
    }

    /// Goes back to the document that is loaded.
    fn revert(&mut self) {
        self.history.revert(&self.player.stage.content.document);
        self.player.note_failed_load();
        self.watch_files();
    }

    fn warn_of_blocked_servers(&mut self) {
        for server in self.content().document.blocked_servers() {
            let warning = WarningKind::Skipped.of(format!("tiles from {server} stay off until you allow the network"));
            self.messages.warn([warning.with_settings(&[Setting::AllowNetwork])]);
        }
    }

    fn watch_files(&mut self) {
        #[cfg(feature = "desktop")]
        self.watcher
            .watch(self.document().paths().into_iter().chain(self.history.file().map(Path::to_owned)).collect());
    }

    /// Returns how soon to look again, if a change has yet to settle or a file is missing.
    #[cfg(feature = "desktop")]
    fn reload_changed_files(&mut self) -> Option<Duration> {
        let (own, others): (Vec<_>, Vec<_>) =
            self.watcher.take_changed().into_iter().partition(|path| self.history.file() == Some(path));
        if let Some(revision) = own.first().and_then(|_| self.history.reread(&mut self.messages)) {
            self.edit_to(revision, Purpose::Edit);
        }
        if !others.is_empty() {
            self.loader.start(&self.player.stage, &self.history.current.document, Purpose::Edit, others);
        }
        self.watcher.next_look()
    }

    #[cfg(feature = "live")]
    fn poll_live(&mut self) -> Option<Duration> {
        let limit_m = self.document().limits.or(Default::default()).min_distance_m;
        let next_poll = self.player.poll_live(limit_m, &mut self.messages);
        let (fix, before) = (self.player.live_fleet()?.suggested_site(), self.document().clone());
        if fix.is_some_and(|fix| self.history.note_fix(fix)) {
            self.follow_document(&before, Purpose::Edit);
        }
        next_poll
    }
}
