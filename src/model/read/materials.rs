//! Reading materials and their texture maps.

use glam::{Affine2, Vec3};
use gltf::json::extensions::material::PbrSpecularGlossiness;
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::{self, validation::Checked::Valid};

use super::images::{self, Use};
use super::{Document, Result, Source, ensure, extension, item};
use crate::job::{Warning, WarningKind};
use crate::model::submesh::Submesh;
use crate::model::{Alpha, Material, Mipmaps, TextureMap, Wrap};

/// Above any light that a picture can show, and far below where half-precision targets overflow.
const MAX_EMISSION: f32 = 10_000.0;

/// Every material, and the pictures of those that `submeshes` use.
pub fn read(
    source: &Source,
    submeshes: &[Submesh],
    warnings: &mut Vec<Warning>,
) -> Result<(Vec<Material>, Vec<Mipmaps>)> {
    let document = source.document;
    let mut used = vec![false; document.materials.len() + 1];
    submeshes.iter().for_each(|submesh| used[submesh.mesh.material] = true);

    let mut materials = Vec::new();
    for (index, json) in document.materials.iter().enumerate() {
        let mut material = factors(json);
        if used[index] {
            let mut maps = Maps { document, material: index, warnings };
            maps.add(json, &mut material).map_err(|fault| fault.within(format_args!("material {index}")))?;
        }
        materials.push(material);
    }
    if used[materials.len()] {
        materials.push(Material::default());
    }

    // The maps index the file's images. Below, they are renumbered to index those that could be decoded.
    let wanted =
        materials.iter_mut().flat_map(slots).filter_map(|(map, srgb)| Some(Use { image: (*map)?.image, srgb }));
    let (uses, pictures): (Vec<_>, _) = images::decode(source, wanted.collect(), warnings)?.into_iter().unzip();
    for material in &mut materials {
        let (had_emission, had_finish) = (material.emissive_map.is_some(), material.metallic_roughness_map.is_some());
        for (slot, srgb) in slots(material) {
            let decoded = |map: TextureMap| uses.binary_search(&Use { image: map.image, srgb }).ok();
            *slot = slot.and_then(|map| Some(TextureMap { image: decoded(map)?, ..map }));
        }
        // Without the maps that they were to scale, the factors would make it all glow, or all metal.
        if had_emission && material.emissive_map.is_none() && !material.is_light {
            material.emissive = [0.0; 3];
        }
        if had_finish && material.metallic_roughness_map.is_none() {
            material.metallic = 0.0;
        }
    }
    Ok((materials, pictures))
}

/// A material's maps, each with whether it is sRGB.
fn slots(material: &mut Material) -> [(&mut Option<TextureMap>, bool); 5] {
    [
        (&mut material.base_map, true),
        (&mut material.emissive_map, true),
        (&mut material.metallic_roughness_map, false),
        (&mut material.normal_map, false),
        (&mut material.occlusion_map, false),
    ]
}

fn specular_glossiness(json: &json::Material) -> Option<&PbrSpecularGlossiness> {
    json.extensions.as_ref()?.pbr_specular_glossiness.as_ref()
}

