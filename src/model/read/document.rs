//! The container and its JSON.

use std::borrow::Cow;

use gltf::json;
use serde::Deserialize;

use super::{ModelFault, Result, broken, limits};
use crate::job::{Warning, WarningKind};

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];
/// Beginnings of the names of extensions without which the shape is still right.
const COSMETIC: &[&str] = &["KHR_materials_", "KHR_lights_", "KHR_texture_", "EXT_texture_", "KHR_animation_pointer"];

/// As the gltf crate's root, but with our own scenes and animations: its types refuse valid ones that name no node.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub accessors: Vec<json::Accessor>,
    pub animations: Vec<Animation>,
    pub buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<json::buffer::View>,
    extensions_required: Vec<String>,
    extensions_used: Vec<String>,
    pub images: Vec<json::Image>,
    pub materials: Vec<json::Material>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<json::Node>,
    pub samplers: Vec<json::texture::Sampler>,
    pub scene: usize,
    pub scenes: Vec<Scene>,
    pub skins: Vec<json::Skin>,
    pub textures: Vec<json::Texture>,
}

#[derive(Deserialize)]
pub struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Deserialize)]
pub struct Target {
    pub node: Option<usize>,
    pub path: String,
}

impl Document {
    /// Also gives the binary chunk of a GLB.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Option<Cow<'_, [u8]>>)> {
        let [[b'g', b'l', b'T', b'F'], version, length, ..] = *bytes.as_chunks::<4>().0 else {
            return Ok((Self::from_json(bytes)?, None));
        };
        let [version, length] = [version, length].map(u32::from_le_bytes);
        if version != 2 {
            return Err(ModelFault::Version(version.to_string()));
        }
        let whole = if length >= 12 { bytes.get(..length as usize) } else { None };
        let whole = whole.ok_or_else(|| broken(format!("the file has {} bytes, not its {length}", bytes.len())))?;
        let glb = gltf::Glb::from_slice(whole).map_err(|error| broken(error).within("damaged GLB container"))?;
        Ok((Self::from_json(&glb.json)?, glb.bin))
    }

    fn from_json(text: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            asset: Option<Asset>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Asset {
            version: serde_json::Value,
            min_version: Option<serde_json::Value>,
        }
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        // Some exporters pad a GLB's JSON with zeros instead of spaces.
        let text = &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        if !text.trim_ascii_start().starts_with(b"{") {
            return Err(ModelFault::NotGltf);
        }
        limits::JSON_VALUES
            .check(memchr::memchr3_iter(b',', b'[', b'{', text).take(limits::JSON_VALUES.0 + 1).count())?;
        let invalid = |error| broken(error).within("invalid glTF");
        let head: Head = serde_json::from_slice(text).map_err(invalid)?;
        let Asset { version, min_version } = head.asset.ok_or(ModelFault::NotGltf)?;
        let written = |version: serde_json::Value| version.to_string().replace('"', "");
        // A later minor version can be read as 2.0, unless the file says that it cannot.
        if let Some(least) = min_version.map(written).filter(|least| least.parse() != Ok(2.0)) {
            return Err(ModelFault::Version(least));
        }
        let version = written(version);
        if version.split('.').next() != Some("2") {
            return Err(ModelFault::Version(version));
        }
        serde_json::from_slice(text).map_err(invalid)
    }

    /// Refuses a model that would be the wrong shape, and warns of one that will look different.
    pub fn check_extensions(&self) -> Result<Vec<Warning>> {
        let unsupported = |name: &&String| !SUPPORTED.contains(&name.as_str());
        let cosmetic = |name: &String| COSMETIC.iter().any(|start| name.starts_with(start));
        if let Some(name) = self.extensions_required.iter().filter(unsupported).find(|name| !cosmetic(name)) {
            return Err(ModelFault::Extension(name.clone()));
        }
        let names: std::collections::BTreeSet<_> =
            self.extensions_used.iter().chain(&self.extensions_required).filter(unsupported).collect();
        let warning = |name: &String| match name.as_str() {
            "KHR_materials_pbrSpecularGlossiness" => format!("{name} is approximated by metallic-roughness materials"),
            _ => format!("the extension {} is not supported and is ignored", name.escape_debug()),
        };
        Ok(names.into_iter().map(|name| WarningKind::Skipped.of(warning(name))).collect())
    }
}
