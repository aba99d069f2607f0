//! Small glTF files, written for a test.

use std::io::Cursor;

use base64::prelude::*;
use geoswarm::job::Loaded;
use geoswarm::model::{Model, ModelError};
use image::RgbaImage;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Draft(pub Value);

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

pub fn png(picture: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

impl Draft {
    /// A square of side 1 about the origin, facing +Z, with texture coordinates that fill a picture.
    pub fn square() -> Self {
        let mut draft = Self(json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "materials": [{}],
            "buffers": [], "bufferViews": [], "accessors": [],
        }));
        let positions = draft.floats(&[[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [-0.5, 0.5, 0.0], [0.5, 0.5, 0.0]]);
        let uvs = draft.floats(&[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]]);
        let attributes = json!({"POSITION": positions, "TEXCOORD_0": uvs});
        draft.with("meshes", json!([{"primitives": [{"attributes": attributes, "mode": 5, "material": 0}]}]))
    }

    /// Adds an accessor, and gives its index.
    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let bytes: &[u8] = bytemuck::cast_slice(rows.as_flattened());
        let index = self.0["accessors"].as_array().unwrap().len();
        let kind = if N == 1 { "SCALAR".into() } else { format!("VEC{N}") };
        for (list, entry) in [
            ("buffers", json!({"byteLength": bytes.len(), "uri": data_uri(bytes)})),
            ("bufferViews", json!({"buffer": index, "byteLength": bytes.len()})),
            ("accessors", json!({"bufferView": index, "componentType": 5126, "count": rows.len(), "type": kind})),
        ] {
            self.0[list].as_array_mut().unwrap().push(entry);
        }
        index
    }

    /// Sets the value at a path such as `nodes/0/scale`.
    pub fn with(mut self, path: &str, value: Value) -> Self {
        *path.split('/').fold(&mut self.0, |json, step| match step.parse::<usize>() {
            Ok(index) => &mut json[index],
            Err(_) => &mut json[step],
        }) = value;
        self
    }

    /// Makes the picture at a URI the base colour.
    pub fn textured(self, uri: &str) -> Self {
        self.with("images", json!([{"uri": uri}]))
            .with("textures", json!([{"source": 0}]))
            .with("materials/0/pbrMetallicRoughness/baseColorTexture", json!({"index": 0}))
    }

    /// Moves a node through positions, one a second.
    pub fn sliding(mut self, node: usize, positions: &[[f32; 3]]) -> Self {
        let times: Vec<_> = (0..positions.len()).map(|key| [key as f32]).collect();
        let sampler = json!({"input": self.floats(&times), "output": self.floats(positions)});
        let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
        self.with("animations", json!([{"samplers": [sampler], "channels": [channel]}]))
    }

    pub fn load(&self) -> Result<Loaded<Model>, ModelError> {
        Model::from_slice(self.0.to_string().as_bytes())
    }

    pub fn model(&self) -> Model {
        self.load().unwrap().value
    }
}
