use std::fmt::Write;

use geoswarm::formats::log::{LogAxes, LogDatum, TimeUnit};
use geoswarm::geodesy::Height;
use proptest::prelude::*;

use super::*;

#[test]
fn every_spelling_of_time_gives_the_same_show() {
    let spellings = [
        ("time", ["7", "8", "9"], false),
        ("Time [ms]", ["7000", "8000", "9000"], false),
        ("TimeUS", ["7000000", "8000000", "9000000"], false),
        ("time", ["23:59:59", "00:00:00", "00:00:01"], false),
        ("timestamp", ["1700000000", "1700000001", "1700000002"], true),
        ("timestamp", ["1700000000000", "1700000001000", "1700000002000"], true),
        ("timestamp", ["1700000000000000000", "1700000001000000000", "1700000002000000000"], true),
        ("UTC", ["2023-11-14T22:13:20Z", "2023-11-14T23:13:21+01:00", "2023-11-14 22:13:22.000"], true),
        ("datetime", ["14.11.2023 22:13:20", "14.11.2023 22:13:21", "14.11.2023 22:13:22"], true),
    ];
    for (column, [a, b, c], dated) in spellings {
        let show = open("a.csv", format!("{column},lat,lon,alt\n{a},47,8,500\n{b},47,8,510\n{c},47,8,530\n"));
        assert_eq!(show.duration_s(), 2.0, "{a}");
        assert_near(ecef(&show, 0, 1.5), above_sea(47.0, 8.0, 520.0), 1e-3);
        assert_eq!(show.start.map(|start| start.as_second()), dated.then_some(1_700_000_000), "{a}");
    }
}

#[test]
fn what_is_ambiguous_is_asked_for_by_name() {
    let cases = [
        ("t,x,y,z\n0,0,0,1\n100,1,0,1\n200,2,0,1\n", "TimeUnit"),
        ("t,x,y,z\n1500000000,0,0,1\n1500100000,1,0,1\n", "TimeUnit"),
        ("t,x,y,z\n45355.4,0,0,1\n45355.4001,1,0,1\n", "day numbers"),
        ("t,x,y,z\n01/02/2024 10:00:00,0,0,1\n", "TimeFormat"),
        ("t,x,y,z,who\n0,0,0,1,a\n0,5,0,1,b\n1,0,0,1,a\n1,5,0,1,b\n", "IdColumn"),
        ("id,t,x,y,z\n1,0,0,0,1\n2,1,5,0,1\n", "IdColumn"),
        ("t,gps1_lat,gps2_lat,lon,alt\n0,1,1,1,1\n", "LatColumn"),
        ("t,lat,lon,gauge\n0,1,1,1\n", "AltColumn"),
        ("t,x,y,z\n0,0,0,0.1\n1,0,0,-2\n2,0,0,0.2\n", "LogAxes"),
        ("t,gps_id,x,y,z\n0,1,0,0,1\n0,2,0,0,1\n1,1,0,0,1\n", "sensors or vehicles"),
        ("when,lat,lon,alt\n0,1,1,1\n", "TimeColumn"),
    ];
    for (text, option) in cases {
        assert_says(&refusal("a.csv", text), &["a.csv", option]);
    }
}

#[test]
fn options_settle_columns_units_and_axes() {
    let text = b"when,who,a,b,c\n0,k,100,0,-50\n100,k,200,0,-50\n";
    let options = LogOptions {
        time_column: Some("When".into()),
        id_column: Some("who".into()),
        x_column: Some("a".into()),
        y_column: Some("b".into()),
        z_column: Some("c".into()),
        time_unit: Some(TimeUnit::Milliseconds),
        length_unit: Some("ft".parse().unwrap()),
        log_axes: Some(LogAxes::Ned),
        ..LogOptions::default()
    };
    let Loaded { value: show, warnings } = open_with(&[("a.csv", text)], &options).unwrap();
    assert_eq!((names(&show), show.location), (vec!["k"], None));
    assert_near(drone(&show, 0, 0.1).position, DVec3::new(0.0, 60.96, 15.24), 1e-4);
    assert_says(&crate::lines(&warnings), &["milliseconds", "feet north, east, down"]);

    let options = LogOptions { time_format: Some("%m/%d/%Y %H:%M:%S".into()), ..LogOptions::default() };
    let show = open_with(&[("a.csv", b"date,time,x,y,z\n01/02/2024,10:00:00,0,0,1\n")], &options).unwrap().value;
    assert_eq!(show.start.unwrap().to_string(), "2024-01-02T10:00:00Z");
}