fn factors(json: &json::Material) -> Material {
    let unit = |factor: f32| factor.clamp(0.0, 1.0);
    let (pbr, extensions) = (&json.pbr_metallic_roughness, json.extensions.as_ref());
    let strength = extensions.and_then(|e| e.emissive_strength.as_ref()).map_or(1.0, |e| e.emissive_strength.0);
    // Blender numbers the copies of a material: "LED.001".
    let stem = json.name.as_deref().and_then(|name| name.split('.').next());
    let mut material = Material {
        base_colour: pbr.base_color_factor.0.map(unit),
        metallic: unit(pbr.metallic_factor.0),
        roughness: unit(pbr.roughness_factor.0),
        emissive: json.emissive_factor.0.map(|factor| unit(factor) * strength.clamp(0.0, MAX_EMISSION)),
        normal_scale: json.normal_texture.as_ref().map_or(1.0, |map| map.scale.clamp(-100.0, 100.0)),
        occlusion_strength: json.occlusion_texture.as_ref().map_or(1.0, |map| unit(map.strength.0)),
        alpha: match json.alpha_mode {
            Valid(AlphaMode::Mask) => Alpha::Mask(json.alpha_cutoff.unwrap_or_default().0),
            Valid(AlphaMode::Blend) => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        double_sided: json.double_sided,
        unlit: extensions.is_some_and(|extensions| extensions.unlit.is_some()),
        is_light: stem.is_some_and(|stem| stem.trim().eq_ignore_ascii_case("LED")),
        ..Material::default()
    };
    if material.is_light && material.emissive == [0.0; 3] {
        material.emissive = [1.0; 3];
    }
    if let Some(old) = specular_glossiness(json) {
        let [r, g, b, alpha] = old.diffuse_factor.0.map(unit);
        let (diffuse, specular) = (Vec3::new(r, g, b), Vec3::from(old.specular_factor.0.map(unit)));
        // A map's factors are mostly 1 and say nothing, so a middling dielectric stands in for it.
        let mapped = old.specular_glossiness_texture.is_some();
        material.metallic = if mapped { 0.0 } else { unit(specular.max_element() - diffuse.max_element()) };
        material.roughness = 1.0 - unit(old.glossiness_factor.0) * if mapped { 0.5 } else { 1.0 };
        material.base_colour = diffuse.lerp(specular, material.metallic).extend(alpha).into();
    }
    material
}

struct Maps<'a> {
    document: &'a Document,
    material: usize,
    warnings: &'a mut Vec<Warning>,
}

impl Maps<'_> {
    fn add(&mut self, json: &json::Material, material: &mut Material) -> Result<()> {
        const TRANSFORM: &str = "KHR_texture_transform";
        let pbr = &json.pbr_metallic_roughness;
        if let Some(old) = specular_glossiness(json) {
            material.base_map = self.of_info(&old.diffuse_texture)?;
        } else {
            material.base_map = self.of_info(&pbr.base_color_texture)?;
            material.metallic_roughness_map = self.of_info(&pbr.metallic_roughness_texture)?;
        }
        material.emissive_map = self.of_info(&json.emissive_texture)?;
        if let Some(map) = &json.normal_texture {
            let transform = extension(map.extensions.as_ref().map(|e| &e.others), TRANSFORM)?;
            material.normal_map = self.map(map.index.value(), map.tex_coord, transform)?;
        }
        if let Some(map) = &json.occlusion_texture {
            let transform = extension(map.extensions.as_ref().map(|e| &e.others), TRANSFORM)?;
            material.occlusion_map = self.map(map.index.value(), map.tex_coord, transform)?;
        }
        Ok(())
    }

    fn of_info(&mut self, info: &Option<Info>) -> Result<Option<TextureMap>> {
        let Some(info) = info else { return Ok(None) };
        let transform = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.clone());
        self.map(info.index.value(), info.tex_coord, transform)
    }

    fn map(&mut self, index: usize, set: u32, transform: Option<TextureTransform>) -> Result<Option<TextureMap>> {
        #[derive(serde::Deserialize)]
        struct Webp {
            source: usize,
        }
        let texture = item(&self.document.textures, index, "texture")?;
        let webp: Option<Webp> = extension(texture.extensions.as_ref().map(|e| &e.others), "EXT_texture_webp")?;
        let transform = transform.unwrap_or_default();
        let set = transform.tex_coord.unwrap_or(set);
        if set > 1 {
            let text = format!("material {}: a texture is left out, as TEXCOORD_{set} is not supported", self.material);
            self.warnings.push(WarningKind::Skipped.of(text));
            return Ok(None);
        }
        let sampler = texture.sampler.map(|i| item(&self.document.samplers, i.value(), "sampler")).transpose()?;
        let wrap = |mode| match mode {
            Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        // glTF turns anticlockwise as seen, with v downwards.
        let (scale, angle, offset) = (transform.scale.0.into(), -transform.rotation.0, transform.offset.0.into());
        let uv_transform = Affine2::from_scale_angle_translation(scale, angle, offset);
        ensure(uv_transform.is_finite(), "a texture transform is too large")?;
        Ok(Some(TextureMap {
            image: webp.map_or(texture.source.value(), |webp| webp.source),
            second_uv: set == 1,
            uv_transform,
            wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| [sampler.wrap_s, sampler.wrap_t].map(wrap)),
            nearest: sampler.is_some_and(|sampler| sampler.mag_filter == Some(Valid(MagFilter::Nearest))),
        }))
    }
}
