//! The framing of a `.tlog`, as it is and with its checksums mended, so that fuzzed messages are read too.

#![no_main]

use mavlink::dialects::common::MavMessage;
use mavlink::{MAV_STX, MAV_STX_V2, Message, calculate_crc};

const TIME_BYTES: usize = 8;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    geoswarm_fuzz::open("flight.tlog", bytes);
    let mut mended = bytes.to_vec();
    let mut rest = mended.as_mut_slice();
    while let Some(frame) = rest.get_mut(TIME_BYTES..) {
        let (end, id) = match *frame {
            [MAV_STX, len, _, _, _, id, ..] => (6 + usize::from(len), id),
            [MAV_STX_V2, len, _, _, _, _, _, id, ..] => (10 + usize::from(len), id),
            _ => break,
        };
        let Some((frame, after)) = frame.split_at_mut_checked(end + 2) else { break };
        let checksum = calculate_crc(&frame[1..end], MavMessage::extra_crc(id.into()));
        frame[end..].copy_from_slice(&checksum.to_le_bytes());
        rest = after;
    }
    geoswarm_fuzz::open("flight.tlog", &mended);
});
