use std::io::{Cursor, Write};
use std::net::UdpSocket;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use geoswarm::formats::source;
use geoswarm::live::{Counters, Fleet, Listen, LiveOptions, MAX_CLOSE_PAIRS, MAX_LINE_BYTES, MAX_VEHICLES};
use mavlink::MavlinkVersion::V2;
use mavlink::dialects::common::MavType;

use super::tlog::{frame, heartbeat, position};
use super::*;

fn site() -> SiteFrame {
    SiteFrame::new(Geodetic::new(47.0, 47.0, 500.0 + geoid_height_m(47.0, 47.0)).unwrap())
}

#[track_caller]
fn poll_until(fleet: &mut Fleet, is_done: impl Fn(&Fleet) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_done(fleet) {
        assert!(Instant::now() < deadline, "{:?}", fleet.counters());
        std::thread::sleep(Duration::from_millis(2));
        fleet.poll(&site());
    }
}

fn fed(lines: impl Into<Vec<u8>>, options: LiveOptions) -> Fleet {
    let mut fleet =
        Fleet::start(LiveOptions { lines: Some(Box::new(Cursor::new(lines.into()))), ..options }, &site()).unwrap();
    poll_until(&mut fleet, Fleet::has_ended);
    fleet
}

fn on_two_ports(options: LiveOptions) -> Fleet {
    Fleet::start(LiveOptions { listen: vec!["0".parse().unwrap(); 2], ..options }, &site()).unwrap()
}

fn reopen(path: &std::path::Path) -> Show {
    log::open(&source::entries(&[path.into()]).unwrap(), &LogOptions::default(), &Progress::default()).unwrap().value
}

#[test]
fn an_address_is_loopback_unless_named() {
    let parse = |text: &str| text.parse::<Listen>().ok().map(|listen| (listen.address.to_string(), listen.ports));
    assert_eq!(parse("14550"), Some(("127.0.0.1".into(), 14550..=14550)));
    assert_eq!(parse("0.0.0.0:14550-14559"), Some(("0.0.0.0".into(), 14550..=14559)));
    assert_eq!(parse("[::1]:9"), Some(("::1".into(), 9..=9)));
    assert_eq!(["", "70000", "9-8", "drone:9"].map(parse), [None, None, None, None]);
    let too_many = LiveOptions { listen: vec!["0".parse().unwrap(); 513], ..Default::default() };
    assert_says(&Fleet::start(too_many, &site()).err().unwrap().to_string(), &["512 ports"]);
}

#[test]
fn bad_lines_are_counted_and_skipped() {
    let long = "x".repeat(3 * MAX_LINE_BYTES);
    let lines = [
        r#"{"id": 7, "lat": 47, "lon": 47, "alt": 520, "heading": 90, "color": [255, 0, 9], "battery": 55}"#,
        r#"{"id": "b", "x": 1}"#,
        "",
        &long,
        r#"{"id": "b", "lat": 95, "lon": 47, "alt": 520}"#,
        r#"{"id": "b", "enu": [NaN, 0, 0]}"#,
        r#"{"id": "b", "enu": [1e300, 0, 0]}"#,
        r#"{"id": "b", "x": 1, "y": 2, "z": 3}"#,
    ];
    let mut fleet = fed(lines.join("\r\n"), LiveOptions::default());
    assert_eq!(fleet.counters(), Counters { updates: 2, garbage: 5, refused: 0 });
    assert_says(&crate::lines(&fleet.take_warnings()), &["line 2", "x, y and z"]);
    let [first, second] = fleet.drones().try_into().unwrap();
    assert_near(first.position, DVec3::Z * 20.0, 1e-6);
    assert_faces(first, Vec3::X);
    assert_eq!((first.light, second.position), ([255, 0, 9], DVec3::new(1.0, 2.0, 3.0)));
    assert_eq!(fleet.status(0).map(|status| (status.name, status.battery)), Some(("7", Some(55))));
}

#[test]
fn a_flood_of_ids_meets_the_limit() {
    let lines: String =
        (0..MAX_VEHICLES + 5).chain([0]).map(|id| format!("{{\"id\":{id},\"enu\":[0,0,9]}}\n")).collect();
    let mut fleet = fed(lines, LiveOptions::default());
    assert_eq!((fleet.drones().len(), fleet.counters().refused), (MAX_VEHICLES, 5));
    assert_eq!(fleet.counters().updates, MAX_VEHICLES as u64 + 1);
    assert_says(&crate::lines(&fleet.take_warnings()), &["limit of 100000"]);
    fleet.poll_at(Instant::now() - Duration::from_secs(60), &site());
    assert_eq!(fleet.close_pairs(3.0).len(), MAX_CLOSE_PAIRS);
}

