//! Asks for a path. It can be typed, as not every desktop has a file dialog.

use std::path::{Path, PathBuf};

use egui::{Id, Modal, Ui};

use super::{theme, waker, widgets};
use crate::job::Task;

/// What a path is asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Question {
    pub title: &'static str,
    /// What kinds of file will do.
    pub hint: &'static str,
    /// For a file to write, the extensions that it may have, the usual one first.
    pub writes: &'static [&'static str],
}

pub(super) enum Answer {
    Paths(Vec<PathBuf>),
    Cancelled,
}

/// Why a path to write to is not simply taken.
#[derive(PartialEq)]
pub(super) enum Objection {
    /// The user may agree to lose this.
    Replaces(&'static str),
    Refused(String),
}

impl Objection {
    pub const EXISTS: Self = Self::Replaces("A file of this name exists.");
}

pub(super) struct Prompt {
    question: Question,
    typed: String,
    /// The last path that could not simply be taken, and what the user is told of it.
    objection: Option<(PathBuf, Objection)>,
    dialog: Option<Task<Option<Vec<PathBuf>>>>,
    is_new: bool,
}

impl Prompt {
    pub fn new(question: Question, suggestion: &Path) -> Self {
        Self { question, typed: suggestion.display().to_string(), objection: None, dialog: None, is_new: true }
    }

    /// One that opens with an objection about its suggestion.
    pub fn objecting(question: Question, suggestion: &Path, objection: Objection) -> Self {
        Self { objection: Some((suggestion.into(), objection)), ..Self::new(question, suggestion) }
    }

    /// `options` adds controls of the caller's own, and `vet` looks at a path that is to be written.
    pub fn show(
        &mut self,
        context: &egui::Context,
        options: impl FnOnce(&mut Ui),
        vet: impl Fn(&Path) -> Option<Objection>,
    ) -> Option<Answer> {
        match self.dialog.as_mut().and_then(Task::take).and_then(Result::ok).flatten() {
            Some(paths) if self.question.writes.is_empty() => return Some(Answer::Paths(paths)),
            Some(mut paths) => {
                let path = paths.pop()?;
                self.typed = path.display().to_string();
                // The system's dialog has already asked about replacing the file.
                self.objection = Some((path, Objection::EXISTS));
                return self.confirm(vet);
            }
            None => {}
        }
        let modal = Modal::new(Id::unique("prompt")).frame(theme::dialog()).show(context, |ui| {
            ui.set_width(440.0);
            ui.heading(self.question.title);
            widgets::note(ui, self.question.hint);
            let entered = ui.horizontal(|ui| widgets::on_the_right(ui, |ui| self.path_box(ui))).inner;
            options(ui);
            let objection =
                self.objection.as_ref().filter(|(path, _)| *path == self.path()).map(|(_, objection)| objection);
            match objection {
                Some(Objection::Replaces(loss)) => _ = ui.colored_label(theme::WARNING, *loss),
                Some(Objection::Refused(why)) => _ = ui.colored_label(theme::BAD, why),
                None => {}
            }
            let replaces = matches!(objection, Some(Objection::Replaces(_)));
            ui.add_space(8.0);
            let buttons = ui.horizontal(|ui| {
                widgets::on_the_right(ui, |ui| {
                    let confirmed = ui.add(widgets::primary(if replaces { "Replace" } else { "OK" })).clicked();
                    (confirmed || entered && !replaces, ui.button("Cancel").clicked())
                })
            });
            buttons.inner
        });
        match modal.inner {
            (true, _) => self.confirm(vet),
            (_, cancelled) => (cancelled || modal.should_close()).then_some(Answer::Cancelled),
        }
    }

    /// Returns whether a path was entered.
    fn path_box(&mut self, ui: &mut Ui) -> bool {
        if ui
            .add_enabled(self.dialog.as_ref().and_then(Task::progress).is_none(), egui::Button::new("Browse…"))
            .clicked()
        {
            let (question, path) = (self.question, self.path());
            self.dialog = Some(Task::started(&waker(ui.ctx()), move |_| browse(question, &path)));
        }
        let response = ui.add(widgets::line(&mut self.typed, "Type or paste a path")).accessible_name("Path");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            response.request_focus();
        }
        widgets::entered(&response)
    }

    fn confirm(&mut self, vet: impl Fn(&Path) -> Option<Objection>) -> Option<Answer> {
        let path = Some(self.path()).filter(|path| !path.as_os_str().is_empty())?;
        let objection =
            if self.question.writes.is_empty() { None } else { vet(&path).map(|objection| (path.clone(), objection)) };
        let is_agreed = matches!(objection, Some((_, Objection::Replaces(_)))) && objection == self.objection;
        self.objection = objection;
        (self.objection.is_none() || is_agreed).then(|| Answer::Paths(vec![path]))
    }

    /// The path as a shell would take it, with the usual extension if one to write has none.
    fn path(&self) -> PathBuf {
        let typed = Path::new(self.typed.trim().trim_matches(['"', '\'']));
        let in_home = typed.strip_prefix("~").ok().zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
        let mut path = in_home.unwrap_or_else(|| typed.into());
        if let (Some(usual), None) = (self.question.writes.first(), path.extension()) {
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
