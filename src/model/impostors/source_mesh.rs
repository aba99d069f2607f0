//! The mesh that is baked, and what its surface looks like at a point.

use glam::{Vec2, Vec3, Vec3A, Vec4};

use super::Impostors;
use super::cell::Texel;
use crate::model::geometry::Geometry;
use crate::model::mipmaps::Transfer;
use crate::model::{Alpha, Level, Material, Mipmaps, TextureMap, Wrap};

/// Even a black surface reflects this much.
const LEAST_BRIGHTNESS: f32 = 0.02;
const LUMINANCE: Vec3A = Vec3A::new(0.2126, 0.7152, 0.0722);

pub struct SourceMesh<'a> {
    pub radius_m: f32,
    /// Only those that the triangles use.
    pub positions: Vec<Vec3A>,
    pub triangles: Vec<Triangle>,
    looks: Vec<Look<'a>>,
    pub brightest_emission: f32,
}

/// What every view needs of a triangle.
pub struct Triangle {
    pub corners: [u32; 3],
    pub double_sided: bool,
    pub opaque: bool,
}

/// What is needed only where a triangle is seen.
struct Look<'a> {
    material: &'a Material,
    normals: [Vec3A; 3],
    colours: [Vec4; 3],
    base: Option<TextureRegion<'a>>,
    finish: Option<TextureRegion<'a>>,
    occlusion: Option<TextureRegion<'a>>,
    emission: Option<TextureRegion<'a>>,
}

/// A triangle's part of a picture.
struct TextureRegion<'a> {
    texels: &'a [[u8; 4]],
    size: [i32; 2],
    /// In texels.
    corners: [Vec2; 3],
    wrap: [Wrap; 2],
    transfer: &'static Transfer,
}

impl<'a> SourceMesh<'a> {
    pub fn new(geometry: &'a Geometry, indices: &[u32], level: &Level) -> Self {
        let radius_m = geometry.radius_m;
        let mut mesh =
            Self { radius_m, positions: Vec::new(), triangles: Vec::new(), looks: Vec::new(), brightest_emission: 0.0 };
        let mut renumbered = vec![None; geometry.rest.len()];
        for part in &level.parts {
            let material = &geometry.model.materials[part.material];
            let brightest =
                emission(material, Vec4::from(material.base_colour).truncate().into(), Vec3A::ONE).max_element();
            mesh.brightest_emission = mesh.brightest_emission.max(brightest);
            for corners in indices[part.indices.start as usize..part.indices.end as usize].as_chunks::<3>().0 {
                let vertices = corners.map(|corner| corner as usize);
                let corners = vertices.map(|vertex| {
                    *renumbered[vertex].get_or_insert_with(|| {
                        mesh.positions.push(geometry.rest[vertex].position.into());
                        mesh.positions.len() as u32 - 1
                    })
                });
                let opaque = material.alpha == Alpha::Opaque;
                mesh.triangles.push(Triangle { corners, double_sided: material.double_sided, opaque });
                mesh.looks.push(Look::new(geometry, material, vertices));
            }
        }
        mesh
    }

    /// Whether a triangle hides what is behind it. A blended one does so at a share of its samples.
    pub fn stops(&self, triangle: usize, weights: Vec2, dither: f32) -> bool {
        let look = &self.looks[triangle];
        match look.material.alpha {
            Alpha::Mask(cutoff) => look.base_colour(weights).w >= cutoff,
            _ => look.base_colour(weights).w > dither,
        }
    }

    pub fn shade(&self, triangle: usize, weights: Vec2, is_back: bool) -> Texel {
        let look = &self.looks[triangle];
        let material = look.material;
        let base = Vec3A::from_vec4(look.base_colour(weights));
        let occlusion = 1.0 + material.occlusion_strength * (lookup(&look.occlusion, weights).x - 1.0);
        let colour = if material.unlit { Vec3A::ZERO } else { base * occlusion };
        let brightness = colour.dot(LUMINANCE) + LEAST_BRIGHTNESS;
        let normal = blend(look.normals, weights).normalize_or_zero() * if is_back { -1.0 } else { 1.0 };
        let finish = lookup(&look.finish, weights);
        let emission = emission(material, base, Vec3A::from_vec4(lookup(&look.emission, weights)));
        Texel {
            colour: colour.extend(1.0),
            surface: normal.extend(material.metallic * finish.z) * brightness,
            emission: emission.into(),
            brightness,
            roughness: material.roughness * finish.y * brightness,
        }
    }
}

