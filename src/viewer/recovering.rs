//! Keeping recovery copies, and offering those that an earlier window has left.

use std::path::PathBuf;

use egui::{Button, Label, RichText, Ui};

use super::editor::Editor;
use super::messages::Tone;
use super::{waker, widgets};
use crate::formation::Step;
use crate::job::Task;
use crate::scene::{Recovery, RecoveryCopy, View};

const STEPS_NAMED: usize = 6;

pub(super) struct Recovering {
    recovery: Recovery,
    search: Option<Task<Vec<RecoveryCopy>>>,
    /// The last one is on offer.
    found: Vec<RecoveryCopy>,
    /// The one that is being opened.
    opening: Option<RecoveryCopy>,
}

#[derive(Clone, Copy)]
enum Choice {
    Recover,
    Later,
    Discard,
}

impl Recovering {
    pub fn new(context: &egui::Context, folder: PathBuf, offers: bool) -> Self {
        let recovery = Recovery::in_folder(folder.clone());
        let search = offers.then(|| Task::started(&waker(context), move |_| RecoveryCopy::find(&folder)));
        Self { recovery, search, found: Vec::new(), opening: None }
    }

    /// Call it at the end of each frame, after all edits.
    pub fn update(&mut self, context: &egui::Context, editor: &mut Editor) {
        self.found.extend(self.search.as_mut().and_then(Task::take).and_then(Result::ok).into_iter().flatten());
        if editor.scene.progress().is_none()
            && let Some(copy) = self.opening.take()
        {
            self.finish_opening(copy, editor);
        }
        if let Some(choice) = self.found.last().and_then(|copy| offer(context, copy)) {
            match (choice, self.found.pop()) {
                (Choice::Discard, Some(copy)) => copy.discard(),
                (Choice::Recover, Some(copy)) => {
                    editor.view.rig.await_subject(View::Opening);
                    self.opening = editor.messages.ok(editor.scene.recover(&copy)).map(|()| copy);
                    // The others wait for the next window.
                    self.found.clear();
                }
                _ => {}
            }
            context.request_repaint();
        }
        if let Some(warning) = self.recovery.keep(editor.scene.history()) {
            editor.messages.warn(&warning);
        }
    }

    /// The copies stay unless the user has closed the window, and so has saved the work or let it go.
    pub fn finish(self, was_closed: bool) {
        if was_closed {
            self.recovery.discard();
        }
    }

    fn finish_opening(&mut self, copy: RecoveryCopy, editor: &mut Editor) {
        if editor.scene.history().file() == copy.file() && editor.scene.document() == copy.document() {
            self.recovery.take_over(copy, editor.scene.history());
        } else {
            editor.messages.add(Tone::Warning, format!("The unsaved work is still in {}", copy.path().display()));
        }
    }
}

fn offer(context: &egui::Context, copy: &RecoveryCopy) -> Option<Choice> {
    let when =
        jiff::ZonedDateTime::try_from(copy.written_at()).map(|at| at.strftime(" on %-d %B at %H:%M").to_string());
    let name = copy.file().map_or("An unnamed scene".into(), widgets::file_name);
    let steps = &copy.document().steps;
    let named: Vec<_> = steps.iter().take(STEPS_NAMED).map(Step::name).collect();
    let modal = widgets::dialog(context, "recovery", 380.0, |ui| {
        ui.heading("Recover unsaved work?");
        ui.label(format!("{name} was edited{}, and its window ended before it was saved.", when.unwrap_or_default()));
        if !named.is_empty() {
            let more = if steps.len() > named.len() { " · …" } else { "" };
            ui.add(Label::new(RichText::new(named.join(" · ") + more).weak()).truncate());
        }
        ui.add_space(8.0);
        let mut choice = None;
        let mut button = |ui: &mut Ui, button, meaning| choice = ui.add(button).clicked().then_some(meaning).or(choice);
        ui.horizontal(|ui| {
            button(ui, Button::new("Discard"), Choice::Discard);
            widgets::on_the_right(ui, |ui| {
                button(ui, widgets::primary("Recover"), Choice::Recover);
                button(ui, Button::new("Not now"), Choice::Later);
            });
        });
        choice
    });
    modal.inner.or(modal.should_close().then_some(Choice::Later))
}
