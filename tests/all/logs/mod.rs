//! Tests of logs and live fleets.

mod clocks;
mod csv;
mod czml;
mod doubts;
mod live;
mod real_files;
pub mod tlog;

use geoswarm::Drone;
use geoswarm::formats::FormatError;
use geoswarm::formats::log::{self, LogOptions};
use geoswarm::formats::source::Entry;
use geoswarm::geodesy::{Geodetic, SiteFrame, geoid_height_m};
use geoswarm::job::{Loaded, Progress};
use geoswarm::show::{Placement, Show};
use glam::{DVec3, Vec3};

fn open_with(files: &[(&str, &[u8])], options: &LogOptions) -> Result<Loaded<Show>, FormatError> {
    let entries: Vec<_> = files.iter().map(|(name, bytes)| Entry::from_bytes(name, bytes.to_vec())).collect();
    log::open(&entries, options, &Progress::default())
}

fn open(name: &str, bytes: impl AsRef<[u8]>) -> Show {
    open_with(&[(name, bytes.as_ref())], &LogOptions::default()).unwrap().value
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let error = open_with(&[(name, bytes.as_ref())], &LogOptions::default()).unwrap_err();
    format!("{error} {:?}", error.settings())
}

/// The show at its own location, or anywhere if it has none.
fn placement(show: &Show) -> Placement {
    let origin = show.location.map_or(Geodetic::default(), |at| {
        Geodetic::new(at.lat_deg, at.lon_deg, at.height.above_ellipsoid_m(at.lat_deg, at.lon_deg, 0.0)).unwrap()
    });
    Placement::new(SiteFrame::new(origin), 0.0)
}

fn drone(show: &Show, index: usize, time_s: f64) -> Drone {
    show.tracks[index].drone_at(time_s, &placement(show))
}

fn ecef(show: &Show, index: usize, time_s: f64) -> DVec3 {
    let drone = drone(show, index, time_s);
    assert!(drone.present, "vehicle {index} is absent at {time_s} s");
    placement(show).site().ecef_from_enu(drone.position)
}

fn above_sea(lat_deg: f64, lon_deg: f64, alt_m: f64) -> DVec3 {
    Geodetic::new(lat_deg, lon_deg, alt_m + geoid_height_m(lat_deg, lon_deg)).unwrap().to_ecef()
}

fn names(show: &Show) -> Vec<&str> {
    show.tracks.iter().map(|track| track.name.as_deref().unwrap()).collect()
}

/// The first vehicle's top speed across and up.
fn fastest(show: &Show) -> [f64; 2] {
    let velocities = show.tracks[0].path.segments().map(|segment| segment.derivative().points()[0]);
    velocities.fold([0.0; 2], |[across, up], velocity| [velocity.truncate().length().max(across), velocity.z.max(up)])
}

/// That the show has one doubt, with these words.
#[track_caller]
fn assert_doubts(show: &Show, parts: &[&str]) {
    let [doubt] = &show.doubts[..] else { panic!("{:?} are not one doubt with {parts:?}", show.doubts) };
    assert_says(&format!("{} {} {:?}", doubt.cause, doubt.remedy, doubt.settings), parts);
}

#[track_caller]
fn assert_near(actual: DVec3, expected: DVec3, within: f64) {
    assert!(actual.distance(expected) < within, "{actual} is not within {within} of {expected}");
}

#[track_caller]
fn assert_faces(drone: Drone, forward: Vec3) {
    assert_near((drone.rotation * Vec3::Y).as_dvec3(), forward.as_dvec3(), 0.01);
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
