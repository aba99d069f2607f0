//! The bytes of a light program, in a `.skyc` of one drone, which is also written again.

#![no_main]

use base64::prelude::{BASE64_STANDARD, Engine};
use geoswarm::formats::{self, source::Entry};
use geoswarm::job::Progress;

const SHOW: &str = r#"{"swarm": {"drones": [{"settings": {
    "trajectory": {"points": [[0, [0, 0, 0], []], [20, [0, 0, 9], []]]}, "lights": {"data": "PROGRAM"}}}]}}"#;

libfuzzer_sys::fuzz_target!(|program: &[u8]| {
    let json = SHOW.replace("PROGRAM", &BASE64_STANDARD.encode(program));
    let (entries, progress) = ([Entry::from_bytes("show.json", json.into())], Progress::default());
    match formats::open_entries(&entries, &Default::default(), &progress) {
        Ok(show) => {
            geoswarm_fuzz::use_show(&show.value);
            geoswarm_fuzz::write_and_read(&show.value);
        }
        Err(error) => geoswarm_fuzz::assert_one_line(error),
    }
});
