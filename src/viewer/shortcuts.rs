//! The keys, and the page that lists them.

use egui::{Key, KeyboardShortcut, Modifiers, RichText, Ui};

use super::editor::Editor;
use super::exports::ExportKind;
use super::fonts::bold;
use super::purpose::Purpose;
use super::widgets;
use crate::scene::View;

struct Shortcut(Modifiers, Key, &'static str, fn(&mut Editor));

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const COMMAND: Modifiers = Modifiers::COMMAND;

/// egui lets a shortcut without Shift match a key with it, so those with Shift come first.
const SHORTCUTS: [Shortcut; 18] = [
    Shortcut(PLAIN, Key::Space, "Play or pause", |editor| {
        editor.scene.player.clock.set_playing(!editor.scene.player.clock.is_playing())
    }),
    Shortcut(SHIFT, Key::ArrowLeft, "Previous cue", |editor| editor.scene.player.seek_cue(false)),
    Shortcut(SHIFT, Key::ArrowRight, "Next cue", |editor| editor.scene.player.seek_cue(true)),
    Shortcut(PLAIN, Key::ArrowLeft, "One frame back", |editor| editor.scene.player.clock.step(-1)),
    Shortcut(PLAIN, Key::ArrowRight, "One frame on", |editor| editor.scene.player.clock.step(1)),
    Shortcut(PLAIN, Key::Home, "Back to the start", |editor| editor.scene.player.clock.seek(0.0)),
    Shortcut(PLAIN, Key::F, "Frame all", |editor| editor.view.rig.show(View::All)),
    Shortcut(PLAIN, Key::A, "View from the audience", |editor| editor.view.rig.show(View::Audience)),
    Shortcut(PLAIN, Key::T, "View from the top", |editor| editor.view.rig.show(View::Top)),
    Shortcut(PLAIN, Key::G, "Follow the picked drone", |editor| {
        editor.view.rig.toggle_following(editor.scene.player.picked())
    }),
    Shortcut(PLAIN, Key::L, "Label the nearest drones", |editor| editor.view.labels.names_nearest ^= true),
    Shortcut(PLAIN, Key::Escape, "Pick nothing", |editor| {
        editor.scene.player.pick(None);
        editor.view.is_placing_site = false;
    }),
    Shortcut(COMMAND.plus(SHIFT), Key::Z, "Redo", |editor| editor.scene.redo()),
    Shortcut(COMMAND, Key::Z, "Undo", |editor| editor.scene.undo()),
    Shortcut(COMMAND, Key::O, "Open", |editor| editor.ask_for(Purpose::Open)),
    Shortcut(COMMAND.plus(SHIFT), Key::S, "Save as", |editor| editor.ask_for(Purpose::Save)),
    Shortcut(COMMAND, Key::S, "Save", Editor::save),
    Shortcut(COMMAND, Key::P, "Screenshot", |editor| editor.ask_for(Purpose::Export(ExportKind::Screenshot))),
];

const POINTER: [(&str, &str); 6] = [
    ("Drag", "Orbit"),
    ("Right or Shift drag", "Pan"),
    ("Scroll or pinch", "Zoom"),
    ("Click", "Pick a drone"),
    ("Double-click", "Follow a drone"),
    ("Drop files", "Open them"),
];

#[derive(Default)]
pub(super) struct Shortcuts {
    pub shows_help: bool,
    /// Whether a text box had the focus last frame: the key that leaves a box must not also act as a shortcut.
    was_typing: bool,
}

impl Shortcuts {
    /// Call it after the controls, which have first say.
    pub fn handle(&mut self, context: &egui::Context, editor: &mut Editor) {
        let is_typing = context.egui_wants_keyboard_input();
        let is_typing = std::mem::replace(&mut self.was_typing, is_typing) || is_typing;
        if self.shows_help {
            let modal = widgets::dialog(context, "help", 560.0, help);
            self.shows_help = !(modal.should_close() || modal.inner || asks_for_help(context));
        } else if context.memory(|memory| memory.top_modal_layer()).is_none() {
            self.shows_help = !is_typing && asks_for_help(context);
            for Shortcut(modifiers, key, _, act) in SHORTCUTS {
                let is_free = !is_typing || modifiers.command && key != Key::Z;
                if is_free && context.input_mut(|input| input.consume_key(modifiers, key)) {
                    act(editor);
                }
            }
        }
    }
}

fn asks_for_help(context: &egui::Context) -> bool {
    context.input(|input| input.key_pressed(Key::F1) || input.key_pressed(Key::Questionmark))
}

/// Returns whether to close it.
fn help(ui: &mut Ui) -> bool {
    let header = ui.horizontal(|ui| {
        ui.heading("Mouse and keys");
        widgets::on_the_right(ui, |ui| widgets::icon_button(ui, widgets::Icon::Close, "Close").clicked())
    });
    let keys = SHORTCUTS
        .map(|Shortcut(modifiers, key, what, _)| (ui.format_shortcut(&KeyboardShortcut::new(modifiers, key)), what));
    let lines = [&POINTER.map(|(how, what)| (how.to_owned(), what))[..], &keys].concat();
    ui.columns(2, |columns| {
        for (ui, lines) in columns.iter_mut().zip(lines.chunks(lines.len().div_ceil(2))) {
            egui::Grid::new(lines[0].1).min_col_width(110.0).min_row_height(18.0).show(ui, |ui| {
                for (how, what) in lines {
                    ui.label(RichText::new(how).font(bold(12.0)));
                    ui.weak(*what);
                    ui.end_row();
                }
            });
        }
    });
    header.inner
}
