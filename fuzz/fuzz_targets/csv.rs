//! Skybrush's CSV, position CSV and static formations: the header decides which.

#![no_main]

use geoswarm::formats::{read_formation, source::Entry};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    geoswarm_fuzz::open("flight.csv", bytes);
    match read_formation(&Entry::from_bytes("points.csv", bytes.into())) {
        Ok(points) => assert!(points.iter().all(|point| point.position.is_finite())),
        Err(error) => geoswarm_fuzz::assert_one_line(error),
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    geoswarm_fuzz::mutate_text(data, size, max_size, seed)
});
