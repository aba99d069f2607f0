//! GeoJSON and KML as zones, and GeoJSON as buildings.

#![no_main]

use geoswarm::formats::{read_zones, source::Entry};
use geoswarm::show::{Show, Track};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut track = Track::default();
    track.path.line_to(0.0, [0.0; 3].into());
    track.path.line_to(60.0, [100.0, 50.0, 80.0].into());
    match read_zones(&Entry::from_bytes("zones", bytes.into())) {
        Ok(zones) => geoswarm_fuzz::use_zones(&Show { tracks: vec![track], ..Show::default() }, &zones.value),
        Err(error) => geoswarm_fuzz::assert_one_line(error),
    }
    let file = geoswarm_fuzz::file_of("town.geojson", bytes);
    _ = geoswarm::formats::buildings::read(file.path(), &Default::default()).map_err(geoswarm_fuzz::assert_one_line);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    geoswarm_fuzz::mutate_text(data, size, max_size, seed)
});
