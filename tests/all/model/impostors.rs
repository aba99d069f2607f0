//! The baked views, against geometry and against a ray caster.

use std::f32::consts::TAU;

use geoswarm::model::{Airframe, Fit, Impostors, Mipmaps, View};
use glam::{Vec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};
use serde_json::json;

use super::airframe::{BUILT_IN, CESIUM};
use super::draft::{Draft, data_uri, png};
use super::witness::{Sight, light, linear};

/// The view from in front of the drone, just above level.
const FRONT: usize = 10 * 32 + 8;
const BACK: usize = 10 * 32 + 24;

fn direction(view: usize) -> Vec3 {
    let z = ((view / 32) as f32 + 0.5) / 10.0 - 1.0;
    (Vec2::from_angle((view % 32) as f32 * TAU / 32.0) * (1.0 - z * z).sqrt()).extend(z)
}

/// Each texel of a view's cell, with its middle's place from -1 to 1.
fn cell(atlas: &Mipmaps, level: usize, view: usize) -> impl Iterator<Item = (Vec2, [u8; 4])> {
    let side = Impostors::CELL_PX >> level;
    (0..side * side).map(move |i| {
        let texel = atlas.levels[level][(view as u32 % 32 * side + i % side, view as u32 / 32 * side + i / side)];
        ((glam::uvec2(i % side, i / side).as_vec2() + 0.5) / side as f32 * 2.0 - 1.0, texel.0)
    })
}

fn bake(draft: Draft) -> Impostors {
    Airframe::new(draft.model().into(), Fit::default()).impostors().clone()
}

#[test]
fn a_square_covers_its_cosine_and_lies_on_its_card() {
    let impostors = bake(Draft::square());
    assert!(impostors.emission.is_none() && impostors.views.len() == 640 && impostors.colour.levels.len() == 5);
    for (index, view) in impostors.views.iter().enumerate() {
        let cosine = direction(index).y;
        assert!((view.colour[3] - cosine.max(0.0)).abs() < 0.012, "view {index}: {} for {cosine}", view.colour[3]);
        if cosine > 0.2 {
            assert!(Vec3::from_slice(&view.normal).abs_diff_eq(Vec3::Y, 1e-3));
            assert!([view.centre, view.across, view.down].iter().all(|axis| axis[1].abs() < 0.01), "{view:?}");
        }
    }
}

#[test]
fn the_front_view_shows_a_picture_upright() {
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]];
    let picture = RgbaImage::from_fn(2, 2, |x, y| Rgba(quarters[(2 * y + x) as usize]));
    let draft = Draft::square().textured(&data_uri(&png(&picture))).with("materials/0/alphaMode", json!("MASK"));
    let impostors = bake(draft.with("materials/0/doubleSided", json!(true)));
    let at =
        |atlas, view, x, y| cell(atlas, 0, view).find(|(place, _)| place.distance(Vec2::new(x, y)) < 0.03).unwrap().1;
    let seen = [(-0.4, -0.4), (0.4, -0.4), (-0.4, 0.4), (0.4, 0.4)].map(|(x, y)| at(&impostors.colour, FRONT, x, y));
    assert_eq!(seen, [quarters[0], quarters[1], quarters[2], [0; 4]]);
    assert_eq!(at(&impostors.colour, BACK, 0.4, -0.4), quarters[0]);
    let surfaces = [(FRONT, -0.4), (BACK, 0.4), (FRONT, 0.9)].map(|(view, x)| at(&impostors.surface, view, x, -0.4));
    for (got, want) in surfaces.into_iter().zip([[128, 255, 128, 255], [128, 0, 128, 255], [128, 128, 128, 0]]) {
        assert!(got.into_iter().zip(want).all(|(got, want)| got.abs_diff(want) <= 1), "{got:?} is not {want:?}");
    }
}

#[test]
fn blending_covers_in_part_and_emission_is_scaled() {
    let material = json!({
        "alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.3]}, "emissiveFactor": [1, 0.5, 0],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8}},
    });
    let impostors = bake(Draft::square().with("materials/0", material));
    let view = impostors.views[FRONT];
    assert!((view.colour[3] - 0.3).abs() < 0.01 && view.emission == [8.0, 4.0, 0.0, 0.0], "{view:?}");
    // The cell is the square's diagonal on a side: 2 square metres.
    let green: f32 = cell(impostors.emission.as_ref().unwrap(), 2, FRONT).map(|(_, texel)| linear(texel[1])).sum();
    assert!((green * 2.0 / 256.0 * impostors.emission_scale - 4.0 * 0.3).abs() < 0.04);
    assert!(BUILT_IN.impostors().emission.is_none(), "the LED is the renderer's to add");
}

#[test]
fn an_unlit_colour_is_emitted() {
    let view = bake(Draft::square().with("materials/0/extensions/KHR_materials_unlit", json!({}))).views[FRONT];
    assert_eq!((&view.colour[..3], view.emission), (&[0.0; 3][..], [1.0, 1.0, 1.0, 0.0]));
}

fn check_against_rays(airframe: &Airframe) {
    let impostors = airframe.impostors();
    let mut ratios = Vec::new();
    for (index, view) in impostors.views.iter().enumerate().step_by(23) {
        let View { colour, normal, crop, .. } = *view;
        let sight = Sight::new(airframe, &airframe.levels()[0], direction(index), 300);
        let mut sums =
            Vec4::new(colour[3], light(Vec3::from_slice(&colour), Vec3::from_slice(&normal)) * colour[3], 0.0, 0.0);
        for level in [0, 3] {
            let texel_m2 = (2.0 * airframe.radius_m() / (Impostors::CELL_PX >> level) as f32).powi(2);
            let coverage = cell(&impostors.colour, level, index).map(|(_, texel)| f32::from(texel[3]) / 255.0);
            sums[2 + level / 3] = coverage.sum::<f32>() * texel_m2;
        }
        let ratio = sums / Vec4::splat(sight.area_m2()).with_y(sight.light());
        assert!((ratio - 1.0).abs().cmplt(Vec4::new(0.02, 0.16, 0.02, 0.02)).all(), "view {index}: {ratio}");
        ratios.push(ratio);

        let covered = cell(&impostors.colour, 0, index).filter(|(_, texel)| texel[3] > 0).map(|(place, _)| place);
        let (min, max) = covered.fold((Vec2::ONE, -Vec2::ONE), |(min, max), place| (min.min(place), max.max(place)));
        assert_eq!(crop, [min.x - 1.0 / 64.0, min.y - 1.0 / 64.0, max.x + 1.0 / 64.0, max.y + 1.0 / 64.0]);
    }
    let mean = ratios.iter().sum::<Vec4>() / ratios.len() as f32;
    println!(
        "MEAN {mean} {} {}",
        ratios.iter().fold(Vec4::MAX, |a, b| a.min(*b)),
        ratios.iter().fold(Vec4::MIN, |a, b| a.max(*b))
    );
    assert!((mean - 1.0).abs().cmplt(Vec4::new(0.005, 0.04, 0.005, 0.005)).all(), "{mean}");
}

#[test]
fn views_of_the_built_in_drone_have_its_area_and_light() {
    check_against_rays(&BUILT_IN);
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn views_of_a_textured_drone_have_its_area_and_light() {
    check_against_rays(&CESIUM);
}
