//! What the loader makes of particular features.

use geoswarm::model::{Alpha, Model, Wrap};
use glam::{DVec3, Vec2, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::json;

use super::draft::{Draft, data_uri, png};

fn red() -> Vec<u8> {
    png(&RgbaImage::from_pixel(4, 2, Rgba([255, 0, 0, 255])))
}

#[test]
fn a_mirrored_node_keeps_its_front() {
    for (scale, front) in [([1, 1, 1], Vec3::Z), ([-1, 1, 1], Vec3::Z), ([1, 1, -1], -Vec3::Z), ([-2, -3, 1], Vec3::Z)]
    {
        let surface = Draft::square().with("nodes/0/scale", json!(scale)).model().surface(None);
        assert_eq!(surface.len(), 2);
        for triangle in surface {
            let [a, b, c] = triangle.map(|corner| Vec3::from(corner.position));
            assert!((b - a).cross(c - a).normalize().abs_diff_eq(front, 1e-6), "{scale:?}");
            assert!(Vec3::from(triangle[0].normal).abs_diff_eq(front, 1e-6), "{scale:?}");
        }
    }
}

#[test]
fn a_model_far_from_its_origin_keeps_its_size() {
    let far = Draft::square().with("nodes/0", json!({"mesh": 0, "translation": [6e6, 0, 0], "scale": [0.1, 0.1, 0.1]}));
    let bbox = far.model().bbox();
    assert!((bbox.max - bbox.min).abs_diff_eq(DVec3::new(0.1, 0.1, 0.0), 1e-6), "{bbox:?}");
}

#[test]
fn materials_carry_their_factors_and_maps() {
    let transform =
        json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 1});
    let model = Draft::square()
        .textured(&data_uri(&red()))
        .with("samplers", json!([{"wrapS": 33648, "wrapT": 33071, "magFilter": 9728}]))
        .with("textures/0/sampler", json!(0))
        .with("materials/0/name", json!("Led.001"))
        .with("materials/0/alphaMode", json!("MASK"))
        .with("materials/0/emissiveFactor", json!([1, 0.5, 0]))
        .with("materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", json!(4))
        .with("materials/0/occlusionTexture", json!({"index": 0, "extensions": {"KHR_texture_transform": transform}}))
        .model();
    let [material] = model.materials() else { panic!("one material") };
    assert_eq!((material.emissive, material.alpha, material.is_light), ([4.0, 2.0, 0.0], Alpha::Mask(0.5), true));
    let (base, occlusion) = (material.base_map.unwrap(), material.occlusion_map.unwrap());
    assert_eq!((base.wrap, base.nearest, base.second_uv), ([Wrap::Mirror, Wrap::Clamp], true, false));
    assert!(model.images()[base.image].srgb && !model.images()[occlusion.image].srgb && occlusion.second_uv);
    // The extension's own example, which shows the picture's lower left quarter.
    assert!(occlusion.uv_transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::splat(0.5), 1e-6));
}

#[test]
fn a_mesh_without_a_material_gets_a_default_one() {
    assert_eq!(Draft::square().with("meshes/0/primitives/0/material", json!(null)).model().materials().len(), 2);
}

#[test]
fn a_texture_that_cannot_be_had_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    let picture = folder.path().join("maps/red one.png");
    std::fs::write(&picture, red()).unwrap();
    let load = |uri: &str| {
        let path = folder.path().join("model.gltf");
        std::fs::write(&path, Draft::square().textured(uri).0.to_string()).unwrap();
        Model::load(&path).unwrap()
    };
    for uri in ["maps/red one.png", "./maps/red%20one.png", "maps\\red one.png"] {
        assert_eq!(load(uri).value.images()[0].levels[0].dimensions(), (4, 2), "{uri}");
    }
    // A JPEG's start, frame header for 60,000 x 60,000 grey pixels, and scan header.
    let huge = b"\xff\xd8\xff\xc0\0\x0b\x08\xea\x60\xea\x60\x01\x01\x11\0\xff\xda\0\x08\x01\x01\0\0\x3f\0";
    for (uri, cause) in [
        ("gone.png", "gone.png"),
        ("maps", "not a regular file"),
        ("scheme://maps/red one.png", "only local files"),
        (picture.to_str().unwrap(), "only local files"),
        (&data_uri(b"text"), "not PNG, JPEG or WebP"),
        (&data_uri(&red()[..50]), "image 0"),
        (&data_uri(huge), "60000 x 60000"),
    ] {
        let loaded = load(uri);
        assert!(matches!(&loaded.warnings[..], [only] if only.text.contains(cause)), "{uri}: {:?}", loaded.warnings);
        assert_eq!(loaded.value.materials()[0].base_map, None);
    }
}

#[test]
fn what_is_not_supported_is_named() {
    let pointer = json!([{"samplers": [], "channels": [{"sampler": 0, "target": {"path": "pointer"}}]}]);
    let draft = Draft::square()
        .with("extensionsUsed", json!(["KHR_animation_pointer", "KHR_materials_unlit"]))
        .with("extensionsRequired", json!(["KHR_materials_sheen"]))
        .with("animations", pointer);
    let warnings = draft.load().unwrap().warnings;
    assert!(
        matches!(&warnings[..], [a, b] if a.text.contains("animation_pointer") && b.text.contains("sheen")),
        "{warnings:?}"
    );
}

#[test]
fn json_loads_as_editors_save_it() {
    let pretty = serde_json::to_string_pretty(&Draft::square().0).unwrap().replace('\n', "\r\n");
    assert_eq!(Model::from_slice(format!("\u{feff}\r\n{pretty}\r\n").as_bytes()).unwrap().value.triangles(), 2);
}
