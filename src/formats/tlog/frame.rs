//! The framing of MAVLink 1 and 2.
//!
//! The mavlink crate's reader hides where frames start and what lay between them. A `.tlog` keeps its times
//! there, and a live link counts its garbage. Only four messages are read, so its generated dialects, which take
//! long to build, serve only to test these.

use bytemuck::AnyBitPattern;
use mavlink_core::{MAV_STX, MAV_STX_V2, calculate_crc};

/// The flags of version 2 that change a frame's layout: a signature, and 32-bit ids of its sender and its target.
const SIGNED: u8 = 1;
const WIDE_SYSTEM: u8 = 2;
const WIDE_TARGET: u8 = 4;

/// The messages that are understood.
#[derive(Debug)]
pub(crate) enum Message {
    /// With the sender's `MAV_TYPE`.
    Heartbeat(u8),
    /// The charge in percent, or -1.
    Battery(i8),
    Position(GlobalPositionInt),
    Attitude(AttitudeAngles),
    /// Any other. Its checksum is not tested, since it depends on a definition that may not be known here.
    Other,
    /// One of those above, with a wrong checksum.
    Corrupt,
}

/// Laid out as on the wire. That is little-endian, like every machine that wgpu runs on.
#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBitPattern)]
pub(crate) struct GlobalPositionInt {
    time_boot_ms: u32,
    pub lat: i32,
    pub lon: i32,
    pub alt: i32,
    pub relative_alt: i32,
    pub velocity: [i16; 3],
    pub hdg: u16,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, AnyBitPattern)]
pub(crate) struct AttitudeAngles {
    time_boot_ms: u32,
    pub roll: f32,
    pub pitch: f32,
    pub yaw: f32,
}

#[derive(Debug)]
pub(crate) struct Frame {
    pub len: usize,
    pub system: u32,
    pub component: u8,
    pub message: Message,
}

impl Frame {
    /// A signed version 2 frame with 32-bit ids and a full payload.
    pub const MAX_LEN: usize = 287;

    pub fn can_start_with(byte: u8) -> bool {
        byte == MAV_STX || byte == MAV_STX_V2
    }

    /// The frame that `bytes` starts with, if it is whole.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (header_len, payload_len, signature_len, system, component, id) = match *bytes {
            [MAV_STX, len, _, system, component, id, ..] => (6, len, 0, system.into(), component, id.into()),
            [MAV_STX_V2, len, flags @ 0..8, _, _, ref rest @ ..] => {
                let extra = |flag: u8, bytes: usize| if flags & flag == 0 { 0 } else { bytes };
                let (system, rest) = rest.split_at_checked(1 + extra(WIDE_SYSTEM, 3))?;
                let (&component, id) = rest.get(..4)?.split_first()?;
                let header_len = 10 + extra(WIDE_SYSTEM, 3) + extra(WIDE_TARGET, 4);
                (header_len, len, extra(SIGNED, 13), little_endian(system), component, little_endian(id))
            }
            _ => return None,
        };
        let end = header_len + usize::from(payload_len);
        let frame = bytes.get(..end + 2 + signature_len)?;
        let payload = &frame[header_len..end];
        let checks_out = |extra| calculate_crc(&frame[1..end], extra).to_le_bytes() == frame[end..end + 2];
        // Version 2 leaves off trailing zeros.
        let bytes: [u8; 32] = std::array::from_fn(|at| payload.get(at).copied().unwrap_or_default());
        // By id, each with its CRC_EXTRA.
        let message = match id {
            0 => checks_out(50).then_some(Message::Heartbeat(bytes[4])),
            1 => checks_out(124).then_some(Message::Battery(bytes[30] as i8)),
            30 => checks_out(39).then(|| Message::Attitude(bytemuck::pod_read_unaligned(&bytes[..16]))),
            33 => checks_out(104).then(|| Message::Position(bytemuck::pod_read_unaligned(&bytes[..28]))),
            _ => Some(Message::Other),
        };
        Some(Self { len: frame.len(), system, component, message: message.unwrap_or(Message::Corrupt) })
    }

    /// What the sender's clock read, in seconds since it started; 0 for messages that do not say.
    pub fn boot_s(&self) -> f64 {
        match &self.message {
            Message::Position(position) => f64::from(position.time_boot_ms) / 1e3,
            Message::Attitude(angles) => f64::from(angles.time_boot_ms) / 1e3,
            _ => 0.0,
        }
    }

    pub fn is_corrupt(&self) -> bool {
        matches!(self.message, Message::Corrupt)
    }

    /// Whether a checksum vouches for it.
    pub fn is_checked(&self) -> bool {
        !matches!(self.message, Message::Other | Message::Corrupt)
    }
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u32::from(byte))
}
