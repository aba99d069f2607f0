//! Exports, as a drone flies them.

use base64::Engine;
use geoswarm::show::{Basis, Path};

use super::*;

/// A trajectory's JSON as it is packed and played. It shares no code with the library.
pub(super) struct Player {
    /// Each segment's end in milliseconds, and its points.
    segments: Vec<(f64, Vec<DVec3>)>,
    bytes: usize,
    unit_m: f64,
}

impl Player {
    fn new(trajectory: &Value) -> Self {
        let mut points: Vec<(f64, DVec3, Vec<DVec3>)> = serde_json::from_value(trajectory["points"].clone()).unwrap();
        if let Some(takeoff_s) = trajectory["takeoffTime"].as_f64().filter(|&s| s > 0.0) {
            points.insert(0, (-takeoff_s, points[0].1, Vec::new()));
        }
        let all = points.iter().flat_map(|(_, point, controls)| controls.iter().chain([point]));
        let extent_mm = all.map(|point| (point.abs().max_element() * 1000.0).ceil()).fold(0.0, f64::max);
        let unit_mm = ((extent_mm + 1.0) / 32768.0).ceil();
        assert!(unit_mm < 128.0);
        let mut player = Self { segments: Vec::new(), bytes: 9, unit_m: unit_mm / 1000.0 };
        for pair in points.windows(2) {
            let duration_s: f64 = format!("{:.3}", pair[1].0 - pair[0].0).parse().unwrap();
            assert!(duration_s > 0.0 && duration_s <= 65.0 && pair[1].2.len() <= 2);
            let curve = [&[pair[0].1], &pair[1].2[..], &[pair[1].1]].concat();
            let counts: Vec<_> = curve.iter().map(|point| (point * (1000.0 / unit_mm)).trunc()).collect();
            let moving = (0..3).filter(|&axis| counts.iter().any(|count| count[axis] != counts[0][axis])).count();
            player.bytes += 3 + moving * if counts.len() == 2 { 2 } else { 6 };
            let end_ms = player.segments.last().map_or(0.0, |last| last.0) + (duration_s * 1000.0).floor();
            player.segments.push((end_ms, counts.iter().map(|count| count * player.unit_m).collect()));
        }
        player
    }

    fn position(&self, time_s: f64) -> DVec3 {
        let Some(last) = self.segments.last() else { return DVec3::ZERO };
        let ms = (time_s * 1000.0).min(last.0);
        let index = self.segments.partition_point(|segment| segment.0 < ms);
        let start_ms = index.checked_sub(1).map_or(0.0, |before| self.segments[before].0);
        let (end_ms, mut points) = self.segments[index].clone();
        while points.len() > 1 {
            points =
                points.windows(2).map(|pair| pair[0].lerp(pair[1], (ms - start_ms) / (end_ms - start_ms))).collect();
        }
        points[0]
    }
}

/// Exports a show. It must fit into drones, and fly as designed but for `error_m` and the cut to units.
#[track_caller]
pub(super) fn assert_flies_as(show: &Show, error_m: f64) -> (Exported, Vec<Player>) {
    let (exported, mut players) = (export(show, None, "a.skyc").unwrap(), Vec::new());
    let steps = (40_000 / show.tracks.len()).min(5000);
    for (id, drone) in exported.json()["swarm"]["drones"].as_array().unwrap().iter().enumerate() {
        let player = Player::new(&drone["settings"]["trajectory"]);
        let lights =
            base64::engine::general_purpose::STANDARD.decode(drone["settings"]["lights"]["data"].as_str().unwrap());
        assert!(player.bytes < 65_536 && lights.unwrap().len() < 65_536);
        for time_s in (0..=steps).map(|step| 1.0007 * show.duration_s() * step as f64 / steps as f64) {
            let [designed, flown] =
                [show, &exported.flown].map(|show| show.tracks[id].path.position_at(time_s).unwrap());
            let played = player.position(time_s);
            assert!(
                played.abs_diff_eq(designed, error_m + player.unit_m),
                "{id} at {time_s}: {played}, not {designed}"
            );
            assert!(played.abs_diff_eq(flown, 1e-4), "{id} at {time_s}: {played}, but {flown} is checked");
        }
        players.push(player);
    }
    // The show's own coordinates may be rounded to a centimetre before they are cut.
    let unit_m = players.iter().map(|player| player.unit_m).fold(0.0, f64::max);
    assert!((unit_m..=unit_m + 0.0101).contains(&exported.flown.coordinate_step_m));
    assert_eq!(exported.flown.basis, Basis::Curves);
    (exported, players)
}

