//! Simpler meshes over the same vertices.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3A};
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;

use super::geometry::Geometry;
use super::submesh::Submesh;
use super::{Alpha, Shape};

/// The errors that are tried, as fractions of the radius. Impostors take over where the last is a pixel.
const ERRORS: [f32; 5] = [1.0 / 1100.0, 1.0 / 440.0, 1.0 / 175.0, 1.0 / 70.0, 1.0 / 28.0];
/// A level is kept if it has at most this share of the triangles of the one before.
const WORTHWHILE: f32 = 0.85;
/// Thin arms and blades can vanish within the error, and their light with them, so area is watched as well.
const AREA_TOLERANCE: f32 = 0.04;

/// One level of detail.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// About how far its surface strays from the full mesh.
    pub error_m: f32,
    /// One for each material in use, the blended ones last. Their indices follow on from each other.
    pub parts: Vec<Part>,
}

/// The triangles of one material.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// An index into [`Model::materials`](super::Model::materials).
    pub material: usize,
    /// A range of [`Airframe::indices`](super::Airframe::indices).
    pub indices: Range<u32>,
}

impl Level {
    /// How many triangles it has.
    pub fn triangles(&self) -> usize {
        self.parts.iter().map(|part| part.indices.len() / 3).sum()
    }
}

/// Submeshes of one material that move as one. They are simplified together, and apart from all others.
struct Group {
    material: usize,
    first_vertex: u32,
    /// The full mesh, then one for each of [`ERRORS`].
    reductions: Vec<Reduction>,
}

#[derive(Clone)]
struct Reduction {
    indices: Vec<u32>,
    error_m: f32,
}

/// The indices of all levels, and the levels.
pub(super) fn build(geometry: &Geometry) -> (Vec<u32>, Vec<Level>) {
    let mut moved = vec![Shape::default(); geometry.moving.len()];
    geometry.pose(geometry.scattered_time_s(1), &mut moved);

    let mut end = 0;
    let runs = geometry.model.submeshes.chunk_by(|a, b| (a.mover, a.mesh.material) == (b.mover, b.mesh.material));
    let runs: Vec<_> = runs
        .map(|submeshes| {
            let start = end;
            end += submeshes.iter().map(Submesh::len).sum::<usize>();
            (submeshes, start..end)
        })
        .collect();
    let mut groups: Vec<_> =
        runs.into_par_iter().map(|(submeshes, span)| Group::new(geometry, submeshes, span, &moved)).collect();
    groups.sort_by_key(|group| (geometry.model.materials[group.material].alpha == Alpha::Blend, group.material));

    let (mut indices, mut levels) = (Vec::new(), Vec::<Level>::new());
    for step in 0..=ERRORS.len() {
        let reductions = || groups.iter().map(|group| &group.reductions[step]);
        let triangles = reductions().map(|reduction| reduction.indices.len() / 3).sum::<usize>();
        if levels.last().is_some_and(|last| triangles as f32 > WORTHWHILE * last.triangles() as f32) {
            continue;
        }
        let least_error_m = levels.last().map_or(0.0, |last| last.error_m + 1e-5 * geometry.radius_m);
        let error_m = reductions().map(|reduction| reduction.error_m).fold(least_error_m, f32::max);
        let part = |alike: &[Group]| {
            let start = indices.len() as u32;
            for group in alike {
                indices.extend(group.reductions[step].indices.iter().map(|index| index + group.first_vertex));
            }
            Part { material: alike[0].material, indices: start..indices.len() as u32 }
        };
        levels.push(Level { error_m, parts: groups.chunk_by(|a, b| a.material == b.material).map(part).collect() });
    }
    (indices, levels)
}

impl Group {
    fn new(geometry: &Geometry, submeshes: &[Submesh], span: Range<usize>, moved: &[Shape]) -> Self {
        let (mut indices, mut first) = (Vec::new(), 0);
        for submesh in submeshes {
            indices.extend(submesh.triangles().flatten().map(|index| index + first));
            first += submesh.len() as u32;
        }
        let simplifier = Simplifier::new(geometry, submeshes, span.clone(), moved, &indices);
        let mut reductions = vec![Reduction { indices, error_m: 0.0 }];
        for error in ERRORS {
            reductions.push(simplifier.reduce(&reductions[reductions.len() - 1], error * geometry.radius_m));
        }
        reductions
            .par_iter_mut()
            .for_each(|reduction| meshopt::optimize_vertex_cache_in_place(&mut reduction.indices, span.len()));
        Self { material: submeshes[0].mesh.material, first_vertex: span.start as u32, reductions }
    }
}

