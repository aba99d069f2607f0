//! The JSON and references of a `.skyc`. Zero bytes part the input into entries, each a name on one line and then
//! its content. The archive is built here, so that its checksums hold.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let entries = text.split('\0').map(|entry| entry.split_once('\n').unwrap_or(("show.json", entry)));
    geoswarm_fuzz::open_skyc(entries.map(|(name, content)| (name, content.as_bytes())));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    geoswarm_fuzz::mutate_text(data, size, max_size, seed)
});
