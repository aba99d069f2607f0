use mavlink::dialects::common::{ATTITUDE_DATA, GLOBAL_POSITION_INT_DATA, HEARTBEAT_DATA, MavMessage, MavType};
use mavlink::{MavHeader, MavlinkVersion};

use super::*;

/// A frame as the mavlink crate writes it.
pub fn frame(version: MavlinkVersion, (system_id, component_id): (u8, u8), message: MavMessage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let header = MavHeader { system_id: system_id.into(), component_id, ..MavHeader::default() };
    mavlink::write_versioned_msg(&mut bytes, version, header, &message).unwrap();
    bytes
}

/// At `lat_deg` north and as far east, above a home at 500 m.
pub fn position(lat_deg: i32, above_home_m: i32) -> MavMessage {
    let (lat, relative_alt) = (lat_deg * 10_000_000, above_home_m * 1000);
    let data = GLOBAL_POSITION_INT_DATA {
        lat,
        lon: lat,
        alt: 500_000 + relative_alt,
        relative_alt,
        hdg: u16::MAX,
        ..Default::default()
    };
    MavMessage::GLOBAL_POSITION_INT(data)
}

pub fn heartbeat(mavtype: MavType) -> MavMessage {
    MavMessage::HEARTBEAT(HEARTBEAT_DATA { mavtype, ..Default::default() })
}

fn yaw(yaw: f32) -> MavMessage {
    MavMessage::ATTITUDE(ATTITUDE_DATA { yaw, ..Default::default() })
}

fn records(version: MavlinkVersion) -> Vec<Vec<u8>> {
    let messages = [
        (0, (255, 190), position(10, 0)),
        (0, (255, 190), heartbeat(MavType::MAV_TYPE_GCS)),
        (1, (7, 1), position(0, 0)),
        (2, (7, 1), yaw(std::f32::consts::FRAC_PI_2)),
        (2, (7, 1), position(47, 10)),
        (3, (7, 154), yaw(0.0)),
        (3, (255, 190), position(10, 0)),
        (3, (9, 1), position(47, 1)),
        (4, (7, 1), position(47, 30)),
        (5, (7, 1), position(47, 40)),
    ];
    let record = |(time_s, sender, message): (u64, _, _)| {
        [&((1_700_000_000 + time_s) * 1_000_000).to_be_bytes()[..], &frame(version, sender, message)].concat()
    };
    messages.map(record).into()
}

#[test]
fn only_vehicles_with_a_fix_are_read_in_either_version() {
    for version in [MavlinkVersion::V1, MavlinkVersion::V2] {
        let show = open("a.tlog", records(version).concat());
        assert_eq!((names(&show), show.duration_s()), (vec!["7", "9"], 3.0));
        assert_eq!(show.start.unwrap().as_second(), 1_700_000_002);
        assert_near(ecef(&show, 0, 1.0), above_sea(47.0, 47.0, 520.0), 1e-3);
        assert_near(drone(&show, 0, 1.0).position, DVec3::Z * 20.0, 1e-3);
        assert_faces(drone(&show, 0, 1.0), Vec3::X);
    }
}

#[test]
fn a_cut_off_record_loses_nothing_before_it() {
    let records = records(MavlinkVersion::V2);
    let bytes = records.concat();
    for cut in 1..=records[9].len() {
        assert_eq!(open("a.tlog", &bytes[..bytes.len() - cut]).duration_s(), 2.0);
    }
}

#[test]
fn damage_between_records_loses_none_of_them() {
    let whole = open("a.tlog", records(MavlinkVersion::V2).concat());
    let mut chance = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut records = records(MavlinkVersion::V2);
        let junk = (0..chance.usize(1..400)).map(|_| chance.choice([0, 6, 0xFD, 0xFE, 33]).unwrap()).collect();
        records.insert(chance.usize(2..=records.len()), junk);
        assert!(open("a.tlog", records.concat()) == whole);
    }
}

#[test]
fn other_files_are_refused() {
    assert_says(&refusal("a.tlog", ""), &["not a MAVLink"]);
    assert_says(&refusal("a.tlog", "t,x,y,z\n0,1,2,3\n"), &["not a MAVLink"]);
    assert_says(&refusal("a.tlog", records(MavlinkVersion::V1)[..3].concat()), &["no GLOBAL_POSITION_INT"]);
}
