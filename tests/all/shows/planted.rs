//! One violation of each kind is planted in a safe show, which is then written in each format that can be checked.

use std::f64::consts::PI;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use geoswarm::geodesy::geoid_height_m;
use geoswarm::safety::Verdict;
use geoswarm::scene::{Content, Document};
use mavlink::dialects::common::{GLOBAL_POSITION_INT_DATA, MavMessage};
use serde_json::json;

use super::*;

const SITE: [f64; 3] = [47.0, 11.0, 500.0];
const DRONES: usize = 4;
const APART_M: f64 = 8.0;
const END_S: f64 = 110.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Skyc,
    ShowCsv,
    LocalLog,
    GeodeticLog,
    Czml,
    Tlog,
}

/// A show in which one drone does one thing, a little too much or not quite.
#[derive(Clone, Copy, Debug)]
struct Case {
    kind: Kind,
    is_corner: bool,
    is_unsafe: bool,
    drone: usize,
    start_s: f64,
    rate_hz: u32,
    step_m: f64,
}

/// From 0 to 1 and back, smoothly. On the way up its speed peaks at π/2 over `up_s`, its acceleration at π²/2 over `up_s`².
fn bump(time_s: f64, up_s: f64, down_s: f64) -> f64 {
    let rise = |share: f64| (0.5 * PI * share.clamp(0.0, 1.0)).sin().powi(2);
    rise(time_s / up_s) - rise((time_s - up_s) / down_s)
}

/// Longitude and latitude of a point of the show, whose +X is north. These are the lengths of a degree at the site.
fn lon_lat(point: DVec3) -> [f64; 2] {
    [SITE[1] - point.y / 76_062.0, SITE[0] + point.x / 111_179.6]
}

impl Case {
    fn pick(self, too_much: f64, not_quite: f64) -> f64 {
        if self.is_unsafe { too_much } else { not_quite }
    }

    fn position(self, drone: usize, time_s: f64) -> DVec3 {
        let height_m = 30.0 * (bump(time_s, 30.0, 1e12) - bump(time_s - 80.0, 30.0, 1e12));
        let safe = DVec3::new(0.0, APART_M * drone as f64, height_m);
        let (t, pick) = (time_s - self.start_s, |a, b| self.pick(a, b));
        let accelerating = |a: f64, up_s: f64| a * 2.0 * (up_s / PI).powi(2) * bump(t, up_s, up_s);
        safe + match self.kind {
            _ if drone != self.drone => DVec3::ZERO,
            _ if self.is_corner => DVec3::X * pick(3.2, 1.6) * (t.clamp(0.0, 2.0) - 2.0 * bump(t - 5.0, 10.0, 1e12)),
            Kind::Separation => DVec3::NEG_Y * (APART_M - pick(2.8, 3.2)) * bump(t, 6.0, 6.0),
            Kind::Contact => DVec3::new(0.0, pick(0.2, 0.4) - APART_M, -height_m),
            Kind::Altitude => DVec3::Z * pick(10.3, 9.7) * bump(t, 15.0, 15.0),
            Kind::SpeedXy => DVec3::X * pick(10.5, 9.9) * 30.0 / PI * bump(t, 15.0, 15.0),
            Kind::SpeedUp => DVec3::Z * 8.0 * bump(t, 4.0 * PI / pick(2.2, 1.95), 15.0),
            Kind::SpeedDown => DVec3::Z * 8.0 * bump(t, 15.0, 4.0 * PI / pick(2.2, 1.95)),
            Kind::AccelerationXy => DVec3::X * accelerating(pick(5.2, 3.9), 2.0),
            Kind::AccelerationZ => DVec3::Z * accelerating(pick(5.8, 3.9), 1.0),
            Kind::AccelerationUp => DVec3::Z * accelerating(pick(2.4, 1.4), 2.0),
            Kind::YawRate => DVec3::ZERO,
            Kind::Fence | Kind::KeepOut | Kind::Building => DVec3::X * pick(20.3, 19.7) * bump(t, 10.0, 10.0),
            Kind::Terrain => DVec3::X * pick(24.0, 16.0) * bump(t, 10.0, 10.0),
        }
    }

    fn samples(self, drone: usize) -> impl Iterator<Item = (u32, DVec3)> {
        let times_s = (0..=END_S as u32 * self.rate_hz).map(move |step| f64::from(step) / f64::from(self.rate_hz));
        times_s
            .map(move |t| ((t * 1000.0).round() as u32, (self.position(drone, t) / self.step_m).round() * self.step_m))
    }