#[test]
fn a_log_is_known_by_its_header() {
    let is_log = |header: &str| {
        log::is_position_log(&header.split(',').map(String::from).collect::<Vec<_>>(), &LogOptions::default())
    };
    assert!(
        ["Latitude,Longitude,Alt", "TimeUS,GPS.Lat,GPS.Lng", "t,x,y,z", "time,north,east,down"].map(is_log)
            == [true; 4]
    );
    assert!(["name,x,y,z,red,green,blue", "time,vx,vy,vz", ""].map(is_log) == [false; 3]);
}

#[test]
fn ids_that_look_alike_are_pointed_out() {
    let loaded = open_with(&[("a.csv", b"t,drone,x,y,z\n0,Alpha,0,0,1\n1,ALPHA,0,0,1\n")], &LogOptions::default());
    assert_says(&crate::lines(&loaded.unwrap().warnings), &["\"Alpha\" and \"ALPHA\" as two vehicles"]);
}

#[test]
fn a_sensors_id_is_no_vehicle() {
    let read = |rows: &str| {
        let text = format!("t,device_id,x,y,z\n{rows}");
        open_with(&[("a.csv", text.as_bytes())], &LogOptions::default()).unwrap()
    };
    let one = read("0,73,0,0,1\n1,0,1,0,1\n2,0,2,0,1\n");
    assert_eq!((names(&one.value), one.value.duration_s()), (vec!["a"], 2.0));
    let trackers = read("0,73,0,0,1\n0,74,5,0,1\n1,73,0,0,1\n");
    assert_eq!(names(&trackers.value), ["73", "74"]);
    assert_says(&crate::lines(&trackers.warnings), &["apart by \"device_id\""]);
}

#[test]
fn the_lowest_position_is_not_taken_for_the_ground() {
    let hover = open("a.csv", "t,lat,lon,alt\n0,47,8,700\n1,47,8,709\n");
    assert!(hover.ground_is_unknown && hover.limits.min_nav_altitude_m.is_none());
    // Nor is a start at 0 taken for a site at sea level.
    let from_zero = open("a.csv", "t,lat,lon,alt\n0,47,8,0.2\n1,47,8,9\n");
    assert_eq!((from_zero.ground_is_unknown, from_zero.location.unwrap().height), (false, Height::AboveGround(0.0)));
}

#[test]
fn reading_can_be_cancelled() {
    let (entry, progress) = (Entry::from_bytes("a.csv", b"t,x,y,z\n0,0,0,1\n".into()), Progress::default());
    progress.cancel();
    let error = log::open(&[entry], &LogOptions::default(), &progress).unwrap_err();
    assert!(matches!(error.cause(), geoswarm::formats::Cause::Cancelled));
}

#[test]
fn the_datum_comes_from_the_name_or_the_option() {
    let on_ellipsoid = Geodetic::new(47.0, 8.0, 30.48).unwrap().to_ecef();
    assert_near(ecef(&open("a.csv", "t,lat,lon,HAE (ft)\n0,47,8,100\n"), 0, 0.0), on_ellipsoid, 1e-3);
    let options = LogOptions { log_datum: Some(LogDatum::Ellipsoid), ..LogOptions::default() };
    let show = open_with(&[("a.csv", b"t,lat,lon,alt\n0,47,8,30.48\n")], &options).unwrap().value;
    assert_near(ecef(&show, 0, 0.0), on_ellipsoid, 1e-3);

    let relative = "t,lat,lon,relative_alt\n0,47,8,12\n";
    let show = open("a.csv", relative);
    assert_eq!(show.location.unwrap().height, Height::AboveGround(0.0));
    assert_near(drone(&show, 0, 0.0).position, DVec3::Z * 12.0, 1e-3);
    let files = [("a.csv", relative.as_bytes()), ("b.csv", b"t,lat,lon,alt\n0,47,8,500\n")];
    let show = open_with(&files, &LogOptions::default()).unwrap().value;
    assert_near(ecef(&show, 0, 0.0), above_sea(47.0, 8.0, 512.0), 1e-3);
}

