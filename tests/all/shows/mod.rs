//! Opening, checking and saving shows.

mod check;
mod clearance;
mod csv;
mod flown;
mod kept;
mod planted;
mod real_files;
mod save;
mod skyc;
mod zones;

use std::io::{Cursor, Read, Write};

use geoswarm::formats::{self, FlightFile, FormatError, source};
use geoswarm::job::{Loaded, Progress};
use geoswarm::safety::{Kind, Options, Report};
use geoswarm::show::{Placement, Show, Track};
use glam::DVec3;
use serde_json::{Value, json};

/// A drone that flies straight between these times and points.
fn flying(points: &[(f64, [f64; 3])]) -> Track {
    let mut track = Track::default();
    points.iter().for_each(|&(time_s, point)| assert!(track.path.line_to(time_s, point.into())));
    track
}

fn show_of(tracks: impl IntoIterator<Item = Track>) -> Show {
    Show { tracks: tracks.into_iter().collect(), ..Show::default() }
}

/// Drones on curves of every degree, each with its own key times, in a cube that stands on the ground.
fn random_show(seed: u64, count: usize, side_m: f64) -> Show {
    let mut random = fastrand::Rng::with_seed(seed);
    show_of((0..count).map(|_| {
        let (mut track, mut time_s) = (Track::default(), 2.0 * random.f64());
        let mut point = DVec3::new(random.f64(), random.f64(), random.f64()) * side_m;
        for _ in 0..5 {
            let mut points = Vec::new();
            for _ in 0..random.usize(1..=7) {
                point += DVec3::new(random.f64(), random.f64(), random.f64()) * 3.0 - 1.5;
                points.push(point);
            }
            assert!(track.path.curve_to(time_s, &points[..points.len() - 1], point));
            time_s += 1.0 + 3.0 * random.f64();
        }
        track
    }))
}

fn checked(show: &Show) -> Report {
    geoswarm::safety::check(show, &Options::default(), &Progress::default()).unwrap()
}

fn kinds(report: &Report) -> Vec<Kind> {
    report.violation_counts.keys().copied().collect()
}

fn zipped<T: AsRef<[u8]>>(entries: &[(&str, T)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn open_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Loaded<Show>, FormatError> {
    formats::open_entries(&source::entries_of_bytes(name, bytes.into())?, &Default::default(), &Progress::default())
}

/// Exports a show, safe or not. Gives the show as flown, the warnings, and the file's bytes.
fn export(show: &Show, placement: Option<&Placement>, name: &str) -> Result<Exported, FormatError> {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let file = FlightFile::prepare(show, placement, &folder.path().join(name), &progress)?;
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    let warnings = file.write(&progress).unwrap().into_iter().map(|warning| warning.text).collect();
    Ok(Exported { flown: file.flown().clone(), warnings, bytes: std::fs::read(folder.path().join(name)).unwrap() })
}

struct Exported {
    flown: Show,
    warnings: Vec<String>,
    bytes: Vec<u8>,
}

impl Exported {
    fn warns(&self, words: &str) -> bool {
        self.warnings.iter().any(|warning| warning.contains(words))
    }

    fn entry(&self, name: &str) -> Vec<u8> {
        let (mut zip, mut bytes) = (zip::ZipArchive::new(Cursor::new(&self.bytes)).unwrap(), Vec::new());
        zip.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
        bytes
    }

    /// `show.json`, with the JSON entries that it refers to in their places.
    fn json(&self) -> Value {
        self.resolved(json!({"$ref": "./show.json"}))
    }

    fn resolved(&self, value: Value) -> Value {
        match (value["$ref"].as_str().map(|to| to[2..].trim_end_matches('#')), &value) {
            (Some(name), _) if name.ends_with(".json") => {
                self.resolved(serde_json::from_slice(&self.entry(name)).unwrap())
            }
            (_, Value::Object(members)) => {
                members.iter().map(|(key, value)| (key, self.resolved(value.clone()))).collect()
            }
            (_, Value::Array(items)) => items.iter().map(|item| self.resolved(item.clone())).collect(),
            _ => value,
        }
    }
}

fn open_path(path: &std::path::Path) -> Show {
    formats::open(&[path.to_owned()], &Default::default(), &Progress::default()).unwrap().value
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
fn assert_refused<T>(result: Result<T, FormatError>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error with {words:?}")).to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