    fn table(
        self,
        header: &str,
        drones: impl Iterator<Item = usize>,
        row: impl Fn(usize, u32, DVec3) -> String,
    ) -> String {
        let mut text = format!("{header}\n");
        drones
            .for_each(|drone| self.samples(drone).for_each(|(ms, p)| writeln!(text, "{}", row(drone, ms, p)).unwrap()));
        text
    }

    fn file(self, format: Format) -> (&'static str, Vec<u8>) {
        let seconds = |ms: u32| f64::from(ms) / 1000.0;
        match format {
            Format::Skyc => {
                let drone = |drone| {
                    let points: Vec<_> =
                        self.samples(drone).map(|(ms, point)| json!([seconds(ms), point, []])).collect();
                    let is_turned = self.kind == Kind::YawRate && drone == self.drone;
                    let turn_deg = if is_turned { 4.0 * self.pick(31.0, 29.0) } else { 0.0 };
                    let yaw = json!({"version": 1, "setpoints": [[self.start_s, 0], [self.start_s + 4.0, turn_deg]]});
                    json!({"settings": {"trajectory": {"version": 1, "points": points}, "yawControl": yaw}})
                };
                let show = json!({"version": 1, "swarm": {"drones": (0..DRONES).map(drone).collect::<Vec<_>>()}});
                ("show.skyc", zipped(&[("show.json", show.to_string())]))
            }
            Format::ShowCsv => {
                let row = |_, ms, p: DVec3| format!("{ms},{:.4},{:.4},{:.4},9,9,9", p.x, p.y, p.z);
                let table =
                    |drone: usize| self.table("Time [msec],x [m],y [m],z [m],Red,Green,Blue", drone..=drone, row);
                let names = ["Drone 1.csv", "Drone 2.csv", "Drone 3.csv", "Drone 4.csv"];
                ("show.zip", zipped(&(0..DRONES).map(|drone| (names[drone], table(drone))).collect::<Vec<_>>()))
            }
            Format::LocalLog => {
                let row = |drone, ms, p: DVec3| format!("{},{drone},{:.3},{:.3},{:.3}", seconds(ms), -p.y, p.x, p.z);
                ("log.csv", self.table("time_s,drone,east,north,up", 0..DRONES, row).into())
            }
            Format::GeodeticLog => {
                let row = |drone, ms, point: DVec3| {
                    let [lon, lat] = lon_lat(point);
                    format!("{},{drone},{lat:.8},{lon:.8},{:.3}", seconds(ms), SITE[2] + point.z)
                };
                ("log.csv", self.table("time_s,drone,lat,lon,amsl", 0..DRONES, row).into())
            }
            Format::Czml => {
                let packet = |drone: usize| {
                    let ground_m = SITE[2] + geoid_height_m(SITE[0], SITE[1]);
                    let sample = |(ms, p): (u32, DVec3)| [seconds(ms), lon_lat(p)[0], lon_lat(p)[1], ground_m + p.z];
                    let samples: Vec<_> = self.samples(drone).flat_map(sample).collect();
                    json!({"id": drone.to_string(), "position": {"epoch": "2027-01-01T00:00:00Z", "cartographicDegrees": samples}})
                };
                let packets = [json!({"id": "document", "version": "1.0"})].into_iter().chain((0..DRONES).map(packet));
                ("log.czml", serde_json::to_vec(&packets.collect::<Vec<_>>()).unwrap())
            }
            Format::Tlog => {
                let mut all: Vec<_> =
                    (0..DRONES).flat_map(|drone| self.samples(drone).map(move |s| (s, drone))).collect();
                all.sort_by_key(|((ms, _), _)| *ms);
                let record = |((ms, point), drone): ((u32, DVec3), usize)| {
                    let [lon, lat] = lon_lat(point).map(|deg| (deg * 1e7).round() as i32);
                    let relative_alt = (point.z * 1000.0).round() as i32;
                    let (time_boot_ms, alt) = (60_000 + ms, 500_000 + relative_alt);
                    let data =
                        GLOBAL_POSITION_INT_DATA { time_boot_ms, lat, lon, alt, relative_alt, ..Default::default() };
                    let message = MavMessage::GLOBAL_POSITION_INT(data);
                    let frame = crate::logs::tlog::frame(mavlink::MavlinkVersion::V2, (drone as u8 + 1, 1), message);
                    [&(1_800_000_000_000_000 + 1000 * u64::from(ms)).to_be_bytes()[..], &frame].concat()
                };
                ("log.tlog", all.into_iter().flat_map(record).collect())
            }
        }
    }
}

