use geoswarm::camera::Bounds;
use geoswarm::formation::Plane;
use geoswarm::job::Progress;
use geoswarm::scene::{Stage, View};
use glam::UVec2;

use super::document;

#[test]
fn every_view_shows_every_drone_from_above_the_ground() {
    for (count, texts, plane) in [
        (1, &[][..], Plane::Upright),
        (200, &[], Plane::Upright),
        (10_000, &[], Plane::Upright),
        (100, &["HI"], Plane::Upright),
        (100, &["HI"], Plane::Flat),
    ] {
        let mut document = document(count, texts);
        document.site.bearing_deg = Some(130.0);
        document.steps.iter_mut().for_each(|step| (step.plane, step.facing_deg) = (plane, 20.0));
        let mut stage = Stage::load(&document, &Progress::default()).unwrap().value;
        stage.seek(stage.content().cues().first().map_or(3.0, |cue| cue.time_s)).unwrap();
        for size_px in [UVec2::new(1920, 1080), UVec2::new(300, 900)] {
            for view in [View::Opening, View::All, View::Whole, View::Audience, View::Top] {
                let camera = stage.orbit(view, size_px).camera(stage.swarm().site());
                let pixel = |at: &geoswarm::swarm::Position| camera.project(at.enu().unwrap(), size_px).unwrap();
                let shares = stage.swarm().positions().iter().map(|at| (pixel(at) / size_px.as_dvec2()).extend(0.0));
                let Bounds { min, max } = Bounds::around(shares).unwrap();
                let case = format!("{count} {texts:?} {plane:?} {size_px} {view:?}: {min} to {max}");
                assert!(min.min_element() >= 0.0 && max.max_element() <= 1.0 && camera.eye.z > 1.0, "{case}");
                assert!(view != View::All || count == 1 || (max - min).max_element() > 0.45, "{case}");
            }
        }
    }
}

#[test]
fn text_is_seen_square_on() {
    for (plane, looks_down) in [(Plane::Upright, false), (Plane::Flat, true)] {
        let mut document = document(60, &["HI"]);
        (document.site.bearing_deg, document.steps[0].facing_deg, document.steps[0].plane) = (Some(30.0), 40.0, plane);
        let mut stage = Stage::load(&document, &Progress::default()).unwrap().value;
        stage.seek(stage.content().cues()[0].time_s).unwrap();
        let orbit = stage.orbit(View::All, UVec2::new(1280, 720));
        assert!((orbit.heading_deg - 70.0).abs() < 0.01 && (orbit.pitch_deg < -60.0) == looks_down, "{orbit:?}");
    }
}
