//! What the targets share: whatever opens is also used, since a reader's worst output panics later.

mod mutate;

use std::io::{Cursor, Write};

use geoswarm::formats::{self, source, source::Entry};
use geoswarm::geodesy::{Geodetic, SiteFrame};
use geoswarm::job::Progress;
use geoswarm::safety::{self, Envelope, Surroundings, Zone};
use geoswarm::show::{Placement, Show};

pub use mutate::mutate_text;

/// Larger shows are sampled but not checked, which would leave the fuzzer few runs a second.
const MAX_CHECKED_POINTS: usize = 200;

/// Opens `bytes` as a show or log called `name`, and uses it.
pub fn open(name: &str, bytes: &[u8]) {
    open_entries(&[Entry::from_bytes(name, bytes.into())]);
}

/// Zips these entries into a `.skyc`, opens it and uses it.
pub fn open_skyc<'a>(entries: impl IntoIterator<Item = (&'a str, &'a [u8])>) {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in entries {
        if zip.start_file(name, stored).is_ok() {
            zip.write_all(bytes).unwrap();
        }
    }
    if let Ok(entries) = source::entries_of_bytes("show.skyc", zip.finish().unwrap().into_inner()) {
        open_entries(&entries);
    }
}

fn open_entries(entries: &[Entry]) {
    match formats::open_entries(entries, &Default::default(), &Progress::default()) {
        Ok(show) => use_show(&show.value),
        Err(error) => assert_one_line(error),
    }
}

/// Every error is one line with something in it.
pub fn assert_one_line(error: impl ToString) {
    assert_eq!(error.to_string().lines().count(), 1, "{}", error.to_string());
}

/// Samples a show and, if it is small, checks it.
pub fn use_show(show: &Show) {
    let (placement, end_s) = (placement_at(47.0, 11.0), show.duration_s());
    assert!(end_s.is_finite());
    for track in show.tracks.iter().take(20) {
        let (start_s, last_s) = (track.path.start_s(), track.path.end_s());
        for time_s in [-1.0, 0.0, 0.3, start_s, start_s.midpoint(last_s), last_s, end_s, 1e9] {
            let drone = track.drone_at(time_s, &placement);
            assert!(drone.position.is_finite() && drone.rotation.is_finite(), "{drone:?} at {time_s} s");
        }
    }
    if show.tracks.iter().flat_map(|track| track.path.hull()).nth(MAX_CHECKED_POINTS).is_none() {
        match safety::check(show, &Default::default(), &Progress::default()) {
            Ok(report) => assert!(!report.to_string().is_empty()),
            Err(error) => assert_one_line(error),
        }
    }
}

/// Checks a show that stands on the first corner of `zones` against them, as a fence and as places to keep out of.
pub fn use_zones(show: &Show, zones: &[Zone]) {
    let (corner, progress) = (zones[0].rings[0][0], Progress::default());
    let surroundings = Surroundings { fences: &[zones.to_vec()], keep_out: zones, ..Default::default() };
    let placement = placement_at(corner.y, corner.x);
    let found = Envelope::of(show, &progress).unwrap().clearances(show, Some(&placement), &surroundings, &progress);
    assert!(found.unwrap().clearances.iter().all(|clearance| clearance.m.is_finite()));
}

fn placement_at(lat_deg: f64, lon_deg: f64) -> Placement {
    Placement::new(SiteFrame::new(Geodetic::new(lat_deg, lon_deg, 0.0).unwrap()), 30.0)
}

/// A show that can be written as a `.skyc` must open again.
pub fn write_and_read(show: &Show) {
    let (file, progress) = (file_of("show.skyc", &[]), Progress::default());
    match formats::save(show, None, file.path(), &progress) {
        Ok(_) => _ = formats::open(&[file.path().into()], &Default::default(), &progress).unwrap(),
        Err(error) => assert_one_line(error),
    }
}

/// A temporary file, for readers that take only paths.
pub fn file_of(name: &str, bytes: &[u8]) -> tempfile::NamedTempFile {
    let mut file = tempfile::Builder::new().suffix(name).tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}
