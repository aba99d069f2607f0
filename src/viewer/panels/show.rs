//! What moves the drones: a storyboard, an opened show or log, or a live fleet.

use egui::Ui;

use super::storyboard::StoryboardPanel;
use super::{live, log};
use crate::scene::{Document, View};
use crate::viewer::editor::Editor;
use crate::viewer::purpose::Purpose;
use crate::viewer::theme::ROW_HEIGHT;
use crate::viewer::widgets::{clock, entry_row, figure, grouped, list_item, note, section, wide};

pub(super) fn ui(ui: &mut Ui, editor: &mut Editor, storyboard: &mut StoryboardPanel) {
    if editor.scene.player.live_fleet().is_some() {
        // First, as the lists below come and go, and would move the box from under the user's typing.
        finder(ui, editor);
        return live::ui(ui, editor);
    }
    editor.edit(ui, |ui, editor, document| {
        if document.files.is_empty() {
            storyboard.ui(ui, editor, &mut document.steps);
            section(ui, "Shows and logs");
            note(ui, "Skybrush shows; CSV, CZML and MAVLink logs");
            if ui.button("Open…").clicked() {
                editor.ask_for(Purpose::Open);
            }
        } else {
            opened(ui, editor, document);
        }
        ui.collapsing("How logs are read", |ui| log::options(ui, &mut document.log));
    });
    finder(ui, editor);
}

fn opened(ui: &mut Ui, editor: &mut Editor, document: &mut Document) {
    section(ui, "File");
    if editor.file_row(ui, "Drones from", Some(&document.files[0]), "", Purpose::Open) {
        editor.view.rig.await_subject(View::Whole);
        return document.files.clear();
    } else if document.files.len() > 1 {
        note(ui, format!("and {} more", document.files.len() - 1));
    }
    let content = editor.scene.content();
    if content.document().files != document.files {
        return;
    }
    let Some(show) = content.show().cloned() else { return };
    if let Some(title) = &show.title {
        figure(ui, "Title", title);
    }
    figure(ui, "Drones", grouped(show.tracks.len()));
    figure(ui, "Length", clock(content.duration_s().unwrap_or_default()));
    if let Some(start) = show.start {
        figure(ui, "Starts", format!("{start:.0}"));
    }
    if !content.notes().is_empty() {
        section(ui, "Assumed or skipped");
        content.notes().iter().for_each(|warning| note(ui, &warning.text));
    }
    if !show.cues.is_empty() {
        section(ui, "Cues");
        let list = egui::ScrollArea::vertical().id_salt("cues").max_height(8.0 * ROW_HEIGHT);
        list.show_rows(ui, ROW_HEIGHT, show.cues.len(), |ui, rows| {
            for cue in &show.cues[rows] {
                if wide(ui, list_item(&cue.name, clock(cue.time_s))).clicked() {
                    editor.scene.player.clock.seek(cue.time_s);
                }
            }
        });
    }
}

fn finder(ui: &mut Ui, editor: &mut Editor) {
    section(ui, "Find a drone");
    if let Some(name) = entry_row(ui, "Name", "", "All or part of its name") {
        let found = editor.scene.player.find(&name).ok_or_else(|| format!("no drone is called {name:?}"));
        if let Some(id) = editor.messages.ok(found) {
            editor.scene.player.pick(Some(id));
            editor.view.rig.show(View::Follow(id));
        }
    }
}
