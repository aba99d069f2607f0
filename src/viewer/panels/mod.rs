//! The panel at the side, the timeline under the view, and the controls that float over it.

mod cameras;
mod header;
mod inspector;
mod live;
mod log;
mod report;
mod safety;
mod show;
mod site;
mod speed;
mod step;
mod storyboard;
mod swarm;
mod timeline;

use egui::{Frame, Margin, Panel, Rect, ScrollArea, Ui};

use super::editor::Editor;
use super::{theme, widgets};
use crate::scene::Scene;
use header::Tab;

const WIDTH: f32 = 324.0;

pub(super) struct Panels {
    tab: Tab,
    swarm: swarm::SwarmPanel,
    storyboard: storyboard::StoryboardPanel,
    safety: safety::SafetyPanel,
    speed: speed::SpeedPanel,
}

impl Panels {
    pub fn new(scene: &Scene) -> Self {
        Self {
            tab: if scene.content().duration_s().is_none() && scene.player.live_fleet().is_none() {
                Tab::Swarm
            } else {
                Tab::Show
            },
            swarm: Default::default(),
            storyboard: Default::default(),
            safety: Default::default(),
            speed: Default::default(),
        }
    }

    /// Whether the view should hold still for a measurement.
    pub fn is_measuring(&mut self) -> bool {
        self.speed.is_comparing()
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, shows_help: &mut bool) {
        let margin = |x, y| Frame::NONE.inner_margin(Margin::symmetric(x, y));
        Panel::left("panel").frame(Frame::NONE).default_size(WIDTH).min_size(WIDTH).show(ui, |ui| {
            // The tab that is left is shown once more, so that a box being typed in can hand its text over.
            let tab = self.tab;
            Panel::top("header")
                .frame(margin(14, 0))
                .show(ui, |ui| header::show(ui, editor, &mut self.tab, shows_help));
            Panel::bottom("figures")
                .frame(margin(14, 2))
                .show(ui, |ui| ui.horizontal(|ui| speed::summary(ui, &editor.view)));
            ScrollArea::vertical().id_salt(tab).auto_shrink(false).show(ui, |ui| {
                margin(14, 4).show(ui, |ui| match tab {
                    Tab::Swarm => self.swarm.ui(ui, editor),
                    Tab::Show => show::ui(ui, editor, &mut self.storyboard),
                    Tab::Site => site::ui(ui, editor),
                    Tab::Safety => self.safety.ui(ui, editor),
                    Tab::Speed => self.speed.ui(ui, &editor.scene, &mut editor.view),
                })
            });
        });
        if editor.scene.player.live_fleet().is_none() {
            Panel::bottom("timeline").frame(margin(10, 6)).show(ui, |ui| timeline::ui(ui, &mut editor.scene));
        }
    }

    pub fn show_over(&mut self, context: &egui::Context, view: Rect, editor: &mut Editor) {
        const LEAST_ROOM: egui::Vec2 = egui::vec2(300.0, 120.0);
        if view.size().min(LEAST_ROOM) == LEAST_ROOM {
            cameras::show(context, view, editor);
            inspector::show(context, view, editor);
        }
    }
}

/// What the scene is busy with, or waits for an answer to.
pub(super) fn work(ui: &mut Ui, scene: &mut Scene) {
    let servers = scene.document().blocked_servers();
    if !servers.is_empty() {
        theme::glass().show(ui, |ui| {
            ui.label(format!(
                "This scene wants tiles from {}, which tells them where the site is.",
                servers.join(" and ")
            ));
            ui.horizontal(|ui| {
                widgets::on_the_right(ui, |ui| {
                    if ui.button("Allow the network").clicked() {
                        scene.edit(|document| document.allow_network());
                    }
                });
            });
        });
    }
    if let Some(progress) = scene.progress()
        && theme::glass().show(ui, |ui| widgets::progress(ui, "Working", progress)).inner
    {
        scene.cancel_work();
    }
}
