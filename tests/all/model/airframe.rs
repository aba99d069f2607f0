//! Fitting, posing and simplifying.

use std::sync::LazyLock;

use geoswarm::model::{Airframe, Axis, Fit, Model, Shape, Size};
use glam::{Vec2, Vec3};
use serde_json::json;

use super::draft::Draft;
use super::witness::Sight;

pub static BUILT_IN: LazyLock<Airframe> = LazyLock::new(|| Airframe::new(Model::builtin().into(), Fit::default()));
pub static CESIUM: LazyLock<Airframe> =
    LazyLock::new(|| Airframe::new(super::samples::load("CesiumDrone.glb").into(), Fit::default()));

fn positions(shapes: &[Shape]) -> impl Iterator<Item = Vec3> {
    shapes.iter().map(|shape| shape.position.into())
}

fn posed(airframe: &Airframe, time_s: f64) -> Vec<Shape> {
    let mut shapes = airframe.rest().to_vec();
    airframe.pose(time_s, &mut shapes[airframe.moving()]);
    shapes
}

/// A speck of a square, which is quick to bake, and another that makes the model 1 wide along x.
fn specks() -> Draft {
    let speck = |x: f32| json!({"mesh": 0, "translation": [x, 0, 0], "scale": [0.01, 0.01, 0.01]});
    Draft::square().with("nodes", json!([{"children": [1, 2]}, speck(0.005), speck(0.995)]))
}

#[test]
fn sizes_scale_and_centre() {
    for (units, size, left_m, right_m) in [
        (0.5, Size::Auto, -0.25, 0.25),
        (500.0, Size::Auto, -0.5, 0.5),
        (500.0, Size::Metres(3.0), -1.5, 1.5),
        (500.0, Size::Scale(0.002), -1.0, 0.0),
        (0.5, Size::Scale(f32::NAN), -0.25, 0.25),
    ] {
        let model = specks().with("nodes/0/scale", json!([units, units, units])).model();
        let airframe = Airframe::new(model.into(), Fit { size, ..Fit::default() });
        let span = positions(airframe.rest()).fold(Vec2::new(9.0, -9.0), |s, p| Vec2::new(s.x.min(p.x), s.y.max(p.x)));
        assert!(span.abs_diff_eq(Vec2::new(left_m, right_m), 1e-5), "{size}: {span}");
    }
}

#[test]
fn the_chosen_axis_points_forward() {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    for (name, nose, up) in [("+z", z, y), ("-Z", -z, y), ("x", x, y), (" -x", -x, y), ("+y", y, z), ("-y", -y, z)] {
        let fit = Fit { forward: name.parse().unwrap(), size: Size::Scale(1.0) };
        let matrix = Airframe::new(specks().model().into(), fit).drone_from_model();
        assert_eq!([nose, up, nose.cross(up)].map(|axis| matrix.transform_vector3(axis)), [y, z, x], "{name}");
    }
}

#[test]
fn fits_are_typed_and_saved() {
    for (text, size) in
        [("Auto", Size::Auto), (" 0.5 M", Size::Metres(0.5)), ("2", Size::Metres(2.0)), ("1e-3X", Size::Scale(0.001))]
    {
        assert_eq!(text.parse(), Ok(size));
        let fit = Fit { size, forward: Axis::MinusX };
        assert_eq!(toml::from_str(&toml::to_string(&fit).unwrap()), Ok(fit));
    }
    assert_eq!(toml::from_str("size = 2"), Ok(Fit { size: Size::Metres(2.0), forward: Axis::PlusZ }));
    for text in ["", "0", "-1", "nan", "infx", "0,5", "50 cm", "500mm", "1e9"] {
        assert!(text.parse::<Size>().is_err(), "{text}");
    }
    assert!("w".parse::<Axis>().is_err() && toml::from_str::<Fit>("size = -1.0").is_err());
}

#[test]
fn only_what_moves_is_posed_and_the_radius_covers_it() {
    let draft = specks().sliding(1, &[[0.0; 3], [0.0, 0.0, 5.0], [0.0; 3], [0.0, 7.0, 0.0]]);
    let airframe = Airframe::new(draft.model().into(), Fit { size: Size::Scale(1.0), ..Fit::default() });
    assert_eq!(airframe.moving(), 6..12);
    assert!((7.0..7.3).contains(&airframe.radius_m()), "{}", airframe.radius_m());
    for time_s in [0.5, 3.5, -2.5, 3e9 + 0.5] {
        assert!(positions(&posed(&airframe, time_s)[6..]).all(|p| p.distance(Vec3::Y * 2.5) < 0.01), "{time_s}");
    }
}

