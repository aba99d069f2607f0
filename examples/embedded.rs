//! Draws a swarm inside an egui program, on that program's own device: `cargo run --release --example embedded`.

use eframe::{egui, egui_wgpu};
use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::geodesy::{Geodetic, SiteFrame};
use geoswarm::gpu::Gpu;
use geoswarm::render::{Renderer, Scenery, Shot};
use geoswarm::swarm::Swarm;
use glam::{DVec3, UVec2};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const COUNT: usize = 400;

struct App {
    host: egui_wgpu::RenderState,
    renderer: Renderer,
    swarm: Swarm,
    scenery: Scenery,
    radius_m: f64,
    texture: Option<egui::TextureId>,
}

impl App {
    fn new(host: egui_wgpu::RenderState) -> Result<Self> {
        let gpu = Gpu::from_device(host.adapter.clone(), host.device.clone(), host.queue.clone())?;
        let mut swarm = Swarm::with_builtin_drone(SiteFrame::new(Geodetic::new(47.26, 11.34, 630.0)?));
        swarm.add_with(COUNT, |_| Drone::ABSENT)?;
        let (renderer, scenery) = (Renderer::new(&gpu), Scenery::default());
        Ok(Self { host, renderer, swarm, scenery, radius_m: 30.0, texture: None })
    }

    /// Draws a turning ball of drones, and hands the picture to egui without a copy.
    fn draw(&mut self, time_s: f64, size_px: UVec2) -> Result<egui::TextureId> {
        let radius_m = self.radius_m;
        self.swarm.update_all(|index| {
            let (share, angle) = ((index as f64 + 0.5) / COUNT as f64, 2.399_963 * index as f64 + 0.3 * time_s);
            let up = 2.0 * share - 1.0;
            let direction = (DVec3::new(angle.cos(), angle.sin(), 0.0) * (1.0 - up * up).sqrt()).with_z(up);
            Drone::at(DVec3::Z * 50.0 + direction * radius_m).lit([(255.0 * share) as u8, 60, 200])
        })?;
        let camera = Camera::look_at(DVec3::new(0.0, -130.0, 2.0), DVec3::Z * 40.0);
        let shot = Shot { scenery: Some(&self.scenery), ..Shot::new(&self.swarm, camera, size_px) };
        self.renderer.render(&Shot { to_sun: DVec3::new(-0.6, 0.8, -0.08), ..shot })?;

        // egui blends sRGB codes, so it must read them undecoded.
        let codes = wgpu::TextureViewDescriptor { format: Some(wgpu::TextureFormat::Rgba8Unorm), ..Default::default() };
        let picture = self.renderer.picture().ok_or("nothing was drawn")?.texture().create_view(&codes);
        let mut painter = self.host.renderer.write();
        self.texture.inspect(|old| painter.free_texture(old));
        Ok(*self.texture.insert(painter.register_native_texture(&self.host.device, &picture, wgpu::FilterMode::Linear)))
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::CentralPanel::default().show(ui, |ui| {
            ui.add(egui::Slider::new(&mut self.radius_m, 10.0..=45.0).text("Radius, m"));
            let size = ui.available_size();
            let size_px = size * ui.pixels_per_point();
            match self.draw(ui.time(), UVec2::new(size_px.x as u32, size_px.y as u32)) {
                Ok(texture) => ui.image((texture, size)),
                Err(error) => ui.label(error.to_string()),
            };
            ui.request_repaint();
        });
    }
}

fn main() -> eframe::Result {
    eframe::run_native(
        "A swarm in egui",
        eframe::NativeOptions::default(),
        Box::new(|context| Ok(Box::new(App::new(context.wgpu_render_state.clone().ok_or("eframe has no wgpu")?)?))),
    )
}
