//! Errors, warnings and news, over the bottom of the view.

use std::fmt::Display;

use egui::{Align, Align2, Area, Id, Label, Layout, Rect, Stroke, Ui, vec2};

use super::hints::hinted;
use super::theme;
use super::widgets::{self, Icon};
use crate::job::Warning;
use crate::scene::{Message, Scene};

const MOST_KEPT: usize = 100;
const MOST_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tone {
    Error,
    Warning,
    News,
}

impl Tone {
    /// How long a message stays once it shows. An error stays until it is dismissed or another file is opened.
    fn lasts_s(self) -> Option<f64> {
        match self {
            Self::Error => None,
            Self::Warning => Some(20.0),
            Self::News => Some(5.0),
        }
    }
}

struct Toast {
    text: String,
    tone: Tone,
    ends_at_s: Option<f64>,
}

#[derive(Default)]
pub(super) struct Messages(Vec<Toast>);

impl Messages {
    pub fn add(&mut self, tone: Tone, text: impl Display) {
        let text = text.to_string();
        self.0.retain(|message| message.text != text);
        self.0.drain(..self.0.len().saturating_sub(MOST_KEPT));
        self.0.push(Toast { text, tone, ends_at_s: None });
    }

    pub fn warn(&mut self, warning: &Warning) {
        self.add(Tone::Warning, hinted(warning, warning.settings));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// As [`Result::ok`], but the user is told of the error.
    pub fn ok<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.add(Tone::Error, error)).ok()
    }

    pub fn take_from(&mut self, scene: &mut Scene) {
        for message in scene.take_messages() {
            match message {
                Message::Error(error) => self.add(Tone::Error, hinted(&error, error.settings())),
                Message::Warning(warning) => self.warn(&warning),
            }
        }
    }

    /// Shows the newest messages, and under them whatever `more` adds.
    pub fn show(&mut self, context: &egui::Context, view: Rect, more: impl FnOnce(&mut Ui)) {
        let now_s = context.time();
        self.0.retain(|message| message.ends_at_s.is_none_or(|end_s| now_s < end_s));
        let area = Area::new(Id::unique("messages")).pivot(Align2::CENTER_BOTTOM).constrain(false);
        area.fixed_pos(view.center_bottom() - vec2(0.0, 34.0)).fade_in(false).show(context, |ui| {
            ui.set_width((view.width() - 150.0).clamp(200.0, 520.0));
            let hidden = self.0.len().saturating_sub(MOST_SHOWN);
            if hidden > 0 && ui.button(format!("Dismiss all {}", self.0.len())).clicked() {
                return self.clear();
            }
            let mut index = 0;
            self.0.retain_mut(|message| {
                index += 1;
                index <= hidden || !message.show(ui, now_s)
            });
            more(ui);
        });
    }
}

impl Toast {
    /// Returns whether it was dismissed.
    fn show(&mut self, ui: &mut Ui, now_s: f64) -> bool {
        let colour = match self.tone {
            Tone::Error => theme::BAD,
            Tone::Warning => theme::WARNING,
            Tone::News => theme::GOOD,
        };
        if let Some(lasts_s) = self.tone.lasts_s() {
            ui.request_repaint_after_secs((*self.ends_at_s.get_or_insert(now_s + lasts_s) - now_s) as f32);
        }
        let frame = theme::glass().inner_margin(vec2(10.0, 5.0)).stroke(Stroke::new(1.0, colour.gamma_multiply(0.6)));
        let mut dismissed = false;
        let line = |ui: &mut Ui| {
            dismissed = widgets::icon_button(ui, Icon::Close, "Dismiss").clicked();
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.add_space(4.0);
                ui.add(Label::new(egui::RichText::new(&self.text).color(colour)).wrap().selectable(true));
            });
        };
        frame.show(ui, |ui| ui.horizontal_top(|ui| ui.with_layout(Layout::right_to_left(Align::Min), line)));
        dismissed
    }
}