#[test]
fn the_built_in_drone_is_as_promised() {
    let loaded = Model::from_slice(include_bytes!("../../../assets/drone.glb")).unwrap();
    let (model, bbox) = (&loaded.value, loaded.value.bbox());
    assert!(loaded.warnings.is_empty() && (2500..=4000).contains(&model.triangles()));
    assert!((0.45..0.55).contains(&(bbox.max - bbox.min).max_element()));
    let led = model.materials().iter().find(|material| material.is_light).unwrap();
    for towards in [Vec3::Z, -Vec3::Z, Vec3::X, Vec3::Y, -Vec3::Y] {
        let sight = Sight::new(&BUILT_IN, &BUILT_IN.levels()[0], towards, 200);
        let lit = sight.hits.iter().filter(|hit| hit.colour.abs_diff_eq(Vec3::from_slice(&led.base_colour), 1e-3));
        assert!(lit.count() * 40 > sight.hits.len(), "the light is hidden from {towards}");
    }
}

#[test]
fn the_built_in_rotors_counter_rotate_on_their_hubs_without_strobing() {
    let frames = [0.7, 0.7 + 1.0 / 30.0].map(|time_s| posed(&BUILT_IN, time_s));
    for (before, after) in positions(&frames[0]).zip(positions(&frames[1])).skip(BUILT_IN.moving().start) {
        let corner = before.truncate().signum();
        let [from, to] = [before, after].map(|position| position.truncate() - corner * 0.142);
        assert!((from.length() - to.length()).abs() < 1e-5 && after.length() <= BUILT_IN.radius_m());
        let degrees = from.angle_to(to).to_degrees() * -corner.x * corner.y;
        assert!(from.length() < 0.01 || (45.0..80.0).contains(&degrees), "{degrees}");
    }
    assert!(BUILT_IN.moving().len() > 100);
}

fn check_levels(airframe: &Airframe) {
    let levels = airframe.levels();
    assert!((3..=6).contains(&levels.len()), "{levels:?}");
    assert_eq!((levels[0].error_m, levels[0].triangles()), (0.0, airframe.model().triangles()));
    assert!(levels.is_sorted_by(|a, b| a.error_m < b.error_m && 85 * a.triangles() >= 100 * b.triangles()));
    assert!(levels.iter().all(|level| level.error_m <= airframe.radius_m() / 27.9));

    let directions = [Vec3::Z, Vec3::new(0.6, 0.0, 0.8), Vec3::new(0.0, 0.96, 0.28), Vec3::new(-0.8, 0.0, -0.6)];
    let look = |level| -> Vec2 {
        let sights = directions.iter().map(|&towards| Sight::new(airframe, level, towards, 200));
        sights.map(|sight| Vec2::new(sight.area_m2(), sight.light())).sum()
    };
    let (full, later) = (look(&levels[0]), posed(airframe, 0.13));
    for level in &levels[1..] {
        assert!((look(level) / full).abs_diff_eq(Vec2::ONE, 0.05), "{} of area and light", look(level) / full);
        for part in &level.parts {
            for corners in airframe.indices()[part.indices.start as usize..part.indices.end as usize].chunks(3) {
                let edges = |shapes: &[Shape]| {
                    let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(shapes[corners[corner] as usize].position));
                    Vec2::new(a.distance(b), a.distance(c))
                };
                assert!(
                    edges(airframe.rest()).abs_diff_eq(edges(&later), 1e-4),
                    "a triangle joins parts that move apart"
                );
            }
        }
    }
}

#[test]
fn levels_of_the_built_in_drone_keep_its_look() {
    check_levels(&BUILT_IN);
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn levels_of_a_textured_drone_keep_its_look() {
    check_levels(&CESIUM);
}

#[test]
fn blended_parts_come_last() {
    let mut draft = specks().with("materials", json!([{"alphaMode": "BLEND"}, {}, {}]));
    let primitives = draft.0["meshes"][0]["primitives"].as_array_mut().unwrap();
    primitives.push(primitives[0].clone());
    let airframe = Airframe::new(draft.with("meshes/0/primitives/1/material", json!(2)).model().into(), Fit::default());
    let parts: Vec<_> = airframe.levels()[0].parts.iter().map(|part| (part.material, part.indices.clone())).collect();
    assert_eq!(parts, [(2, 0..12), (0, 12..24)]);
}