fn emission(material: &Material, base: Vec3A, map: Vec3A) -> Vec3A {
    match material {
        Material { is_light: true, .. } => Vec3A::ZERO,
        Material { unlit: true, .. } => base,
        _ => Vec3A::from(material.emissive) * map,
    }
}

impl<'a> Look<'a> {
    fn new(geometry: &'a Geometry, material: &'a Material, vertices: [usize; 3]) -> Self {
        let (shapes, paint) = (vertices.map(|v| geometry.rest[v]), vertices.map(|v| geometry.paint[v]));
        let px_per_m = Impostors::CELL_PX as f32 / (2.0 * geometry.radius_m);
        let [a, b, c] = shapes.map(|shape| Vec3::from(shape.position) * px_per_m);
        let samples = (b - a).cross(c - a).length() / 2.0 * super::cell::SAMPLES_PER_PIXEL;
        let region = |map: Option<TextureMap>| {
            map.map(|map| {
                TextureRegion::new(&geometry.model.images[map.image], paint.map(|p| map.uv(&p)), map.wrap, samples)
            })
        };
        let base = Vec4::from(material.base_colour);
        Self {
            material,
            normals: shapes.map(|shape| shape.normal.into()),
            colours: paint.map(|paint| base * Transfer::of(false).decode(paint.colour)),
            base: region(material.base_map),
            finish: region(material.metallic_roughness_map),
            occlusion: region(material.occlusion_map),
            emission: region(material.emissive_map),
        }
    }

    fn base_colour(&self, weights: Vec2) -> Vec4 {
        blend(self.colours, weights).max(Vec4::ZERO).min(Vec4::ONE) * lookup(&self.base, weights)
    }
}

impl<'a> TextureRegion<'a> {
    /// Takes the level with one to four texels for each of the triangle's `samples` when it faces the camera.
    fn new(picture: &'a Mipmaps, uvs @ [a, b, c]: [Vec2; 3], wrap: [Wrap; 2], samples: f32) -> Self {
        let texels = (b - a).perp_dot(c - a).abs() / 2.0 * (picture.levels[0].len() / 4) as f32;
        let level = &picture.levels[(((texels / samples).log2() / 2.0) as usize).min(picture.levels.len() - 1)];
        let size = glam::UVec2::from(level.dimensions());
        let corners = uvs.map(|uv| uv * size.as_vec2());
        let texels = level.as_raw().as_chunks().0;
        Self { texels, size: size.as_ivec2().into(), corners, wrap, transfer: Transfer::of(picture.srgb) }
    }
}

/// The nearest texel, or white without a picture.
fn lookup(region: &Option<TextureRegion>, weights: Vec2) -> Vec4 {
    let Some(region) = region else { return Vec4::ONE };
    let at = blend(region.corners, weights);
    let wrapped = |axis: usize| {
        let (size, coordinate) = (region.size[axis], at[axis]);
        let index = (coordinate as i32).saturating_sub(i32::from(coordinate < 0.0));
        match region.wrap[axis] {
            _ if (0..size).contains(&index) => index,
            Wrap::Repeat => index.rem_euclid(size),
            Wrap::Mirror => index.rem_euclid(2 * size).min((!index).rem_euclid(2 * size)),
            Wrap::Clamp => index.clamp(0, size - 1),
        }
    };
    region.transfer.decode(region.texels[(wrapped(1) * region.size[0] + wrapped(0)) as usize])
}

fn blend<T: std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>>([a, b, c]: [T; 3], weights: Vec2) -> T {
    a * (1.0 - weights.x - weights.y) + b * weights.x + c * weights.y
}