#[test]
fn vehicles_come_and_go() {
    let text = "t,drone,lat,lon,alt\n9,a,0,0,0\n10,a,47,8,5\n11,a,47,8,5\n12,a,47,8,5\n13,b,,,\n\
                14,b,47,8.1,5\n15,b,47,8.1,5\n100,a,47,8,9\n101,a,47,8,9\n102,a,47,8";
    let Loaded { value: show, warnings } = open_with(&[("a.csv", text.as_bytes())], &LogOptions::default()).unwrap();
    let present = |time_s| [0, 1].map(|index| drone(&show, index, time_s).present);
    assert_eq!(
        [2.0, 4.5, 50.0, 90.0, 91.5].map(present),
        [[true, false], [false, true], [false; 2], [true, false], [false; 2]]
    );
    assert_says(&crate::lines(&warnings), &["longitude 0: 2", "cut short"]);

    let options = LogOptions { max_gap: Some(100.0), ..LogOptions::default() };
    let show = open_with(&[("a.csv", text.as_bytes())], &options).unwrap().value;
    assert_near(ecef(&show, 0, 46.0), above_sea(47.0, 8.0, 7.0), 1e-3);
}

#[test]
fn files_share_a_timeline_and_keep_their_vehicles_apart() {
    let files: [(&str, &[u8]); 4] = [
        ("late.csv", b"time,sysid,lat,lon,alt\n1700000030,1,47,8,5\n1700000031,1,47,8,6\n"),
        ("early.csv", b"time,sysid,lat,lon,alt\n2023-11-14T22:13:20Z,1,47,8,7\n"),
        ("own.csv", b"time,lat,lon,alt\n1700000010000,47,8,8\n"),
        ("notes.md", b"Windy."),
    ];
    let show = open_with(&files, &LogOptions::default()).unwrap().value;
    assert_eq!(names(&show), ["late/1", "early/1", "own"]);
    assert_eq!(show.tracks.iter().map(|track| track.path.start_s()).collect::<Vec<_>>(), [30.0, 0.0, 10.0]);

    let error = open_with(&[files[0], ("local.csv", b"t,x,y,z\n0,1,2,3\n")], &LogOptions::default()).unwrap_err();
    assert_says(&error.to_string(), &["local.csv", "local metres"]);
}

#[test]
fn a_vehicle_faces_along_its_track_and_is_steady_in_a_hover() {
    // East for 5 s, a jittery hover for 20 s, then south.
    let (mut text, mut chance) = (String::from("t,x,y,z\n"), fastrand::Rng::with_seed(1));
    for step in 0..=300 {
        let time_s = f64::from(step) / 10.0;
        let jitter = if (60..240).contains(&step) { chance.f64() * 0.1 } else { 0.0 };
        let (x, y) = (4.0 * time_s.min(5.0) + jitter, -4.0 * (time_s - 25.0).max(0.0) - jitter);
        writeln!(text, "{time_s},{x},{y},10").unwrap();
    }
    let show = open("a.csv", text);
    (0..=24).for_each(|time_s| assert_faces(drone(&show, 0, f64::from(time_s)), Vec3::X));
    assert_faces(drone(&show, 0, 27.0), Vec3::NEG_Y);
}

