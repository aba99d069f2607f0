//! Scene files. What is read must be written and read again; a small storyboard of text is also planned.

#![no_main]

use geoswarm::formation::{Storyboard, no_point_files};
use geoswarm::scene::Document;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = geoswarm_fuzz::file_of("scene.toml", bytes);
    let Ok(document) = Document::read(file.path()) else { return };
    if document.write(file.path()).is_ok() {
        Document::read(file.path()).unwrap();
    }
    // The files and servers that a fuzzed scene names are never opened.
    if document.paths().is_empty() && document.fleet.count <= 30 && document.steps.len() <= 1 {
        match (Storyboard { fleet: document.planned_fleet(), steps: document.steps }).plan(&no_point_files, &Default::default()) {
            Ok(show) => geoswarm_fuzz::use_show(&show),
            Err(error) => geoswarm_fuzz::assert_one_line(error),
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    geoswarm_fuzz::mutate_text(data, size, max_size, seed)
});
