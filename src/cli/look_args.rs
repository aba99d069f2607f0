//! The options that only matter where something is drawn.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use glam::{DVec3, UVec2};

use super::terminal::warn;
use super::values;
use crate::camera::Orbit;
use crate::model::{Axis, Size};
use crate::render::{Culling, Detail, Quality};
use crate::scene::{Content, Document, Light, ModelChoice, Stage, View};

#[derive(Args)]
pub(super) struct LookArgs {
    /// glTF or GLB in place of the built-in drone
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The model's width, or a scale such as 0.001x [default: auto]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    model_size: Option<Size>,
    /// The model's nose: +x, -x, +y, -y, +z or -z [default: +z]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    model_forward: Option<Axis>,
    /// Pictures of the ground: osm, an XYZ URL, a folder, .mbtiles or .pmtiles
    #[arg(long, value_name = "SOURCE")]
    imagery: Option<String>,
    /// Whom to credit for the imagery
    #[arg(long, value_name = "TEXT")]
    credit: Option<String>,
    /// day, dusk, night, or a moment such as 2027-06-21T21:30+02:00 [default: dusk]
    #[arg(long, value_name = "WHEN")]
    light: Option<Light>,
    /// Draw each drone's last S seconds behind it
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    trails: Option<f64>,
    /// all, whole, audience, top, or the name of one of the show's cameras
    #[arg(long, value_name = "NAME")]
    view: Option<String>,
    /// The camera's place, in metres from the site
    #[arg(long, value_name = "E,N,U", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What the camera looks at [default: the swarm]
    #[arg(long, value_name = "E,N,U", value_parser = values::point, allow_hyphen_values = true)]
    look_at: Option<DVec3>,
}

#[derive(Args)]
pub(super) struct DrawingArgs {
    /// Where drones outside the view are left out
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "off|cpu|gpu", value_parser = values::one_of(values::CULLINGS))]
    pub cull: Option<Culling>,
    /// Whether far drones are drawn more simply
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "off|auto", value_parser = values::one_of(values::DETAILS))]
    pub lod: Option<Detail>,
    /// Anti-aliasing and bloom; `render` takes full
    #[arg(long, ignore_case = true, hide_possible_values = true, value_name = "fast|full", value_parser = values::one_of(values::QUALITIES))]
    pub quality: Option<Quality>,
}

impl LookArgs {
    pub fn apply(&self, document: &mut Document) -> Result<()> {
        let model = &mut document.model;
        if self.model.is_some() {
            *model = ModelChoice { file: self.model.clone(), ..Default::default() };
        }
        model.size = self.model_size.unwrap_or(model.size);
        model.forward = self.model_forward.unwrap_or(model.forward);
        if let Some(source) = &self.imagery {
            document.imagery = Some(source.parse().map_err(|error| anyhow!("--imagery: {error}"))?);
            document.credit = None;
        }
        if self.credit.is_some() && document.imagery.is_none() {
            warn("--credit has no effect without --imagery");
        }
        document.credit = self.credit.clone().or(document.credit.take());
        document.light = self.light.unwrap_or(document.light);
        document.trails_s = self.trails.unwrap_or(document.trails_s);
        Ok(())
    }

    /// The camera that the options ask for, if they do, starting from `usual`.
    pub fn orbit(&self, stage: &Stage, usual: View, size_px: UVec2) -> Result<Option<Orbit>> {
        let view = self.view.as_deref().map(|name| view_named(name, stage.content())).transpose()?;
        if self.eye.or(self.look_at).is_none() {
            return Ok(view.map(|view| stage.orbit(view, size_px)));
        }
        let (orbit, site) = (stage.orbit(view.unwrap_or(usual), size_px), stage.swarm().site());
        let middle = || stage.swarm().bounds().map_or(orbit.target, |bounds| bounds.centre());
        let (eye, target) = (self.eye.unwrap_or(orbit.camera(site).eye), self.look_at.unwrap_or_else(middle));
        ensure!(eye != target, "the camera cannot look at its own place: give --eye and --look-at different points");
        Ok(Some(Orbit::from_eye(eye, target, site)))
    }
}

fn view_named(name: &str, content: &Content) -> Result<View<'static>> {
    let presets = [("all", View::All), ("whole", View::Whole), ("audience", View::Audience), ("top", View::Top)];
    let cameras = content.show().into_iter().flat_map(|show| show.cameras.iter().enumerate());
    let mut views = presets.into_iter().chain(cameras.map(|(index, own)| (own.name.as_str(), View::ShowCamera(index))));
    let names: Vec<_> = views.clone().map(|(name, _)| name).collect();
    let found = views.find(|(known, _)| known.to_lowercase() == name.trim().to_lowercase());
    found.map(|(_, view)| view).ok_or_else(|| anyhow!("there is no view {name:?}; there are {}", names.join(", ")))
}