#[test]
fn stated_angles_turn_the_vehicle() {
    let facing = |text: &str| drone(&open("a.csv", text), 0, 0.0);
    assert_faces(facing("t,lat,lon,alt,yaw,pitch\n0,47,8,5,90,30\n"), Vec3::new(0.866, 0.0, 0.5));
    assert_faces(facing("t,x,y,z,yaw_rad\n0,0,0,5,3.1416\n"), Vec3::NEG_X);
    assert_faces(facing("t,north,east,down,yaw\n0,0,0,-5,180\n"), Vec3::NEG_Y);
    let right_wing = facing("t,lat,lon,alt,heading,roll\n0,47,8,5,0,30\n").rotation * Vec3::X;
    assert_near(right_wing.as_dvec3(), DVec3::new(0.866, 0.0, -0.5), 0.01);
    let doubtful = open_with(&[("a.csv", b"t,x,y,z,yaw\n0,0,0,5,1.5\n")], &LogOptions::default()).unwrap();
    assert_says(&crate::lines(&doubtful.warnings), &["degrees or radians", "AngleUnit"]);
}

#[test]
fn a_wide_fleet_is_exact_and_upright_from_any_site() {
    let places = [(-17.0, 179.99), (-17.0, -179.99), (-37.0, 145.0), (21.0, -158.0)];
    let rows = places.iter().enumerate().map(|(id, (lat, lon))| format!("0,{id},{lat},{lon},100\n"));
    let show = open("a.csv", format!("t,drone,lat,lon,alt\n{}", rows.collect::<String>()));
    assert!(show.location.is_some_and(|site| site.surveyed && site.lon_deg.abs() > 179.0));
    let elsewhere = SiteFrame::new(Geodetic::new(47.0, 8.0, 0.0).unwrap());
    for placement in [placement(&show), placement(&show).seen_from(elsewhere)] {
        for (track, (lat, lon)) in show.tracks.iter().zip(places) {
            let (drone, site) = (track.drone_at(0.0, &placement), placement.site());
            assert_near(site.ecef_from_enu(drone.position), above_sea(lat, lon, 100.0), 1e-3);
            let up = site.ecef_from_enu_axes() * (drone.rotation * Vec3::Z).as_dvec3();
            assert_near(up, above_sea(lat, lon, 1.0) - above_sea(lat, lon, 0.0), 1e-3);
        }
    }
}

#[test]
fn rows_may_come_in_any_order_across_many_chunks() {
    let mut rows: Vec<_> = (0..150_000).map(|row| (row / 50, row % 50)).collect();
    fastrand::Rng::with_seed(2).shuffle(&mut rows);
    let rows: String = rows.iter().map(|(time, id)| format!("{time},uav{id},{id}.25,{},-1.5\n", time % 7)).collect();
    let text = format!("t,drone,x,y,z\n{rows}");
    let show = open("a.csv", &text);
    for (index, name) in names(&show).into_iter().enumerate() {
        assert_eq!(show.tracks[index].path.segments().count(), 2999);
        let x = name[3..].parse::<f64>().unwrap() + 0.25;
        assert_near(drone(&show, index, 1402.5).position, DVec3::new(x, 2.5, -1.5), 1e-6);
    }
    assert_says(&refusal("a.csv", text + "1,uav1,1,two,3\n"), &["line 150002", "y is \"two\""]);
}

