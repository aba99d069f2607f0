//! The window's interface, driven by label with a real renderer behind it.

mod camera;
mod desktop;
mod files;
mod random;
mod shows;
mod workflows;

use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use geoswarm::camera::Camera;
use geoswarm::formation::Step;
use geoswarm::gpu::Gpu;
use geoswarm::job::Progress;
use geoswarm::scene::{Document, Scene};
use geoswarm::swarm::DroneId;
use geoswarm::viewer::{Viewer, ViewerOptions};
use glam::UVec2;

/// Narrow, as every pixel of the view is drawn in software.
const SIZE: Vec2 = vec2(680.0, 720.0);

struct Window(Harness<'static, Option<Viewer>>);

fn storyboard(texts: &[&str]) -> Document {
    Document {
        fleet: geoswarm::scene::FleetChoice::of(50),
        steps: texts.iter().map(|&text| Step::text(text)).collect(),
        ..Default::default()
    }
}

impl Window {
    fn open(document: Document) -> Self {
        Self::on(&crate::gpu(), Scene::load(document, &Progress::default()).unwrap(), 1.0)
    }

    fn on(gpu: &Gpu, scene: Scene, pixels_per_point: f32) -> Self {
        let builder = Harness::builder().with_size(SIZE).with_pixels_per_point(pixels_per_point).with_step_dt(0.1);
        let ui = |ui: &mut egui::Ui, viewer: &mut Option<Viewer>| viewer.iter_mut().for_each(|viewer| viewer.ui(ui));
        let mut harness = builder.allow_missing_glyphs().build_ui_state(ui, None);
        *harness.state_mut() = Some(Viewer::new(&harness.ctx, gpu, scene, ViewerOptions::default()));
        harness.run_steps(2);
        Self(harness)
    }

    fn viewer(&self) -> &Viewer {
        self.0.state().as_ref().unwrap()
    }

    fn viewer_mut(&mut self) -> &mut Viewer {
        self.0.state_mut().as_mut().unwrap()
    }

    fn scene(&self) -> &Scene {
        self.viewer().scene()
    }

    fn camera(&self) -> Camera {
        self.viewer().camera().unwrap()
    }

    fn step_names(&self) -> Vec<String> {
        self.scene().document().steps.iter().map(Step::name).collect()
    }

    fn click(&mut self, label: &str) {
        self.0.get_all_by_label(label).find(|node| !is_label(node)).unwrap().click();
        self.0.run_steps(2);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(2);
    }

    /// Replaces what a text box holds, and presses Enter.
    fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.key_press(Key::Backspace);
        self.0.event(Event::Text(text.into()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn click_at(&mut self, pos: Pos2) {
        self.0.hover_at(pos);
        let button =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        [true, false].into_iter().for_each(|pressed| self.0.event(button(pressed)));
        self.0.step();
    }

    fn drag(&mut self, from: Pos2, by: Vec2) {
        self.0.hover_at(from);
        self.0.drag_at(from);
        (1..=3).for_each(|step| self.0.hover_at(from + by * step as f32 / 3.0));
        self.0.drop_at(from + by);
        self.0.run_steps(2);
    }

    fn scroll_at(&mut self, pos: Pos2, points: f32) {
        self.0.hover_at(pos);
        let (unit, phase) = (egui::MouseWheelUnit::Point, egui::TouchPhase::Move);
        let source = egui::MouseWheelSource::Trackpad;
        self.0.event(Event::MouseWheel { unit, source, delta: vec2(0.0, points), phase, modifiers: Modifiers::NONE });
        self.0.run_steps(4);
    }

    fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    /// The value that stands on one line with `name`.
    fn figure(&self, name: &str) -> String {
        let name = self.0.get_by_label(name).rect();
        let is_beside =
            |node: &Node| (node.rect().center().y - name.center().y).abs() < 3.0 && node.rect().left() > name.right();
        self.0.get_all_by_role(Role::Label).find(is_beside).and_then(|node| node.value()).unwrap()
    }

    /// Runs frames until something is so.
    #[track_caller]
    fn until(&mut self, is_so: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_so(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "it never happened in {:#?}", self.0.root());
            std::thread::sleep(Duration::from_millis(2));
            self.0.step();
        }
    }

    /// Runs frames until the work is done and no other frame is asked for.
    #[track_caller]
    fn settle(&mut self) {
        self.0.step();
        self.until(|window| {
            let delay = window.0.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay;
            delay > Duration::from_secs(1) && window.scene().progress().is_none()
        });
    }

    fn pause(&mut self) {
        self.click("Pause");
        self.settle();
    }

    /// The middle of the view.
    fn middle(&self) -> Pos2 {
        let (corner_px, size_px) = self.picture_place();
        let middle = (corner_px + size_px / 2).as_vec2() / self.0.ctx.pixels_per_point();
        Pos2::new(middle.x, middle.y)
    }

    fn place_of(&self, id: DroneId) -> Pos2 {
        let (corner_px, size_px) = self.picture_place();
        let at_px = self.camera().project(self.scene().swarm().get(id).unwrap().position, size_px).unwrap();
        let at = (corner_px.as_vec2() + at_px.as_vec2()) / self.0.ctx.pixels_per_point();
        Pos2::new(at.x, at.y)
    }

    fn picture_place(&self) -> (UVec2, UVec2) {
        let (picture, corner_px) = self.viewer().picture().unwrap();
        (corner_px, UVec2::new(picture.texture().width(), picture.texture().height()))
    }

    fn pixels(&self) -> image::RgbaImage {
        self.viewer().renderer().read_picture().unwrap().wait().unwrap()
    }
}

fn is_label(node: &Node) -> bool {
    use egui_kittest::kittest::NodeT;
    node.accesskit_node().role() == Role::Label
}
