//! A model's vertices in the drone's frame.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, Vec3A};
use rayon::prelude::*;

use super::submesh::{self, Submesh};
use super::{Fit, Model, Paint, Shape};

/// The most vertices that are posed to find how far the animation reaches.
const REACH_WORK: usize = 20_000_000;
/// Covers what the animation does between the moments that are looked at.
const REACH_MARGIN: f32 = 1.02;

/// The vertices, from which levels and impostors are made.
pub(super) struct Geometry {
    pub model: Arc<Model>,
    pub drone_from_model: DAffine3,
    pub rest: Vec<Shape>,
    pub paint: Vec<Paint>,
    pub moving: Range<usize>,
    pub radius_m: f32,
}

impl Geometry {
    pub fn new(model: Arc<Model>, fit: Fit) -> Self {
        let drone_from_model = fit.drone_from_model(model.bounds);
        let rest = submesh::shapes(&model.submeshes, &model.rig.rest(drone_from_model));
        let paint = model.submeshes.iter().flat_map(|submesh| &submesh.mesh.paint).copied().collect();
        let still = model.submeshes.iter().filter(|submesh| submesh.mover.is_none()).map(Submesh::len).sum();
        let (moving, radius_m) = (still..rest.len(), reach(&rest));
        let mut geometry = Self { model, drone_from_model, rest, paint, moving, radius_m };
        geometry.radius_m = radius_m.max(geometry.animated_reach() * REACH_MARGIN);
        geometry
    }

    pub fn pose(&self, time_s: f64, out: &mut [Shape]) {
        assert_eq!(out.len(), self.moving.len(), "one shape for each moving vertex");
        if !out.is_empty() {
            let Model { submeshes, rig, .. } = &*self.model;
            let pose = rig.pose(self.drone_from_model, rig.playing().map(|clip| (clip, time_s)));
            let first_moving = submeshes.partition_point(|submesh| submesh.mover.is_none());
            submesh::write_shapes(&submeshes[first_moving..], &pose, out);
        }
    }

    /// Successive steps fill the longest clip evenly, in step with no rotor. Each falls in another loop of that clip,
    /// so that clips of different lengths are seen in new combinations.
    pub fn scattered_time_s(&self, step: usize) -> f64 {
        let longest_s = self.model.rig.playing().map(|clip| clip.duration_s).fold(0.0, f64::max);
        step as f64 * std::f64::consts::GOLDEN_RATIO * longest_s
    }

    fn animated_reach(&self) -> f32 {
        let Model { submeshes, rig, .. } = &*self.model;
        let deforming = submeshes
            .iter()
            .map(|submesh| submesh.mesh.influences.len() / 4 + submesh.len() * submesh.mesh.targets.len() / 8);
        let channels = rig.playing().flat_map(|clip| &clip.channels);
        let work = self.moving.len() + deforming.sum::<usize>() + 8 * (rig.nodes.len() + channels.count());
        let moments = (REACH_WORK / work.max(1) / 2).clamp(8, 256);
        // Motion mostly turns round at a key. The last key is reached only just before the clip starts again.
        let mut keys_s: Vec<f64> = Vec::new();
        for clip in rig.playing() {
            let times_s = clip.channels.iter().flat_map(|channel| &channel.times_s);
            keys_s.extend(times_s.map(|&key_s| f64::from(key_s).min(clip.duration_s.next_down())));
        }
        keys_s.sort_unstable_by(f64::total_cmp);
        keys_s.dedup();
        let keys_s = keys_s.iter().copied().rev().step_by(keys_s.len() / moments + 1);
        let times_s: Vec<_> = keys_s.chain((1..=moments).map(|step| self.scattered_time_s(step))).collect();
        let shapes = || vec![Shape::default(); self.moving.len()];
        let reaches = times_s.par_iter().with_min_len(moments / 2).map_init(shapes, |shapes, &time_s| {
            self.pose(time_s, shapes);
            reach(shapes)
        });
        reaches.reduce(|| 0.0, f32::max)
    }
}

fn reach(shapes: &[Shape]) -> f32 {
    let squares = shapes.iter().map(|shape| Vec3A::from(shape.position).length_squared());
    squares.filter(|square| square.is_finite()).fold(f32::MIN_POSITIVE, f32::max).sqrt()
}
