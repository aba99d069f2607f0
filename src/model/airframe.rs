//! A model made ready to draw as a drone.

use std::ops::Range;
use std::sync::Arc;

use glam::Mat4;

use super::geometry::Geometry;
use super::{Fit, Impostors, Level, Model, Paint, Shape, levels};

/// What the renderer draws, in the drone's frame: metres, x right, y forward, z up.
pub struct Airframe {
    geometry: Geometry,
    indices: Vec<u32>,
    levels: Vec<Level>,
    impostors: Impostors,
}

impl Airframe {
    /// Fits a model, simplifies it and bakes its impostors. For a large model, call it on a background thread.
    pub fn new(model: Arc<Model>, fit: Fit) -> Self {
        let geometry = Geometry::new(model, fit);
        let (indices, levels) = levels::build(&geometry);
        let impostors = Impostors::bake(&geometry, &indices, &levels);
        Self { geometry, indices, levels, impostors }
    }

    /// The model, which holds the materials and images.
    pub fn model(&self) -> &Arc<Model> {
        &self.geometry.model
    }

    /// The one matrix that fixes axes and size. The vertices here have been through it already.
    pub fn drone_from_model(&self) -> Mat4 {
        self.geometry.drone_from_model.as_affine3a().into()
    }

    /// The radius of a sphere about the origin that holds the drone throughout its animation.
    pub fn radius_m(&self) -> f32 {
        self.geometry.radius_m
    }

    /// Every vertex, unanimated.
    pub fn rest(&self) -> &[Shape] {
        &self.geometry.rest
    }

    /// Every vertex's texture coordinates and colour.
    pub fn paint(&self) -> &[Paint] {
        &self.geometry.paint
    }

    /// The vertices that the animation moves. They come last; the range is empty for a still model.
    pub fn moving(&self) -> Range<usize> {
        self.geometry.moving.clone()
    }

    /// Writes the [`moving`](Self::moving) vertices as they are at a time. Each clip loops.
    ///
    /// # Panics
    /// If `out` is not as long as [`moving`](Self::moving).
    pub fn pose(&self, time_s: f64, out: &mut [Shape]) {
        self.geometry.pose(time_s, out);
    }

    /// The triangles of all levels, anticlockwise from the front.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The full mesh, then up to five simpler ones with rising error.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// Pictures that stand in for the mesh when it is small on screen.
    pub fn impostors(&self) -> &Impostors {
        &self.impostors
    }
}

impl std::fmt::Debug for Airframe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Airframe")
            .field("radius_m", &self.radius_m())
            .field("levels", &self.levels)
            .finish_non_exhaustive()
    }
}
