//! Other people's models, against what three.js makes of them.

use geoswarm::model::{Model, Shape};
use glam::{DVec3, Vec3};
use serde_json::Value;

fn table(name: &str) -> serde_json::Map<String, Value> {
    serde_json::from_slice(&std::fs::read(crate::data(&format!("models/{name}"))).unwrap()).unwrap()
}

pub fn load(name: &str) -> Model {
    Model::load(&crate::data(&format!("models/{name}"))).unwrap().value
}

/// Every sample that has something to draw.
pub fn drawable() -> Vec<String> {
    let expected = table("expected.json").into_iter();
    expected.filter(|(_, facts)| facts["triangles"].as_u64() > Some(0)).map(|(name, _)| name).collect()
}

fn vector(json: &Value) -> DVec3 {
    serde_json::from_value(json.clone()).unwrap()
}

/// Checks box and centroid, and gives the area.
fn check_surface(what: &str, surface: &[[Shape; 3]], expected: &Value) -> f64 {
    let (mut min, mut max, mut area, mut moment) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0.0, DVec3::ZERO);
    for triangle in surface {
        let [a, b, c] = triangle.map(|corner| Vec3::from(corner.position).as_dvec3());
        (min, max) = (min.min(a).min(b).min(c), max.max(a).max(b).max(c));
        let own = (b - a).cross(c - a).length() / 2.0;
        area += own;
        moment += (a + b + c) / 3.0 * own;
    }
    let wanted = [&expected["bbox"]["min"], &expected["bbox"]["max"], &expected["centroid"]].map(vector);
    for (got, want) in [min, max, moment / area].into_iter().zip(wanted) {
        assert!(got.distance(want) < 1e-4 * wanted[0].distance(wanted[1]), "{what}: {got} is not {want}");
    }
    area
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn samples_load_with_the_expected_geometry() {
    let (expected, names) = (table("expected.json"), drawable());
    assert!(names.len() >= 40);
    for name in names {
        let (model, facts) = (load(&name), &expected[&name]);
        assert_eq!(facts["triangles"], model.triangles(), "{name}");
        assert_eq!(facts["animations"], model.clips().len(), "{name}");
        let area = check_surface(&name, &model.surface(None), facts);
        assert!((area / facts["area"].as_f64().unwrap() - 1.0).abs() < 1e-4, "{name}: area {area}");
        let (min, max) = (vector(&facts["bbox"]["min"]), vector(&facts["bbox"]["max"]));
        assert!(
            model.bbox().min.distance(min).max(model.bbox().max.distance(max)) < 1e-4 * min.distance(max),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn samples_move_as_expected() {
    let mut checked = 0;
    for (name, clips) in table("expected-animation.json") {
        let model = load(&name);
        for facts in clips.as_array().unwrap() {
            let clip = &model.clips()[facts["clip"].as_u64().unwrap() as usize];
            assert!((clip.duration_s - facts["duration"].as_f64().unwrap()).abs() < 1e-5, "{name}");
            for sample in facts["samples"].as_array().unwrap() {
                let time_s = sample["t"].as_f64().unwrap();
                for time_s in [time_s, time_s + 1000.0 * clip.duration_s] {
                    check_surface(
                        &format!("{name} {:?} at {time_s}", clip.name),
                        &model.surface(Some((clip, time_s))),
                        sample,
                    );
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 100);
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn refusals_name_the_file_and_the_cause() {
    for (name, cause) in [
        ("ask21-gltf1/ask21.glb", "version 1"),
        ("../more/models/Compatibility_04/Compatibility_04.gltf", "version 2.1"),
        ("Compatibility_05/Compatibility_05.gltf", "FAKE_materials_quantumRendering"),
        ("Mesh_PrimitiveMode_00/Mesh_PrimitiveMode_00.gltf", "nothing to draw"),
        ("reference", "not a regular file"),
        ("expected.json", "not a glTF model"),
    ] {
        let message = Model::load(&crate::data(&format!("models/{name}"))).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn only_what_is_not_drawn_is_warned_of() {
    for name in drawable() {
        let wanted = match name.split(['/', '.']).next().unwrap() {
            "MechDrone" | "Compatibility_06" => Some("pbrSpecularGlossiness"),
            "MeshPrimitiveModes" => Some("points and lines"),
            "Fox" => Some("not playing 2 of 3"),
            _ => None,
        };
        let warnings = Model::load(&crate::data(&format!("models/{name}"))).unwrap().warnings;
        assert_eq!(warnings.len(), usize::from(wanted.is_some()), "{name}: {warnings:?}");
        assert!(wanted.is_none_or(|wanted| warnings[0].text.contains(wanted)), "{name}: {warnings:?}");
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn normals_face_the_same_way_as_their_triangles() {
    for name in ["NegativeScaleTest.glb", "Fox.glb", "pirate-meshopt.glb", "Box-Draco/Box.gltf", "RiggedSimple.glb"] {
        let model = load(name);
        let surface = model.surface(model.clips().first().map(|clip| (clip, 0.6)));
        let agrees = |triangle: &&[Shape; 3]| {
            let [a, b, c] = triangle.map(|corner| Vec3::from(corner.position));
            (b - a).cross(c - a).dot(triangle.iter().map(|corner| Vec3::from(corner.normal)).sum()) >= 0.0
        };
        assert!(surface.iter().filter(agrees).count() * 100 >= surface.len() * 99, "{name}");
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn both_propellers_play() {
    assert_eq!(load("Cesium_Air.glb").clips().iter().filter(|clip| clip.plays).count(), 2);
}
