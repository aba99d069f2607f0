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

/// The flight of one vehicle from (arrival, its clock, altitude, height above home), all in thousandths.
fn flight_of(reports: impl Iterator<Item = (u64, u32, i32, i32)>) -> Show {
    let record = |(arrival_ms, time_boot_ms, alt, relative_alt): (u64, _, _, _)| {
        let data = GLOBAL_POSITION_INT_DATA { time_boot_ms, lat: 1, lon: 1, alt, relative_alt, ..Default::default() };
        let frame = frame(MavlinkVersion::V2, (1, 1), MavMessage::GLOBAL_POSITION_INT(data));
        [&(1_700_000_000_000_000 + arrival_ms * 1000).to_be_bytes()[..], &frame].concat()
    };
    open("a.tlog", reports.flat_map(record).collect::<Vec<_>>())
}

#[test]
fn a_link_that_delivers_in_bunches_makes_no_leaps() {
    // A climb at 1 m/s, sent at 10 Hz and delivered once a second, with a reboot half way.
    let arrival_ms = |step: u32| u64::from(step.next_multiple_of(10) * 100);
    let show = flight_of((0..=200).map(|step| (arrival_ms(step), step % 101 * 100, 9000 + step as i32 * 100, 0)));
    assert_eq!((show.tracks[0].path.hull().count(), show.duration_s()), (201, 20.0));
    assert!((fastest(&show)[1] - 1.0).abs() < 2e-3 && show.doubts.is_empty(), "{:?}", fastest(&show));
}

#[test]
fn a_simulator_that_runs_fast_keeps_the_times_of_arrival() {
    let show = flight_of((0..50).map(|step| (u64::from(step) * 100, step * 1000, 9000 + step as i32 * 100, 0)));
    assert_eq!(show.duration_s(), 4.9);
    assert_doubts(&show, &["0.10 s", "simulator"]);
}

#[test]
fn positions_from_before_home_is_set_are_not_at_sea_level() {
    let show = flight_of([(0, 0, 1500, 1500), (1000, 1000, 1700, 1700), (2000, 2000, 590_000, 0)].into_iter());
    assert!((fastest(&show)[1] - 0.2).abs() < 1e-3, "{:?}", fastest(&show));
}

#[test]
fn system_ids_have_up_to_32_bits() {
    let record = |system_id| {
        let mut bytes = 1_700_000_000_000_000u64.to_be_bytes().to_vec();
        let header = MavHeader { system_id, component_id: 1, ..MavHeader::default() };
        mavlink::write_versioned_msg(&mut bytes, MavlinkVersion::V2, header, &position(47, 1)).unwrap();
        bytes
    };
    assert_eq!(names(&open("a.tlog", [1, 257, 0x0A00_0001].map(record).concat())), ["1", "257", "167772161"]);
}

#[test]
fn a_vehicle_that_may_be_missing_is_a_doubt() {
    let mut records = records(MavlinkVersion::V2);
    assert_eq!(open("a.tlog", records.concat()).doubts, []);
    assert_doubts(&open("a.tlog", [records.concat(), vec![7; 2000]].concat()), &["2000 bytes"]);
    let beat = frame(MavlinkVersion::V2, (3, 1), heartbeat(MavType::MAV_TYPE_QUADROTOR));
    records.push([&records[9][..8], &beat].concat());
    assert_doubts(&open("a.tlog", records.concat()), &["Vehicle 3", "no position"]);
}

#[test]
fn other_files_are_refused() {
    assert_says(&refusal("a.tlog", ""), &["not a MAVLink"]);
    assert_says(&refusal("a.tlog", "t,x,y,z\n0,1,2,3\n"), &["not a MAVLink"]);
    assert_says(&refusal("a.tlog", records(MavlinkVersion::V1)[..3].concat()), &["no GLOBAL_POSITION_INT"]);
}
