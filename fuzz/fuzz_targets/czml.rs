//! CZML.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| geoswarm_fuzz::open("flight.czml", bytes));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    geoswarm_fuzz::mutate_text(data, size, max_size, seed)
});
