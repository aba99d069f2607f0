//! A plain ray caster that shares no code with the library, to say what a mesh looks like.

use geoswarm::model::{Airframe, Level};
use glam::{Vec2, Vec3};

/// What one ray meets.
#[derive(Clone, Copy)]
pub struct Hit {
    pub position: Vec3,
    pub normal: Vec3,
    pub colour: Vec3,
}

pub struct Sight {
    pub hits: Vec<Hit>,
    /// What each hit stands for.
    pub ray_m2: f32,
}

pub fn linear(code: u8) -> f32 {
    let value = f32::from(code) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

impl Sight {
    /// Casts `side` by `side` parallel rays at an opaque model, from the direction `towards`.
    pub fn new(airframe: &Airframe, level: &Level, towards: Vec3, side: usize) -> Self {
        let step_m = 2.0 * airframe.radius_m() / side as f32;
        // Askew, so that no row of rays runs along a flat drone.
        let right = towards.cross(Vec3::new(0.3, 0.5, 0.8)).normalize();
        let project = |p: Vec3| Vec2::new(p.dot(right), p.dot(towards.cross(right))) / step_m + side as f32 / 2.0;
        let mut nearest: Vec<Option<Hit>> = vec![None; side * side];
        for part in &level.parts {
            let material = &airframe.model().materials()[part.material];
            for corners in airframe.indices()[part.indices.start as usize..part.indices.end as usize].chunks(3) {
                let corners = [0, 1, 2].map(|corner| corners[corner] as usize);
                let positions = corners.map(|corner| Vec3::from(airframe.rest()[corner].position));
                let [a, b, c] = positions.map(project);
                let area = (b - a).perp_dot(c - a);
                if area == 0.0 || area < 0.0 && !material.double_sided {
                    continue;
                }
                let (min, max) = (a.min(b).min(c).ceil().as_uvec2(), a.max(b).max(c).as_uvec2());
                for (x, y) in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| (x, y))) {
                    let p = Vec2::new(x as f32, y as f32);
                    let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| (from - p).perp_dot(to - p) / area);
                    if weights.iter().any(|&weight| weight < 0.0) {
                        continue;
                    }
                    let mix = |of: &dyn Fn(usize) -> Vec3| (0..3).map(|i| of(corners[i]) * weights[i]).sum::<Vec3>();
                    let position = mix(&|vertex| airframe.rest()[vertex].position.into());
                    let slot = &mut nearest[(y as usize * side + x as usize).min(side * side - 1)];
                    if slot.is_some_and(|hit| hit.position.dot(towards) >= position.dot(towards)) {
                        continue;
                    }
                    let mut colour = Vec3::from_slice(&material.base_colour);
                    colour *= mix(&|vertex| Vec3::from_slice(&airframe.paint()[vertex].colour.map(f32::from)) / 255.0);
                    let uv = mix(&|vertex| Vec2::from(airframe.paint()[vertex].uv).extend(0.0)).truncate();
                    let texel = |map: geoswarm::model::TextureMap| {
                        let picture = &airframe.model().images()[map.image].levels[0];
                        let size = glam::UVec2::from(picture.dimensions());
                        let at = (map.uv_transform.transform_point2(uv).rem_euclid(Vec2::ONE) * size.as_vec2())
                            .as_uvec2()
                            % size;
                        picture[(at.x, at.y)].0
                    };
                    colour *= material.base_map.map_or(Vec3::ONE, |map| Vec3::from_slice(&texel(map).map(linear)));
                    colour *= material.occlusion_map.map_or(1.0, |map| f32::from(texel(map)[0]) / 255.0);
                    let normal =
                        mix(&|vertex| airframe.rest()[vertex].normal.into()).normalize_or_zero() * area.signum();
                    *slot = Some(Hit { position, normal, colour });
                }
            }
        }
        Self { hits: nearest.into_iter().flatten().collect(), ray_m2: step_m * step_m }
    }

    pub fn area_m2(&self) -> f32 {
        self.hits.len() as f32 * self.ray_m2
    }

    pub fn light(&self) -> f32 {
        self.hits.iter().map(|hit| light(hit.colour, hit.normal)).sum::<f32>() * self.ray_m2
    }
}

/// The luminance of a matt surface under a high sun and some ambient light. The normal may be a mean.
pub fn light(colour: Vec3, normal: Vec3) -> f32 {
    let cosine = normal.dot(Vec3::new(0.3, -0.4, 0.866));
    let length_squared = normal.length_squared().clamp(1e-6, 1.0);
    let spread = 0.32 * (1.0 - length_squared) * (1.0 - cosine * cosine / length_squared).max(0.0);
    let lambert = (cosine + (cosine * cosine + spread).sqrt()) / 2.0;
    colour.dot(Vec3::new(0.2126, 0.7152, 0.0722)) * (0.3 + lambert)
}
