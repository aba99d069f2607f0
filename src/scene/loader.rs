//! Loading, in the background, what a document needs beyond what the stage has.

use std::path::PathBuf;

use super::content::{Earlier, Motion};
use super::document::Document;
use super::error::SceneError;
use super::stage::{Stage, StageUpdate};
use crate::MAX_DRONES;
use crate::job::{Loaded, Progress, Task, Waker};
use crate::render::TooManyForDevice;

/// Why a document is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Edit,
    /// This step was added to the storyboard, and its flight is to be played.
    NewStep(usize),
    OtherScene,
}

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Loading {
        purpose: Purpose,
        /// Those that have changed on disk since the stage read them.
        changed_files: Vec<PathBuf>,
    },
}

pub(super) struct Loader {
    pub max_drones: usize,
    state: State,
    task: Task<Result<Loaded<StageUpdate>, SceneError>>,
}

impl Loader {
    pub fn new(waker: &Waker) -> Self {
        Self { max_drones: MAX_DRONES, state: State::Idle, task: Task::new(waker) }
    }

    /// Replaces any unfinished load, and takes over what that was for.
    pub fn start(&mut self, stage: &Stage, document: &Document, mut purpose: Purpose, mut changed_files: Vec<PathBuf>) {
        if let State::Loading { purpose: earlier, changed_files: also_changed } = std::mem::take(&mut self.state) {
            if purpose == Purpose::Edit || earlier == Purpose::OtherScene {
                purpose = earlier;
            }
            changed_files.extend(also_changed);
        }
        log::debug!("loading for {purpose:?}; changed on disk: {changed_files:?}");
        self.state = State::Loading { purpose, changed_files: changed_files.clone() };
        let (content, assets, document) = (stage.content.clone(), stage.assets.clone(), document.clone());
        let max_drones = self.max_drones;
        self.task.start(move |progress| {
            // A fleet is refused before it is planned; a file's drones are known only once it is read.
            let planned = if document.files.is_empty() { document.fleet.count } else { 0 };
            TooManyForDevice::check(planned, max_drones)?;
            let is_live = matches!(content.motion, Motion::Live);
            let earlier = Earlier { content: Some(&content), changed_files: &changed_files, is_live };
            let loaded = StageUpdate::load(earlier, Some(&assets), &document, progress)?;
            TooManyForDevice::check(loaded.value.content.drone_count(), max_drones)?;
            Ok(loaded)
        });
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.task.progress()
    }

    pub fn wait(&self) {
        self.task.wait();
    }

    pub fn cancel(&mut self) {
        self.task.cancel();
        self.state = State::Idle;
    }

    /// The result of the latest load, once.
    pub fn take(&mut self) -> Option<(Purpose, Result<Loaded<StageUpdate>, SceneError>)> {
        let result = self.task.take()?.unwrap_or_else(|panicked| Err(panicked.into()));
        let State::Loading { purpose, .. } = std::mem::take(&mut self.state) else { return None };
        Some((purpose, result))
    }
}
