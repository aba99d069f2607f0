//! The documents that undo and redo lead to, each with the scene file that it belongs in.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use super::Document;

const UNDO_STEPS: usize = 200;

/// A document never parts from its file, so that saving cannot put one scene over another.
#[derive(Clone, PartialEq)]
pub(super) struct Revision {
    pub document: Document,
    pub file: Arc<SceneFile>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct SceneFile {
    /// `None` until the scene is saved.
    pub path: Option<PathBuf>,
    /// What the file holds, or else what the scene started as.
    pub saved: Document,
    /// Tells apart the scenes that have no path.
    pub number: u64,
    /// Whether it took the place of unsaved work, which only undo still leads to.
    pub hides_unsaved_work: bool,
}

impl SceneFile {
    fn is_same_scene(&self, other: &Self) -> bool {
        self.path == other.path && (self.path.is_some() || self.number == other.number)
    }
}

impl Revision {
    /// Whether a scene file or a storyboard differs from what is saved, in more than the camera; or a show has been
    /// given a place, zones or limits since it was opened.
    pub fn is_edited(&self) -> bool {
        let [wanted, saved] = [&self.document, &self.file.saved].map(|document| {
            let mut document = Document { camera: None, ..document.clone() };
            document.allow_network();
            document
        });
        if self.file.path.is_some() || !wanted.steps.is_empty() {
            return wanted != saved;
        }
        // A show without a location of its own takes the earlier site once it is loaded.
        let is_moved = ![saved.site, saved.site.over(saved.earlier_site.unwrap_or_default())].contains(&wanted.site);
        let [wanted_rules, saved_rules] = [&wanted, &saved].map(|d| (&d.fences, &d.keep_out, &d.buildings, d.limits));
        !wanted.files.is_empty() && (is_moved || wanted_rules != saved_rules)
    }
}

pub(super) struct History {
    /// As last edited.
    pub wanted: Revision,
    /// What a load that fails goes back to.
    pub loaded: Revision,
    undo: VecDeque<Revision>,
    redo: Vec<Revision>,
}

impl History {
    pub fn new(document: Document) -> Self {
        let wanted = Revision { file: Arc::new(SceneFile { saved: document.clone(), ..Default::default() }), document };
        Self { loaded: wanted.clone(), wanted, undo: VecDeque::new(), redo: Vec::new() }
    }

    /// The last revision of each scene that has unsaved changes, the wanted one last.
    pub fn unsaved(&self) -> Vec<&Revision> {
        let hidden = self.undo.iter().rev().filter(|_| self.wanted.file.hides_unsaved_work);
        let mut latest: Vec<&Revision> = Vec::new();
        for revision in [&self.wanted].into_iter().chain(hidden) {
            if !latest.iter().any(|later| later.file.is_same_scene(&revision.file)) {
                latest.push(revision);
            }
        }
        latest.into_iter().rev().filter(|revision| revision.is_edited()).collect()
    }

    /// Makes the wanted revision the one that undo goes back to.
    pub fn begin_step(&mut self) {
        self.redo.clear();
        self.undo.push_back(self.wanted.clone());
        if self.undo.len() > UNDO_STEPS {
            self.undo.pop_front();
        }
    }

    // An edit that failed to load leaves a step that changes nothing, which these pass over.

    pub fn can_undo(&self) -> bool {
        self.undo.iter().any(|revision| *revision != self.wanted)
    }

    pub fn can_redo(&self) -> bool {
        self.redo.iter().any(|revision| *revision != self.wanted)
    }

    /// The revision to go back to.
    pub fn undo(&mut self) -> Option<Revision> {
        let earlier = std::iter::from_fn(|| self.undo.pop_back()).find(|revision| *revision != self.wanted)?;
        self.redo.push(self.wanted.clone());
        Some(earlier)
    }

    /// The revision to go on to.
    pub fn redo(&mut self) -> Option<Revision> {
        let later = std::iter::from_fn(|| self.redo.pop()).find(|revision| *revision != self.wanted)?;
        self.undo.push_back(self.wanted.clone());
        Some(later)
    }

    /// The wanted revision is now the one that is shown.
    pub fn note_loaded(&mut self) {
        self.loaded = self.wanted.clone();
        self.set_file(self.wanted.file.clone());
    }

    /// Gives `file` to all revisions of the wanted one's scene, and to those that had the same path already.
    pub fn set_file(&mut self, file: Arc<SceneFile>) {
        let old = self.wanted.file.clone();
        let all = self.undo.iter_mut().chain(&mut self.redo).chain([&mut self.loaded, &mut self.wanted]);
        for revision in all.filter(|revision| revision.file.is_same_scene(&old) || revision.file.is_same_scene(&file)) {
            revision.file = file.clone();
        }
    }

    /// Changes the past, so that a change of the wanted document cannot be undone and does not count as unsaved.
    pub fn rewrite(&mut self, change: impl Fn(&mut Document)) {
        for revision in self.undo.iter_mut().chain(&mut self.redo).chain([&mut self.wanted]) {
            change(&mut revision.document);
            change(&mut Arc::make_mut(&mut revision.file).saved);
        }
    }
}
