//! Asks for a path. It can be typed, as not every desktop has a file dialog.

use std::path::{Path, PathBuf};

use egui::{Button, Ui};

use super::exports::Exports;
use super::purpose::{FILE_EXISTS, Objection, Purpose, Question};
use super::{theme, waker, widgets};
use crate::job::Task;
use crate::scene::Scene;

pub(super) enum Answer {
    Paths(Vec<PathBuf>),
    Cancelled,
}

pub(super) struct Prompt {
    pub purpose: Purpose,
    typed: String,
    /// The last path that could not simply be taken, and what the user is told of it.
    objection: Option<(PathBuf, Objection)>,
    dialog: Option<Task<Option<Vec<PathBuf>>>>,
    is_new: bool,
}

impl Prompt {
    pub fn new(purpose: Purpose, suggestion: &Path, objection: Option<Objection>) -> Self {
        let objection = objection.map(|objection| (suggestion.into(), objection));
        Self { purpose, typed: suggestion.display().to_string(), objection, dialog: None, is_new: true }
    }

    pub fn show(&mut self, context: &egui::Context, scene: &Scene, exports: &mut Exports) -> Option<Answer> {
        let question = self.purpose.question();
        match self.dialog.as_mut().and_then(Task::take).and_then(Result::ok).flatten() {
            Some(paths) if question.writes.is_empty() => return Some(Answer::Paths(paths)),
            Some(mut paths) => {
                let path = paths.pop()?;
                self.typed = path.display().to_string();
                // The system's dialog has already asked about replacing the file.
                self.objection = Some((path, FILE_EXISTS));
                return self.confirm(scene);
            }
            None => {}
        }
        let modal = widgets::dialog(context, "prompt", 440.0, |ui| {
            ui.heading(question.title);
            widgets::note(ui, question.hint);
            let entered = widgets::right_aligned(ui, |ui| self.path_box(ui));
            if let Purpose::Export(export) = self.purpose {
                exports.options(ui, export);
            }
            let objection =
                self.objection.as_ref().filter(|(path, _)| *path == self.path()).map(|(_, objection)| objection);
            match objection {
                Some(Objection::Replaces(loss)) => _ = ui.colored_label(theme::WARNING, *loss),
                Some(Objection::Refused(why)) => _ = ui.colored_label(theme::BAD, why),
                None => {}
            }
            let replaces = matches!(objection, Some(Objection::Replaces(_)));
            ui.add_space(8.0);
            widgets::right_aligned(ui, |ui| {
                let confirmed = ui.add(widgets::primary(if replaces { "Replace" } else { "OK" })).clicked();
                (confirmed || entered && !replaces, ui.button("Cancel").clicked())
            })
        });
        match modal.inner {
            (true, _) => self.confirm(scene),
            (_, cancelled) => (cancelled || modal.should_close()).then_some(Answer::Cancelled),
        }
    }

    /// Returns whether a path was entered.
    fn path_box(&mut self, ui: &mut Ui) -> bool {
        let is_browsing = self.dialog.as_ref().and_then(Task::progress).is_some();
        if ui.add_enabled(!is_browsing, Button::new("Browse…")).clicked() {
            let (question, path) = (self.purpose.question(), self.path());
            self.dialog = Some(Task::started(&waker(ui.ctx()), move |_| browse(question, &path)));
        }
        let response = ui.add(widgets::line(&mut self.typed, "Type or paste a path")).accessible_name("Path");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            response.request_focus();
        }
        widgets::entered(&response)
    }

    fn confirm(&mut self, scene: &Scene) -> Option<Answer> {
        let path = Some(self.path()).filter(|path| !path.as_os_str().is_empty())?;
        if self.purpose.question().writes.is_empty() {
            return Some(Answer::Paths(vec![path]));
        }
        let objection = self.purpose.objection(scene, &path).map(|objection| (path.clone(), objection));
        // Confirming again, with the same objection on screen, agrees to the loss.
        let is_agreed = matches!(objection, Some((_, Objection::Replaces(_)))) && objection == self.objection;
        self.objection = objection;
        (self.objection.is_none() || is_agreed).then(|| Answer::Paths(vec![path]))
    }

    /// The path as a shell would take it, with the usual extension if one to write has none.
    fn path(&self) -> PathBuf {
        let typed = Path::new(self.typed.trim().trim_matches(['"', '\'']));
        let in_home = typed.strip_prefix("~").ok().zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
        let mut path = in_home.unwrap_or_else(|| typed.into());
        if let (Some(usual), None) = (self.purpose.question().writes.first(), path.extension()) {
            path.set_extension(usual);
        }
        path
    }
}

fn browse(question: Question, path: &Path) -> Option<Vec<PathBuf>> {
    let dialog = rfd::FileDialog::new().set_title(question.title);
    if question.writes.is_empty() {
        return dialog.pick_files();
    }
    let dialog = dialog.set_file_name(path.file_name().unwrap_or_default().to_string_lossy());
    Some(vec![dialog.add_filter(question.writes.join(", "), question.writes).save_file()?])
}
