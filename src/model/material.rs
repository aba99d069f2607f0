//! glTF's metallic-roughness materials.

use glam::{Affine2, Vec2};

use super::Paint;

/// How a surface looks. Colours are linear, and each factor multiplies its map.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Red, green, blue and alpha.
    pub base_colour: [f32; 4],
    /// From 0, a dielectric, to 1, a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// The light given off, with its strength multiplied in.
    pub emissive: [f32; 3],
    /// Scales x and y of the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, without lighting.
    pub unlit: bool,
    /// Whether the material is named "LED": its emission is then tinted with each drone's light colour.
    pub is_light: bool,
    /// sRGB colour and linear alpha.
    pub base_map: Option<TextureMap>,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_map: Option<TextureMap>,
    /// Normals in tangent space.
    pub normal_map: Option<TextureMap>,
    /// Ambient occlusion in red.
    pub occlusion_map: Option<TextureMap>,
    /// sRGB emission.
    pub emissive_map: Option<TextureMap>,
}

impl Default for Material {
    /// For meshes without a material. Not glTF's rough metal, which is nearly black without an environment.
    fn default() -> Self {
        Self {
            base_colour: [1.0; 4],
            metallic: 0.0,
            roughness: 0.8,
            emissive: [0.0; 3],
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            is_light: false,
            base_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            occlusion_map: None,
            emissive_map: None,
        }
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface is absent where alpha is below this cutoff.
    Mask(f32),
    /// Opacity.
    Blend,
}

/// A picture and how it lies on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureMap {
    /// An index into [`Model::images`](super::Model::images).
    pub image: usize,
    /// Whether it uses [`Paint::uv2`].
    pub second_uv: bool,
    /// From the vertex's coordinates to the picture's.
    pub uv_transform: Affine2,
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels stay sharp.
    pub nearest: bool,
}

impl TextureMap {
    /// Where a vertex lies in the picture.
    pub(super) fn uv(&self, paint: &Paint) -> Vec2 {
        self.uv_transform.transform_point2(if self.second_uv { paint.uv2 } else { paint.uv }.into())
    }
}

/// What lies past a picture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The picture again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its edge texel.
    Clamp,
}
