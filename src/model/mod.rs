//! The drone's 3D model: any glTF 2.0 file, read once and shared by the whole swarm.
//!
//! A [`Model`] is the file as it was written. An [`Airframe`] is that model turned and sized to be a drone, with
//! the simpler meshes and the [`Impostors`] that stand in for it far away.
//!
//! ```
//! use geoswarm::model::{Airframe, Fit, Model, Size};
//!
//! let airframe = Airframe::new(Model::builtin().into(), Fit { size: Size::Metres(2.0), ..Fit::default() });
//! assert!(airframe.radius_m() >= 1.0);
//! ```

mod airframe;
mod clip;
mod error;
mod fit;
mod geometry;
mod impostors;
mod levels;
mod material;
mod mipmaps;
mod read;
mod rig;
mod submesh;

use std::path::{Path, PathBuf};

use glam::{DAffine3, Vec3};

pub use airframe::Airframe;
pub use clip::Clip;
pub use error::{ModelError, ModelFault};
pub use fit::{Axis, Fit, ParseFitError, Size};
pub use impostors::{Impostors, View};
pub use levels::{Level, Part};
pub use material::{Alpha, Material, TextureMap, Wrap};
pub use mipmaps::Mipmaps;

use crate::camera::Bounds;
use crate::job::Loaded;
use rig::Rig;
use submesh::Submesh;

wgsl_struct! {
    /// The part of a vertex that animation changes.
    #[derive(Debug, Default, PartialEq)]
    pub struct Shape {
        /// Where the vertex is.
        pub position: [f32; 3],
        /// Its unit normal.
        pub normal: [f32; 3],
    }
}

wgsl_struct! {
    /// The part of a vertex that never changes.
    #[derive(Debug, PartialEq)]
    pub struct Paint {
        /// The first texture coordinates.
        pub uv: [f32; 2],
        /// The second texture coordinates, or the first again if there are none.
        pub uv2: [f32; 2],
        /// Linear RGBA that multiplies the base colour; white if the file has none.
        pub colour: [u8; 4],
    }
}

/// The default scene of a glTF file, in the file's own axes and units.
#[derive(Debug)]
pub struct Model {
    /// Those that the animation moves come last.
    submeshes: Vec<Submesh>,
    rig: Rig,
    materials: Vec<Material>,
    images: Vec<Mipmaps>,
    bounds: Bounds,
    side_files: Vec<PathBuf>,
}

impl Model {
    /// Reads a `.gltf` or `.glb` file and the local files that it names.
    pub fn load(path: &Path) -> Result<Loaded<Self>, ModelError> {
        read::file(path).map_err(|fault| ModelError { file: Some(path.into()), fault })
    }

    /// Reads a `.gltf` or `.glb` file from memory. No other file is opened.
    pub fn from_slice(bytes: &[u8]) -> Result<Loaded<Self>, ModelError> {
        read::bytes(bytes, None).map_err(|fault| ModelError { file: None, fault })
    }

    /// The quadcopter that comes with geoswarm.
    pub fn builtin() -> Self {
        Self::from_slice(include_bytes!("../../assets/drone.glb")).expect("the built-in model is valid").value
    }

    /// The buffers and pictures that the file names beside itself, whether or not they are drawn.
    pub fn side_files(&self) -> &[PathBuf] {
        &self.side_files
    }

    /// How many triangles are drawn: every use of a mesh counts.
    pub fn triangles(&self) -> usize {
        self.submeshes.iter().map(|submesh| submesh.mesh.triangles.len()).sum()
    }

    /// How many vertices are drawn.
    pub fn vertices(&self) -> usize {
        self.submeshes.iter().map(Submesh::len).sum()
    }

    /// The box around the unanimated triangles.
    pub fn bbox(&self) -> Bounds {
        self.bounds
    }

    /// The file's materials, then a default one if some mesh has none.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The pictures that [`TextureMap::image`] counts.
    pub fn images(&self) -> &[Mipmaps] {
        &self.images
    }

    /// The file's animations.
    pub fn clips(&self) -> &[Clip] {
        &self.rig.clips
    }

    /// Every triangle, anticlockwise from its front: at rest, or with one of [`Model::clips`] played to a time.
    pub fn surface(&self, clip_at_s: Option<(&Clip, f64)>) -> Vec<[Shape; 3]> {
        let pose = self.rig.pose(DAffine3::IDENTITY, clip_at_s);
        let triangles_of = |submesh: &Submesh| {
            let shapes = submesh::shapes(std::slice::from_ref(submesh), &pose);
            submesh.triangles().map(|corners| corners.map(|corner| shapes[corner as usize])).collect::<Vec<_>>()
        };
        self.submeshes.iter().flat_map(triangles_of).collect()
    }
}

/// The box around the unanimated vertices.
fn rest_bounds(submeshes: &[Submesh], rig: &Rig) -> Result<Bounds, ModelFault> {
    let position = |shape: &Shape| Vec3::from(shape.position);
    let around = |shapes: &[Shape]| {
        Bounds::around(shapes.iter().map(|shape| position(shape).as_dvec3())).ok_or(ModelFault::Empty)
    };
    let rough = around(&submesh::shapes(submeshes, &rig.rest(DAffine3::IDENTITY)))?.centre();
    // Measured again about its centre, as f32 is coarse far from the origin.
    let centred = submesh::shapes(submeshes, &rig.rest(DAffine3::from_translation(-rough)));
    let Bounds { min, max } = around(&centred)?;
    if !centred.iter().all(|shape| position(shape).length_squared().is_finite()) {
        return Err(ModelFault::Broken("its coordinates are too large to compute with".into()));
    }
    if (max - min).max_element() < 1e-12 {
        return Err(ModelFault::Broken("all its vertices lie at one point".into()));
    }
    Ok(Bounds { min: min + rough, max: max + rough })
}