fn fault(name: &str) -> Show {
    open_path(&crate::data(&format!("faults/export/{name}")))
}

fn closest_m(players: &[Player], end_s: u32) -> f64 {
    let times_s = (0..end_s * 100).map(|step| f64::from(step) / 100.0);
    times_s.map(|time_s| players[0].position(time_s).distance(players[1].position(time_s))).fold(f64::MAX, f64::min)
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn the_known_faults_of_exports_are_mended() {
    assert_near(closest_m(&assert_flies_as(&fault("staggered.skyc"), 1e-4).1, 60), 14.1, 0.05);
    assert_near(closest_m(&assert_flies_as(&fault("thirty_hz.zip"), 1e-3).1, 300), 5.98, 0.01);
    assert!(assert_flies_as(&fault("long.zip"), 0.01).0.warns("fitted with curves"));
    assert_refused(export(&fault("far.skyc"), None, "a.skyc"), "a.skyc: Drone 1: more than the limit of 4161 metres");
    assert_eq!(assert_flies_as(&fault("parked.skyc"), 1e-4).1[1].position(10.0), DVec3::X * 10.0);
    let json = assert_flies_as(&fault("auto_yaw.skyc"), 1e-4).0.json();
    let settings = &json["swarm"]["drones"][0]["settings"];
    assert_eq!(settings["rthPlan"], json!({"version": 1, "entries": [{"time": 5, "action": "land"}]}));
    assert_eq!(settings["yawControl"], json!({"version": 1, "autoYaw": true, "autoYawOffset": 90, "setpoints": []}));
    assert_eq!(json["meta"]["segments"], json!({"takeoff": [0.0, 2.0], "show": [2.0, 8.0], "landing": [8.0, 10.0]}));
    assert_eq!([&json["meta"]["timestampOffset"], &json["environment"]["cameras"][0]["focalLength"]], [60, 85]);
}

/// A flight in straight lines between samples, which are rounded as in a table.
fn sampled(rate_hz: f64, duration_s: f64, at: impl Fn(f64) -> DVec3) -> Track {
    let times_s = (0..=(duration_s * rate_hz) as u32).map(|row| f64::from(row) / rate_hz);
    flying(&times_s.map(|time_s| (time_s, ((at(time_s) * 1e4).round() / 1e4).into())).collect::<Vec<_>>())
}

#[test]
fn random_shows_fly_as_designed() {
    let mut random = fastrand::Rng::with_seed(11);
    for seed in 0..6 {
        let mut show = random_show(seed, 3, 10f64.powf(1.0 + 2.5 * random.f64()));
        // Late starts, durations that lose a millisecond, long segments, and drones that never move.
        let (mut awkward, mut time_ms) = (Track::default(), random.u32(..200_000));
        for _ in 0..200 {
            awkward.path.line_to(f64::from(time_ms) / 1000.0, DVec3::X * 5.0 * random.f64());
            time_ms += random.choice([1001, 1003, 2002, 8001, 16_002, 64_002, 65_001, 130_130, 997]).unwrap();
        }
        let (rate_hz, rates) = (random.choice([24.0, 29.97, 30.0, 80.0]).unwrap(), DVec3::new(0.3, 0.2, 0.1));
        let dense = sampled(rate_hz, 300.0 * random.f64(), |time_s| (rates * time_s).map(f64::sin) * 20.0);
        assert_flies_as(&show_of([awkward]), 1e-4);
        assert_flies_as(&show_of([dense]), 0.01);
        show.tracks.push(flying(&[(9.0 * random.f64(), [7.0, 8.0, 0.0])]));
        assert_flies_as(&show, 0.01);
    }
}

/// The greatest horizontal speed, and the greatest change of velocity within `within_s`.
fn roughness(path: &Path, within_s: f64) -> [f64; 2] {
    let velocity = |time_s| path.segment_at(time_s).unwrap().derivative().position(time_s);
    let joins_s =
        path.segments().map(|segment| segment.start_s - 1e-7).filter(|&s| s > 0.0 && s + within_s < path.end_s());
    let times_s =
        joins_s.chain((0..(50.0 * (path.end_s() - within_s)) as u32).map(|step| f64::from(step) * 0.02 + 0.003));
    times_s.fold([0.0; 2], |[speed, change], time_s| {
        let now = velocity(time_s);
        [now.truncate().length().max(speed), now.distance(velocity(time_s + within_s)).max(change)]
    })
}

fn written_path(track: Track) -> Path {
    let (exported, _) = assert_flies_as(&show_of([track]), 0.01);
    open_bytes("a.skyc", exported.bytes).unwrap().value.tracks.remove(0).path
}

#[test]
fn whole_milliseconds_make_nothing_faster() {
    let path = written_path(sampled(30.0, 20.05, |time_s| DVec3::X * 9.0 * (time_s - 1.0 / 3.0).max(0.0)));
    assert_near(roughness(&path, 0.5)[0], 9.0, 0.005);
    assert_eq!(path.position_at(0.3), Some(DVec3::ZERO));
}

#[test]
fn a_fit_adds_no_corner_speed_or_acceleration() {
    // 8 m/s and 3.2 m/s².
    let path = written_path(sampled(25.0, 400.0, |t| DVec3::new((0.4 * t).cos(), (0.4 * t).sin(), 1.0) * 20.0));
    assert!(path.segments().count() < 600);
    let ([speed, kink], [_, change]) = (roughness(&path, 2e-7), roughness(&path, 0.5));
    assert!(speed < 8.01 && kink < 0.005 && change < 0.5 * 3.3, "{speed} {kink} {change}");
}

#[test]
fn a_fit_keeps_corners_and_rests() {
    // Up at 2 m/s, a rest, down, and a rest on the pad.
    let height_m = |t: f64| 2.0 * (7.0 - (t % 20.0 - 7.0).abs()).clamp(0.0, 5.0);
    let path = written_path(sampled(50.0, 600.0, |t| DVec3::new(3.0, 4.0, height_m(t))));
    assert!(path.segments().count() < 400);
    assert!(path.hull().all(|point| point.truncate() == glam::DVec2::new(3.0, 4.0) && (0.0..=10.0).contains(&point.z)));
    assert!(
        path.segments().all(|segment| segment.derivative().points().iter().all(|velocity| velocity.z.abs() < 2.01))
    );
}

#[test]
fn what_cannot_be_uploaded_is_refused() {
    let mut random = fastrand::Rng::with_seed(2);
    let refused =
        |track, words| assert_refused(export(&show_of([flying(&[(0.0, [0.0; 3])]), track]), None, "a.skyc"), words);
    // A header and 7,280 segments of 9 bytes come to 65,529.
    let mut zigzag = |count| {
        flying(&Vec::from_iter((0..=count).map(|s| (f64::from(s), [f64::from(s % 2) + random.f64() / 2.0; 3]))))
    };
    assert_eq!(assert_flies_as(&show_of([zigzag(7280)]), 1e-4).1[0].bytes, 65_529);
    refused(zigzag(7281), "Drone 2: more than the limit of 65535 bytes of trajectory");
    assert_flies_as(&show_of([flying(&[(0.0, [0.0, -4161.535, 0.0])])]), 1e-4);
    refused(flying(&[(0.0, [0.0, -4161.536, 0.0])]), "Drone 2: more than the limit of 4161 metres");

    let (mut flickering, mut fading) = (flying(&[(0.0, [0.0; 3])]), flying(&[(0.0, [0.0; 3])]));
    for row in 0..14_000 {
        flickering.lights.fade_to(f64::from(row) * 0.04, [random.u8(..); 3]);
        fading
            .lights
            .fade_to(f64::from(row) * 0.04, [(128.0 + 127.0 * (f64::from(row) * 0.05).sin()) as u8, row as u8, 0]);
    }
    refused(flickering, "Drone 2: more than the limit of 65535 bytes of light program");
    let (exported, _) = assert_flies_as(&show_of([fading.clone()]), 1e-4);
    assert!(exported.warns("within 1 of 255"));
    let back = open_bytes("a.skyc", exported.bytes).unwrap().value.tracks.remove(0).lights;
    assert!(fading.lights.keys().all(|(time_s, own)| (0..3).all(|c| own[c].abs_diff(back.colour_at(time_s)[c]) <= 1)));
}

fn open_trajectory(trajectory: &Value) -> Loaded<Show> {
    let show = json!({"version": 1, "swarm": {"drones": [{"settings": {"trajectory": trajectory}}]}});
    open_bytes("a.skyc", zipped(&[("show.json", show.to_string())])).unwrap()
}

#[test]
fn a_file_that_would_fly_otherwise_is_found_out() {
    let steps = |first_s: f64, step_s: f64, count: u32, takeoff_s: f64| {
        let points =
            (0..count).map(|i| json!([first_s + f64::from(i) * step_s, [5.0 + f64::from(i) * step_s, 0, 0], []]));
        json!({"version": 1, "takeoffTime": takeoff_s, "points": points.collect::<Value>()})
    };
    let drifting = [
        (3.0, 1.0, 9, 0.0),
        (0.0, 1.0 / 30.0, 900, 2.0),
        (0.0, 1.001, 30, 0.0),
        (0.0, 0.0125, 900, 0.0),
        (0.0, 0.0625, 90, 0.0),
        (0.0, 1.0, 1, 0.0),
    ];
    for trajectory in drifting.map(|(first_s, step_s, count, takeoff_s)| steps(first_s, step_s, count, takeoff_s)) {
        let (mut show, player) = (open_trajectory(&trajectory).value, Player::new(&trajectory));
        let uploaded = formats::as_uploaded(&show).unwrap();
        for time_s in (0..400).map(|step| f64::from(step) * 0.1) {
            assert_near(uploaded.tracks[0].path.position_at(time_s).unwrap().x, player.position(time_s).x, 0.0025);
        }
        let exported = open_bytes("a.skyc", export(&show, None, "a.skyc").unwrap().bytes).unwrap();
        assert!(formats::as_uploaded(&exported.value).is_none() && exported.warnings.is_empty());
        show.tracks[0].path.line_to(99.0, DVec3::ZERO);
        assert!(formats::as_uploaded(&show).is_none());
    }
    for sound in [steps(3.0, 0.25, 900, 2.0), steps(0.0, 1.001, 9, 0.0), steps(0.0, 1.0, 1, 2.0)] {
        assert!(formats::as_uploaded(&open_trajectory(&sound).value).is_none());
    }
    let warning = |trajectory| crate::lines(&open_trajectory(&trajectory).warnings);
    assert!(
        warning(steps(0.0, 50.0, 90, 0.0))
            .contains("uploaded from this file: 1, such as Drone 1: more than the limit of 4161")
    );
    assert!(warning(steps(0.0, 0.1, 14_000, 0.0)).contains("65535 bytes of trajectory"));
    assert!(warning(steps(0.0, 0.0004, 9, 0.0)).contains("less than a millisecond"));
}
