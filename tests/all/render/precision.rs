use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::geodesy::{Geodetic, SiteFrame};
use geoswarm::render::Shot;
use glam::{DVec2, DVec3, UVec2};

use super::{draw, linear_from_srgb, renderer};
use crate::swarm_of;

/// A drone 2 m from a camera that flies with it stays put to a third of a pixel, where plain f32 would
/// throw it out of the picture.
#[test]
fn a_drone_two_metres_away_is_steady_anywhere_on_earth() {
    let mut renderer = renderer();
    let mut centroid_px = |(lat_deg, lon_deg), position: DVec3| {
        let mut swarm = swarm_of(1, |_| Drone::at(position));
        swarm.set_site(SiteFrame::new(Geodetic::new(lat_deg, lon_deg, 0.0).unwrap()));
        let camera = Camera::look_at(position + DVec3::new(0.8, -1.6, 0.9), position);
        let (picture, _) = draw(&mut renderer, &Shot::new(&swarm, camera, UVec2::splat(400)));
        // The light differs from place to place, so only the silhouette is weighed.
        let covered = picture.enumerate_pixels().filter(|(.., pixel)| linear_from_srgb(pixel[2]) > 0.0);
        let (sum, count) =
            covered.fold((DVec2::ZERO, 0), |(sum, count), (x, y, _)| (sum + UVec2::new(x, y).as_dvec2(), count + 1));
        assert!(count > 1000);
        sum / f64::from(count)
    };
    let expected_px = centroid_px((0.0, 0.0), DVec3::Z * 30.0);
    for site in [(90.0, 0.0), (-90.0, 45.0), (12.0, 180.0)] {
        for away in [DVec3::Z * 30.0, DVec3::new(3e5, -2e5, -9e3), DVec3::new(-4.1e6, 4.5e6, -4.6e6)] {
            for step in 0..3 {
                let found_px = centroid_px(site, away + 0.137 * f64::from(step));
                assert!(found_px.distance(expected_px) < 0.33, "{site:?} {away}: {found_px} for {expected_px}");
            }
        }
    }
}