/// Normal, texture coordinates, colour, and where the animation takes the vertex.
type Attributes = [f32; 11];

struct Simplifier<'a> {
    shapes: &'a [Shape],
    attributes: Vec<Attributes>,
    weights: Attributes,
    full_area: f32,
}

impl<'a> Simplifier<'a> {
    fn new(
        geometry: &'a Geometry,
        submeshes: &[Submesh],
        span: Range<usize>,
        moved: &[Shape],
        indices: &[u32],
    ) -> Self {
        let material = &geometry.model.materials[submeshes[0].mesh.material];
        let map = material.base_map.or(material.emissive_map).or(material.metallic_roughness_map);
        let attributes = span.clone().map(|vertex| {
            let (Shape { position, normal: [x, y, z] }, paint) = (geometry.rest[vertex], geometry.paint[vertex]);
            // Quantised coordinates mean nothing before their transform.
            let uv = map.map_or(Vec2::ZERO, |map| map.uv(&paint)).max(Vec2::splat(-1e4)).min(Vec2::splat(1e4));
            let [r, g, b, _] = paint.colour.map(|channel| f32::from(channel) / 255.0);
            let later = vertex.checked_sub(geometry.moving.start).map_or(position, |index| moved[index].position);
            let shift = ((Vec3::from(later) - Vec3::from(position)) / geometry.radius_m)
                .max(Vec3::splat(-2.0))
                .min(Vec3::splat(2.0));
            [x, y, z, uv.x, uv.y, r, g, b, shift.x, shift.y, shift.z]
        });
        let weight = |wanted: bool, weight: f32| if wanted { weight } else { 0.0 };
        let bends = submeshes
            .iter()
            .any(|submesh| submesh.mover.is_some() && (submesh.skin.is_some() || !submesh.mesh.targets.is_empty()));
        let coloured = geometry.paint[span.clone()].iter().any(|paint| paint.colour != [255; 4]);
        let (n, t, c, s) = (0.5, weight(map.is_some(), 5.0), weight(coloured, 1.0), weight(bends, 10.0));
        let shapes = &geometry.rest[span];
        let weights = [n, n, n, t, t, c, c, c, s, s, s];
        Self { shapes, attributes: attributes.collect(), weights, full_area: area(shapes, indices) }
    }

    /// Simplifies a mesh further, as far as the error and the area allow.
    fn reduce(&self, from: &Reduction, error_m: f32) -> Reduction {
        let vertices = VertexDataAdapter::new(bytemuck::cast_slice(self.shapes), size_of::<Shape>(), 0)
            .expect("shapes begin with their position");
        let locks = vec![false; self.shapes.len()];
        let options = SimplifyOptions::ErrorAbsolute
            | SimplifyOptions::Sparse
            | SimplifyOptions::Prune
            | SimplifyOptions::Permissive
            | SimplifyOptions::PreserveFolds;
        let attempt = |share: f32| {
            let mut added_m = 0.0;
            let indices = meshopt::simplify_with_attributes_and_locks(
                &from.indices,
                &vertices,
                self.attributes.as_flattened(),
                &self.weights,
                size_of::<Attributes>(),
                &locks,
                0,
                (error_m - from.error_m) * share,
                options,
                Some(&mut added_m),
            );
            Reduction { indices, error_m: (from.error_m + added_m).min(error_m) }
        };
        let keeps_area = |reduction: &Reduction| {
            !reduction.indices.is_empty()
                && (area(self.shapes, &reduction.indices) - self.full_area).abs() <= AREA_TOLERANCE * self.full_area
        };
        [1.0, 0.6, 0.3].into_iter().map(attempt).find(keeps_area).unwrap_or_else(|| from.clone())
    }
}

fn area(shapes: &[Shape], indices: &[u32]) -> f32 {
    let doubled = indices.as_chunks::<3>().0.iter().map(|corners| {
        let [a, b, c] = corners.map(|corner| Vec3A::from(shapes[corner as usize].position));
        f64::from((b - a).cross(c - a).length())
    });
    doubled.sum::<f64>() as f32 / 2.0
}
