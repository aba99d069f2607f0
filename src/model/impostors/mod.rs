//! Pictures of a drone from all sides, which stand in for its mesh when it is small on screen.

mod camera;
mod cell;
mod raster;
mod source_mesh;
mod view;

use image::{Rgba, RgbaImage};
use rayon::prelude::*;

pub use view::View;

use super::geometry::Geometry;
use super::{Level, Mipmaps};
use camera::OrthoCamera;
use cell::{Bands, Cell};
use raster::Raster;
use source_mesh::SourceMesh;
use view::Summary;

/// The finest level with no more triangles than this is the one that is drawn, or else the coarsest.
const MAX_TRIANGLES: usize = 12_000;
/// From 64 pixels a cell down to 4.
const MIP_LEVELS: usize = 5;

/// Orthographic views of the unanimated drone, as cells of atlases.
///
/// The view in column `a` and row `e` looks at the drone from the unit direction with
/// `atan2(y, x) = a * TAU / AZIMUTHS` and `z = (e + 0.5) / ELEVATIONS * 2 - 1`. Its cell spans the drone's radius
/// either side of the origin, with x along `Z.cross(direction)` and y downwards. Every channel is premultiplied by
/// coverage. Normals, metalness and roughness are means weighted by brightness, which keeps the shaded light right.
///
/// A mean normal `n` is short where the normals differ, and `max(0, n.l)` is then too dark. The mean of Lambert's
/// cosine is close to `(c + sqrt(c^2 + 0.32 * (1 - q) * (1 - c^2 / q))) / 2`, where `c = n.l` and `q = n.n`.
#[derive(Clone, Debug)]
pub struct Impostors {
    /// sRGB: base colour times occlusion, black where unlit. Alpha is coverage.
    pub colour: Mipmaps,
    /// Linear: the mean normal in the drone's frame, not renormalised, times 0.5 plus 0.5. Alpha is metalness.
    pub surface: Mipmaps,
    /// sRGB: emission and unlit colour over `emission_scale`, without the LED's. `None` if there is none.
    pub emission: Option<Mipmaps>,
    /// What the emission atlas is to be multiplied by.
    pub emission_scale: f32,
    /// Row by row.
    pub views: Vec<View>,
}

impl Impostors {
    /// The atlases' columns.
    pub const AZIMUTHS: u32 = 32;
    /// The atlases' rows, from below the drone to above it.
    pub const ELEVATIONS: u32 = 20;
    /// The side of a cell in the first level.
    pub const CELL_PX: u32 = 64;

    pub(super) fn bake(geometry: &Geometry, indices: &[u32], levels: &[Level]) -> Self {
        let level = levels.iter().find(|level| level.triangles() <= MAX_TRIANGLES).unwrap_or(&levels[levels.len() - 1]);
        let mesh = SourceMesh::new(geometry, indices, level);
        let emits = mesh.brightest_emission > 0.0;
        let emission_scale = if emits { mesh.brightest_emission } else { 1.0 };
        let (mut colour, mut surface) = (atlas(true, [0; 4]), atlas(false, [128, 128, 128, 0]));
        let mut emission = emits.then(|| atlas(true, [0; 4]));

        let mut emission_bands = emission.as_mut().map(bands).into_iter().flatten();
        let rows = bands(&mut colour).zip(bands(&mut surface));
        let rows: Vec<_> = rows
            .map(|(colour, surface)| Bands { colour, surface, emission: emission_bands.next(), emission_scale })
            .collect();
        drop(emission_bands);
        let views = rows.into_par_iter().enumerate().flat_map_iter(|(row, bands)| bake_row(&mesh, row, bands));
        let views = views.collect();
        Self { colour, surface, emission, emission_scale, views }
    }
}

fn bake_row(mesh: &SourceMesh, row: usize, mut bands: Bands) -> Vec<View> {
    let (mut raster, mut cell) = (Raster::new(), Cell::new());
    let bake = |column| {
        let camera = OrthoCamera::new(column, row, mesh.radius_m);
        let mut summary = Summary::new();
        raster.draw(mesh, &camera, |sample| {
            let texel = mesh.shade(sample.triangle, sample.weights, sample.is_back);
            summary.add(&sample, &texel);
            cell.add(sample.pixel, &texel);
        });
        cell.move_into(&mut bands, column);
        summary.view(&camera)
    };
    (0..Impostors::AZIMUTHS as usize).map(bake).collect()
}

fn atlas(srgb: bool, empty: [u8; 4]) -> Mipmaps {
    let level = |level| {
        let cell_px = Impostors::CELL_PX >> level;
        RgbaImage::from_pixel(Impostors::AZIMUTHS * cell_px, Impostors::ELEVATIONS * cell_px, Rgba(empty))
    };
    Mipmaps { levels: (0..MIP_LEVELS).map(level).collect(), srgb }
}

/// For each row of cells, its texels in every level.
fn bands(atlas: &mut Mipmaps) -> impl Iterator<Item = Vec<&mut [[u8; 4]]>> {
    let rows = Impostors::ELEVATIONS as usize;
    let levels = atlas.levels.iter_mut().map(|level| level.as_chunks_mut::<4>().0);
    let mut levels: Vec<_> = levels.map(|texels| texels.chunks_mut(texels.len() / rows)).collect();
    (0..rows).map(move |_| levels.iter_mut().filter_map(Iterator::next).collect())
}