#[test]
fn a_vehicle_glides_to_its_update_and_then_turns_stale() {
    let ((input, mut feed), (wake, woken)) = (std::io::pipe().unwrap(), mpsc::channel());
    let wake = Box::new(move || wake.send(()).unwrap_or_default());
    let options = LiveOptions { lines: Some(Box::new(input)), wake: Some(wake), ..Default::default() };
    let mut fleet = Fleet::start(options, &site()).unwrap();
    let start = Instant::now();
    writeln!(feed, r#"{{"id": 1, "enu": [0, 0, 5]}}"#).unwrap();
    woken.recv_timeout(Duration::from_secs(60)).unwrap();
    std::thread::sleep(Duration::from_millis(500));
    writeln!(feed, r#"{{"id": 1, "enu": [-10, 0, 5]}}"#).unwrap();
    poll_until(&mut fleet, |fleet| fleet.counters().updates == 2);
    assert!((10.0 / start.elapsed().as_secs_f32()..=20.0).contains(&fleet.status(0).unwrap().speed.unwrap()));

    let xs: Vec<_> = (0..800)
        .map(|frame| {
            fleet.poll_at(start + frame * Duration::from_millis(10), &site());
            fleet.drones()[0].position.x
        })
        .collect();
    assert!(xs.windows(2).all(|pair| (0.0..0.2).contains(&(pair[0] - pair[1]))), "{xs:?}");
    assert_eq!((xs[0], xs[799]), (0.0, -10.0));
    assert_faces(fleet.drones()[0], Vec3::NEG_X);
    assert!(fleet.status(0).unwrap().stale && fleet.stale().eq([0]));
    assert_eq!(fleet.poll_again_in(), None);
}

#[test]
fn close_pairs_are_those_of_a_search_through_all_pairs() {
    let mut chance = fastrand::Rng::with_seed(4);
    let points: Vec<_> =
        (0..500).map(|_| DVec3::new(chance.f64() - 0.5, chance.f64() - 0.5, chance.f64() + 0.1) * 40.0).collect();
    let lines: String = points.iter().enumerate().map(|(id, enu)| format!("{{\"id\":{id},\"enu\":{enu}}}\n")).collect();
    let start = Instant::now();
    let mut fleet = fed(lines, LiveOptions::default());
    fleet.poll_at(start, &site());
    let mut found: Vec<_> = fleet.close_pairs(3.0).iter().map(|close| close.pair).collect();
    found.sort_unstable();
    let all = (0..500).flat_map(|a| (a + 1..500).map(move |b| [a, b]));
    assert_eq!(found, all.filter(|&[a, b]| points[a].distance(points[b]) < 3.0).collect::<Vec<_>>());
    assert!(found.len() > 100);
    fleet.poll_at(Instant::now() + Duration::from_secs(4), &site());
    assert_eq!(fleet.close_pairs(3.0), []);
}

#[test]
fn vehicles_that_cross_between_two_polls_are_flagged() {
    let (input, mut feed) = std::io::pipe().unwrap();
    let mut fleet = Fleet::start(LiveOptions { lines: Some(Box::new(input)), ..Default::default() }, &site()).unwrap();
    // Each of twenty pairs swaps ends of its lane, 1 m apart. The last two use one crossing, but not at one time.
    for (round, x) in [(1, 20), (2, -20)] {
        let lanes = (0..20).flat_map(|lane| [[x, lane * 10, 5], [-x, lane * 10, 6]]);
        for (id, enu) in lanes.chain([[x, -100, 5], [10, x - 90, 5]]).enumerate() {
            writeln!(feed, r#"{{"id": {id}, "enu": {enu:?}}}"#).unwrap();
        }
        while fleet.counters().updates < 42 * round {
            fleet.poll_at(Instant::now() + round as u32 * Duration::from_secs(1), &site());
        }
    }
    let mut found = fleet.close_pairs(3.0);
    found.sort_by_key(|close| close.pair);
    assert!(found.iter().map(|close| close.pair).eq((0..20).map(|lane| [2 * lane, 2 * lane + 1])), "{found:?}");
    assert!(found.iter().all(|close| (close.distance_m - 1.0).abs() < 1e-6), "{found:?}");
}

#[test]
fn a_parked_fleet_is_flagged_only_where_one_hovers_over_it() {
    let line = |id, z| format!("{{\"id\":{id},\"enu\":[{},0,{z}]}}\n", id % 100);
    let start = Instant::now();
    let mut fleet =
        fed((0..20).map(|id| line(id, 0.0)).chain([line(100, 2.9)]).collect::<String>(), Default::default());
    fleet.poll_at(start, &site());
    assert_eq!(fleet.close_pairs(3.0).iter().map(|close| close.pair).collect::<Vec<_>>(), [[0, 20]]);

    let mut fleet = on_two_ports(LiveOptions::default());
    let sender = UdpSocket::bind("127.0.0.1:0").unwrap();
    for (system, above_home_m) in [(1, 0), (2, 1), (3, 10), (4, 11)] {
        sender.send_to(&frame(V2, (system, 1), position(47, above_home_m)), fleet.addresses()[0]).unwrap();
    }
    poll_until(&mut fleet, |fleet| fleet.counters().updates == 4);
    fleet.poll_at(start, &site());
    assert_eq!(fleet.close_pairs(3.0).iter().map(|close| close.pair).collect::<Vec<_>>(), [[2, 3]]);
}

#[test]
fn links_keep_vehicles_apart_live_and_in_the_recording() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flight.csv");
    let mut fleet = on_two_ports(LiveOptions { record: Some(path.clone()), ..Default::default() });
    let [first, second] = fleet.addresses().try_into().unwrap();
    assert!(first.ip().is_loopback());
    let sender = UdpSocket::bind("127.0.0.1:0").unwrap();
    let station = [heartbeat(MavType::MAV_TYPE_GCS), position(47, 0)].map(|message| frame(V2, (255, 190), message));
    let mut corrupt = frame(V2, (3, 1), position(47, 5));
    corrupt[12] ^= 1;
    for packet in [b"hello".to_vec(), corrupt, station.concat(), frame(V2, (2, 1), position(0, 0))] {
        sender.send_to(&packet, first).unwrap();
    }
    sender.send_to(&frame(V2, (1, 1), position(47, 10)), first).unwrap();
    poll_until(&mut fleet, |fleet| fleet.counters().updates == 1);
    sender.send_to(&[b"\xFD\xFE\x01", &frame(V2, (1, 1), position(47, 30))[..]].concat(), second).unwrap();
    poll_until(&mut fleet, |fleet| fleet.counters().updates == 2);
    assert_eq!((fleet.drones().len(), fleet.counters().garbage), (2, 3));
    assert_says(&fleet.suggested_site().unwrap().height.to_string(), &["500.0 m above sea level"]);
    sender.set_nonblocking(true).unwrap();
    assert!(sender.recv(&mut [0; 9]).is_err(), "the fleet sent something");

    // The rows are on disk while the fleet still runs, as they would be after a kill.
    poll_until(&mut fleet, |_| std::fs::read_to_string(&path).unwrap().matches('\n').count() == 3);
    let show = reopen(&path);
    assert_eq!(names(&show), [first, second].map(|address| format!("{}/1", address.port())));
    assert_near(ecef(&show, 1, show.duration_s()), above_sea(47.0, 47.0, 530.0), 1e-3);

    let again = Fleet::start(LiveOptions { record: Some(path.clone()), ..Default::default() }, &site());
    assert_says(&again.err().unwrap().to_string(), &["never replaces"]);
    fleet.stop().unwrap();
    assert!(reopen(&path) == show);
}

#[test]
fn recorded_lines_open_again_wherever_they_are_cut() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flight.csv");
    let lines = [
        r#"{"id": "=a,\"b\"", "enu": [1, 2, 3], "heading": 270, "rgb": [1, 2, 3]}"#,
        r#"{"id": 2, "lat": 47, "lon": 47, "alt": 540}"#,
        r#"{"id": 2, "enu": [0, 0, 45.678]}"#,
    ];
    fed(lines.join("\n"), LiveOptions { record: Some(path.clone()), ..Default::default() }).stop().unwrap();
    let show = reopen(&path);
    assert_eq!(names(&show), ["'=a,\"b\"", "2"]);
    assert_near(drone(&show, 0, 0.0).position, DVec3::new(1.0, 2.0, 3.0), 1e-6);
    assert_faces(drone(&show, 0, 0.0), Vec3::NEG_X);
    assert_eq!(drone(&show, 0, 0.0).light, [1, 2, 3]);

    let text = std::fs::read_to_string(&path).unwrap();
    let heights = |text| open("a.csv", text).tracks[1].path.hull().map(|point| point.z.round()).collect::<Vec<_>>();
    assert_eq!(heights(&text[..]), [40.0, 46.0]);
    for end in text.trim_end().rfind('\n').unwrap()..text.len() - 1 {
        assert_eq!(heights(&text[..end]), [40.0], "{}", &text[..end]);
    }
}

#[test]
#[ignore = "needs python3 with pymavlink"]
fn pymavlink_drives_more_than_255_vehicles() {
    const SENDER: &str = "
import math, socket, sys, time
from pymavlink.dialects.v10 import common as v1
from pymavlink.dialects.v20 import common as v2
out = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
for dialect, port in zip([v1, v2], map(int, sys.argv[1:])):
    for system in range(1, 201):
        link = dialect.MAVLink(None, srcSystem=system, srcComponent=1)
        link.signing.secret_key, link.signing.sign_outgoing = bytes(32), dialect is v2 and system % 2 == 0
        messages = [
            link.heartbeat_encode(2, 3, 128, 0, 4),
            link.vfr_hud_encode(0, 0, 0, 0, 0, 0),
            link.sys_status_encode(0, 0, 0, 0, 12000, 0, 80, 0, 0, 0, 0, 0, 0),
            link.attitude_encode(0, 0, 0, math.pi, 0, 0, 0),
            link.global_position_int_encode(0, 470000000, 470000000, 500000 + 1000 * system, 0, 300, 400, 0, 0),
        ]
        out.sendto(b''.join(message.pack(link) for message in messages), ('127.0.0.1', port))
        time.sleep(0.001)
";
    let mut fleet = on_two_ports(LiveOptions::default());
    let ports: Vec<_> = fleet.addresses().iter().map(|address| address.port().to_string()).collect();
    assert!(std::process::Command::new("python3").args(["-c", SENDER]).args(&ports).status().unwrap().success());
    poll_until(&mut fleet, |fleet| fleet.counters().updates == 400);
    assert_eq!((fleet.drones().len(), fleet.counters().garbage), (400, 0));
    for (index, &drone) in fleet.drones().iter().enumerate() {
        let status = fleet.status(index).unwrap();
        assert_eq!((status.speed, status.battery), (Some(5.0), Some(80)));
        assert_near(drone.position, DVec3::Z * status.name.split_once('/').unwrap().1.parse::<f64>().unwrap(), 1e-6);
        assert_faces(drone, Vec3::NEG_Y);
    }
}

/// Every field that is read, against the mavlink crate's own layouts and enums.
#[test]
fn messages_are_read_as_the_mavlink_crate_writes_them() {
    use MavType::*;
    use mavlink::dialects::common::{ATTITUDE_DATA, GLOBAL_POSITION_INT_DATA, MavMessage, SYS_STATUS_DATA};
    let mut fleet = on_two_ports(LiveOptions::default());
    let send = |system, message| {
        UdpSocket::bind("127.0.0.1:0")?.send_to(&frame(V2, (system, 1), message), fleet.addresses()[0])
    };
    let gear = [MAV_TYPE_ANTENNA_TRACKER, MAV_TYPE_GCS, MAV_TYPE_ONBOARD_CONTROLLER, MAV_TYPE_GIMBAL];
    let more_gear = [MAV_TYPE_ADSB, MAV_TYPE_CAMERA, MAV_TYPE_CHARGING_STATION, MAV_TYPE_GPS];
    for (system, kind) in (10..).zip(gear.into_iter().chain(more_gear)) {
        send(system, heartbeat(kind)).and_then(|_| send(system, position(47, 0))).unwrap();
    }
    let MavMessage::GLOBAL_POSITION_INT(place) = position(47, 10) else { unreachable!() };
    send(1, MavMessage::ATTITUDE(ATTITUDE_DATA { roll: 0.0, pitch: 0.5, yaw: 1.0, ..Default::default() })).unwrap();
    send(1, MavMessage::GLOBAL_POSITION_INT(GLOBAL_POSITION_INT_DATA { vx: 200, vy: -300, vz: 600, ..place })).unwrap();
    send(1, MavMessage::SYS_STATUS(SYS_STATUS_DATA { battery_remaining: 61, ..Default::default() })).unwrap();
    poll_until(&mut fleet, |fleet| fleet.status(0).is_some_and(|status| status.battery == Some(61)));
    assert_eq!((fleet.drones().len(), fleet.status(0).unwrap().speed), (1, Some(7.0)));
    let nose = (fleet.drones()[0].rotation * Vec3::Y).as_dvec3();
    assert_near(nose, DVec3::new(1_f64.sin() * 0.5_f64.cos(), 1_f64.cos() * 0.5_f64.cos(), 0.5_f64.sin()), 0.01);
}
