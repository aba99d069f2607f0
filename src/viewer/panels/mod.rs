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

#[derive(Default)]
pub(super) struct Panels {
    tab: Tab,
    swarm: swarm::SwarmPanel,
    storyboard: storyboard::StoryboardPanel,
    safety: safety::SafetyPanel,
    speed: speed::SpeedPanel,
}

impl Panels {
    pub fn new(scene: &Scene) -> Self {
        let has_show = scene.content().duration_s().is_some() || scene.player.live_fleet().is_some();
        Self { tab: if has_show { Tab::Show } else { Tab::Swarm }, ..Self::default() }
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
}

/// The controls that float over the view, where it has room for them.
pub(super) fn show_over(context: &egui::Context, view: Rect, editor: &mut Editor) {
    if view.width() >= 300.0 && view.height() >= 120.0 {
        cameras::show(context, view, editor);
        inspector::show(context, view, editor);
    }
}

/// What the scene is busy with, or waits for an answer to.
pub(super) fn work(ui: &mut Ui, scene: &mut Scene) {
    let servers = scene.document().blocked_servers();
    if !servers.is_empty() {
        theme::glass().show(ui, |ui| {
            let servers = servers.join(" and ");
            ui.label(format!("This scene wants tiles from {servers}, which tells them where the site is."));
            if widgets::right_aligned(ui, |ui| ui.button("Allow the network")).clicked() {
                scene.edit(|document| document.allow_network());
            }
        });
    }
    if let Some(progress) = scene.progress()
        && theme::glass().show(ui, |ui| widgets::progress(ui, "Working", progress)).inner
    {
        scene.cancel_work();
    }
}