/// An area from `south_m` to `north_m` along +X, wider than the show.
fn write_area(path: PathBuf, south_m: f64, north_m: f64) -> Vec<PathBuf> {
    let corners = [(south_m, -50.0), (north_m, -50.0), (north_m, 80.0), (south_m, 80.0), (south_m, -50.0)];
    let ring = corners.map(|(x, y)| lon_lat(DVec3::new(x, y, 0.0)));
    let area = json!({"type": "Feature", "properties": {"height": 90}, "geometry": {"type": "Polygon", "coordinates": [ring]}});
    std::fs::write(&path, area.to_string()).unwrap();
    vec![path]
}

/// Terrarium tiles of level ground, with a cliff of 40 m that starts 20 m north of the site.
fn write_terrain(folder: &Path) {
    const ZOOM: u32 = 16;
    let tiles = f64::from(1u32 << ZOOM);
    let row_of = |lat_deg: f64| (1.0 - lat_deg.to_radians().tan().asinh() / PI) / 2.0 * tiles;
    let (column, row, cliff_row) =
        (((SITE[1] + 180.0) / 360.0 * tiles) as u32, row_of(SITE[0]) as u32, row_of(lon_lat(DVec3::X * 20.0)[1]));
    for (x, y) in (column - 1..=column + 1).flat_map(|x| (row - 1..=row + 1).map(move |y| (x, y))) {
        let pixel = |_, down: u32| {
            let height_m = if f64::from(y) + (f64::from(down) + 0.5) / 256.0 < cliff_row { 540 } else { 500 };
            let [high, low] = (32_768u16 + height_m).to_be_bytes();
            image::Rgb([high, low, 0])
        };
        std::fs::create_dir_all(folder.join(format!("{ZOOM}/{x}"))).unwrap();
        image::RgbImage::from_fn(256, 256, pixel).save(folder.join(format!("{ZOOM}/{x}/{y}.png"))).unwrap();
    }
}

fn check_planted(format: Format) {
    use Kind::*;
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(format as u64));
    let path = |name: &str| folder.path().join(name);
    write_terrain(&path("terrain"));
    let all = [
        Separation,
        Contact,
        Altitude,
        SpeedXy,
        SpeedUp,
        SpeedDown,
        AccelerationXy,
        AccelerationZ,
        AccelerationUp,
        YawRate,
        Fence,
        KeepOut,
        Building,
        Terrain,
    ];
    let plants = all.map(|kind| (kind, false)).into_iter().chain([(AccelerationXy, true)]);
    for (kind, is_corner) in plants.filter(|plant| plant.0 != YawRate || format == Format::Skyc) {
        let (drone, start_s) = (random.usize(1..DRONES), 32.0 + 14.0 * random.f64());
        let (rate_hz, step_m) = ([4, 5, 10, 24][random.usize(..4)], [0.001, 0.01][random.usize(..2)]);
        for is_unsafe in [false, true] {
            let case = Case { kind, is_corner, is_unsafe, drone, start_s, rate_hz, step_m };
            let (name, bytes) = case.file(format);
            std::fs::write(path(name), bytes).unwrap();
            let mut document = Document { files: vec![path(name)], ..Document::default() };
            (document.site.origin, document.site.bearing_deg) = (Some("47, 11, 500".parse().unwrap()), Some(0.0));
            match kind {
                Altitude => document.limits.max_altitude_m = Some(40.0),
                AccelerationUp => document.limits.max_acceleration_up = Some(1.5),
                Fence => document.fences = write_area(path("area.geojson"), -50.0, 20.0),
                KeepOut => document.keep_out = write_area(path("area.geojson"), 20.0, 60.0),
                Building => document.buildings = write_area(path("area.geojson"), 20.0, 60.0),
                Terrain => document.terrain = Some(path("terrain").to_str().unwrap().parse().unwrap()),
                _ => {}
            }
            let report =
                Content::load(document, &Progress::default()).unwrap().value.check(&Progress::default()).unwrap();
            let expected = if is_unsafe { (Verdict::Failed, vec![kind]) } else { (Verdict::Passed, vec![]) };
            assert_eq!((report.verdict, kinds(&report)), expected, "{case:?}\n{report}");
            assert!(report.violations.iter().all(|violation| violation.drones.contains(&drone)), "{case:?}\n{report}");
        }
    }
}

#[test]
fn plants_are_found_in_skyc() {
    check_planted(Format::Skyc);
}

#[test]
fn plants_are_found_in_show_csv() {
    check_planted(Format::ShowCsv);
}

#[test]
fn plants_are_found_in_local_logs() {
    check_planted(Format::LocalLog);
}

#[test]
fn plants_are_found_in_geodetic_logs() {
    check_planted(Format::GeodeticLog);
}

#[test]
fn plants_are_found_in_czml() {
    check_planted(Format::Czml);
}

#[test]
fn plants_are_found_in_tlog() {
    check_planted(Format::Tlog);
}