#[test]
fn bad_tables_are_refused_with_the_cause() {
    let cases = [
        ("", "no header"),
        ("t,lat,lon,alt\n", "no vehicle has a position"),
        ("t,lat,lon,alt\n0,91,8,5\n", "line 2: latitude 91"),
        ("t,x,y,z\n0,1e300,8,5\n", "limit"),
        ("t,x,y,z\n0,1,inf,5\n1,1,1,5\n", "not a number"),
        ("t,x,y,z\n1e300,1,8,5\n", "line 2"),
        ("time_s,x,y,z\n0,1,8,5\n1700000000,1,8,5\n", "ten years"),
    ];
    for (text, cause) in cases {
        assert_says(&refusal("a.csv", text), &[cause]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_cells_give_finite_drones_or_an_error(
        header in prop::sample::select(&["t,drone,lat,lon,alt,yaw", "t_ms,drone,x,y,z,heading"][..]),
        rows in prop::collection::vec(prop::array::uniform6(prop::sample::select(
            &["0", "1", "2", "3", "-3.5", "90", "90", "1e-320", "1e8", "", "NaN", "1e308"][..]
        )), 1..5),
    ) {
        let text = rows.iter().fold(header.to_owned(), |text, row| text + "\n" + &row.join(","));
        for show in open_with(&[("a.csv", text.as_bytes())], &LogOptions::default()).iter().map(|loaded| &loaded.value) {
            for (index, track) in show.tracks.iter().enumerate() {
                let drone = drone(show, index, track.path.end_s());
                prop_assert!(drone.present && drone.position.is_finite() && drone.rotation.is_normalized());
            }
        }
    }
}

#[test]
fn a_row_of_units_counts_as_units_in_the_names() {
    let rows = "0,a,47,11,1000\n2000,a,47,11,1100\n";
    let named = open("a.csv", format!("time_ms,id,lat,lon,alt_ft_agl\n{rows}"));
    assert_near(drone(&named, 0, 2.0).position, DVec3::Z * 1100.0 * 0.3048, 1e-3);
    for units in ["ms,-,deg,deg,ft AGL", "[ms],,,,(feet above ground)", "#ms,,°,°,ft\n,,,,agl"] {
        assert!(open("a.csv", format!("time,id,lat,lon,alt\n{units}\n{rows}")) == named, "{units}");
    }
    for (alt, unit) in [("alt", "yd"), ("alt", "100 ft"), ("alt_m", "ft")] {
        let message = refusal("a.csv", format!("time,id,lat,lon,{alt}\nms,,deg,deg,{unit}\n{rows}"));
        assert_says(&message, &[alt, unit, "LengthUnit"]);
    }
}

#[test]
fn cells_are_those_of_the_csv_crate_and_numbers_those_of_std() {
    let mut chance = fastrand::Rng::with_seed(5);
    for quotes in ["", "\""] {
        let mut text = String::from("a,b,c\n1.5,2.5,3.5\n");
        let letters: Vec<_> = format!("{}..--+e :/,,,,,,{quotes}", "0123456789".repeat(6)).chars().collect();
        for _ in 0..5000 {
            text.push('7');
            text.extend((0..chance.usize(..150)).map(|_| chance.choice(&letters).unwrap()));
            text += chance.choice(["\n", "\r\n", "\n\n"]).unwrap();
        }
        let mut expected =
            ::csv::ReaderBuilder::new().flexible(true).from_reader(text.trim_end().as_bytes()).into_records();
        let mut table = geoswarm::formats::table::Table::new(text.trim_end().as_bytes()).unwrap();
        let compare = |row: &geoswarm::formats::table::Row| {
            for (column, cell) in expected.next().unwrap().unwrap().iter().chain([""]).map(str::trim).enumerate() {
                let number = cell.parse::<f64>().ok().filter(|number| number.is_finite());
                assert_eq!(row.text(column), cell);
                assert_eq!(row.try_number(column).map(f64::to_bits), number.map(f64::to_bits), "{cell}");
            }
            Ok(())
        };
        table.for_each_row(compare).unwrap();
        assert!(expected.next().is_none());
    }
}

#[test]
fn dates_that_share_a_minute_keep_their_own_seconds_and_offset() {
    let times = ["00:58.25+00:00", "00:59.50+00:00", "00:59.50-01:00", "01:00.75+00:00", "01:07.00+00:00"];
    let rows = times.map(|time| format!("2025-06-01T18:{time},0,0,1\n")).concat();
    let options = LogOptions { max_gap: Some(1e4), ..LogOptions::default() };
    let show = open_with(&[("a.csv", format!("t,x,y,z\n{rows}").as_bytes())], &options).unwrap().value;
    let ends: Vec<_> = show.tracks[0].path.segments().map(|segment| segment.end_s).collect();
    assert_eq!(ends, [1.25, 2.5, 8.75, 3601.25]);
}
