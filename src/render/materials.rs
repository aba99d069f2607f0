//! A model's materials as bind groups and shader switches.

use std::collections::HashMap;

use glam::Affine2;

use crate::gpu::{Binding, Bound, Gpu};
use crate::model::{Alpha, Material, Mipmaps, Model, TextureMap, Wrap};

wgsl_struct! {
    pub(super) struct PartUniform {
        base_colour: [f32; 4],
        emissive: [f32; 3],
        alpha_cutoff: f32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        maps: [MapTransform; 5],
        bucket: u32,
        padding: [u32; 3],
    }
}

wgsl_struct! {
    pub(super) struct MapTransform {
        u: [f32; 4],
        v: [f32; 4],
    }
}

/// The constants of `shaders/mesh.wgsl` for a material.
pub(super) fn shader_constants(material: &Material) -> Vec<(&'static str, f64)> {
    let maps = ["HAS_BASE_MAP", "HAS_FINISH_MAP", "HAS_NORMAL_MAP", "HAS_OCCLUSION_MAP", "HAS_EMISSIVE_MAP"];
    let maps = maps.into_iter().zip(maps_of(material).map(|map| map.is_some()));
    let others = [
        ("IS_MASKED", matches!(material.alpha, Alpha::Mask(_))),
        ("IS_BLENDED", material.alpha == Alpha::Blend),
        ("IS_UNLIT", material.unlit),
        ("IS_LIGHT", material.is_light),
    ];
    maps.chain(others).map(|(name, on)| (name, f64::from(on))).collect()
}

/// A model's images, uploaded once and shared by all its materials and levels.
pub(super) struct Textures {
    images: Vec<wgpu::TextureView>,
    /// Bound where a material has no map.
    blank: wgpu::TextureView,
    samplers: HashMap<([wgpu::AddressMode; 2], bool), wgpu::Sampler>,
}

impl Textures {
    pub fn new(gpu: &Gpu, model: &Model) -> Self {
        Self {
            images: model.images().iter().map(|image| without_smallest_levels(gpu.image("material", image))).collect(),
            blank: gpu.image("blank", &Mipmaps::new(image::RgbaImage::new(1, 1), false)),
            samplers: HashMap::new(),
        }
    }

    /// Bind group 2 of `shaders/mesh.wgsl`, for drawing the drones of `bucket` with `material`.
    pub fn bind(&mut self, gpu: &Gpu, material: &Material, bucket: u32) -> Bound {
        let maps = maps_of(material);
        let uniform = PartUniform {
            base_colour: material.base_colour,
            emissive: material.emissive,
            alpha_cutoff: if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            maps: maps.map(|map| {
                let Affine2 { matrix2: m, translation: t } = map.map_or(Affine2::IDENTITY, |map| map.uv_transform);
                let second_uv = f32::from(map.is_some_and(|map| map.second_uv));
                MapTransform { u: [m.x_axis.x, m.y_axis.x, t.x, second_uv], v: [m.x_axis.y, m.y_axis.y, t.y, 0.0] }
            }),
            bucket,
            padding: [0; 3],
        };
        let uniform = gpu.buffer_of("part", &[uniform], wgpu::BufferUsages::UNIFORM);
        let samplers = maps.map(|map| self.sampler(gpu, map));
        let mut bindings = vec![Binding::Uniform(&uniform)];
        for (map, sampler) in maps.iter().zip(&samplers) {
            let image = map.map_or(&self.blank, |map| &self.images[map.image]);
            bindings.extend([Binding::Image(image), Binding::Sampler(sampler)]);
        }
        gpu.bind(wgpu::ShaderStages::VERTEX_FRAGMENT, &bindings)
    }

    fn sampler(&mut self, gpu: &Gpu, map: Option<&TextureMap>) -> wgpu::Sampler {
        let modes = map.map_or([Wrap::Clamp; 2], |map| map.wrap).map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
        let nearest = map.is_some_and(|map| map.nearest);
        let create = || {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: modes[0],
                address_mode_v: modes[1],
                mag_filter: if nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
                ..gpu.smooth_filtering()
            })
        };
        self.samplers.entry((modes, nearest)).or_insert_with(create).clone()
    }
}

/// A model's textures are atlases, and their smallest levels mix the colours of unrelated parts.
fn without_smallest_levels(image: wgpu::TextureView) -> wgpu::TextureView {
    const SMALLEST_SIDE_PX: u32 = 128;
    let levels = image.texture().mip_level_count().saturating_sub(SMALLEST_SIDE_PX.ilog2()).max(1);
    image.texture().create_view(&wgpu::TextureViewDescriptor { mip_level_count: Some(levels), ..Default::default() })
}

fn maps_of(material: &Material) -> [Option<&TextureMap>; 5] {
    let Material { base_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map, .. } = material;
    [base_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map].map(Option::as_ref)
}
