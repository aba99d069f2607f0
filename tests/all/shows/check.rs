use std::collections::BTreeMap;

use geoswarm::geodesy::{Geodetic, Height, SiteFrame};
use geoswarm::safety::{self, CheckError, LimitSource, MAX_LISTED_VIOLATIONS, Verdict};
use geoswarm::show::{Attitude, Basis, Location, Path, Placement, StatedLimits};

use super::*;

#[test]
fn a_crossing_between_two_samples_is_caught() {
    let report = checked(&show_of([
        flying(&[(0.0, [-51.0, 0.0, 10.0]), (10.0, [49.0, 0.0, 10.0])]),
        flying(&[(0.0, [0.0, -51.0, 12.9]), (10.0, [0.0, 49.0, 12.9])]),
    ]));
    assert_eq!(kinds(&report), [Kind::Separation]);
    let violation = &report.violations[0];
    assert_near(violation.value, 2.9, 1e-3);
    assert_near(violation.t, 5.1, 0.002);
    // They close at 10 sqrt(2) m/s, and are too close while they are under sqrt(3² - 2.9²) m apart in plan.
    assert_near(violation.to_s - violation.from_s, 2.0 * (0.59f64 / 200.0).sqrt(), 0.002);
    let json = serde_json::to_value(&report).unwrap();
    assert_eq!(json["violations"][0]["kind"], "separation");
    assert_eq!(json["min_separation"]["pair"], serde_json::json!([0, 1]));
}

#[test]
fn random_curves_agree_with_brute_force() {
    for seed in 0..4 {
        let mut show = random_show(seed, 40, 14.0);
        show.tracks
            .iter_mut()
            .step_by(3)
            .for_each(|track| (track.path.absent_before, track.path.absent_after) = (true, true));
        // A late straggler makes the windows long, so that the bounds over several pieces are tried too.
        show.tracks.extend((seed % 2 == 1).then(|| flying(&[(0.0, [500.0; 3]), (2000.0, [501.0; 3])])));
        let (mut least, mut fastest, mut highest) = (BTreeMap::new(), 0.0f64, f64::MIN);
        for time_s in (0..9000).map(|step| f64::from(step) * 0.002) {
            let at = |time_s| show.tracks[..40].iter().map(move |track| track.path.position_at(time_s));
            for (now, next) in at(time_s).zip(at(time_s + 1e-5)).filter_map(|(now, next)| now.zip(next)) {
                (fastest, highest) = (fastest.max((next - now).truncate().length() / 1e-5), highest.max(now.z));
            }
            let present: Vec<_> = at(time_s).enumerate().filter_map(|(id, p)| Some((id, p?))).collect();
            // Whether a drone is low, if it is straight above one of its ends.
            let over_pad = |id: usize, p: DVec3| {
                let pads = show.tracks[id].path.ends().unwrap().into_iter();
                let pads = pads.filter(|pad| (p - pad).truncate().length() <= 0.1 && p.z >= pad.z - 0.1);
                pads.map(|pad| p.z < pad.z.min(0.0) + 2.5).max()
            };
            for (k, &(a, p)) in present.iter().enumerate() {
                let is_excused = |b, q| over_pad(a, p).zip(over_pad(b, q)).is_some_and(|(a, b)| a || b);
                for &(b, q) in
                    present[k + 1..].iter().filter(|(b, q)| p.distance_squared(*q) < 10.0 && !is_excused(*b, *q))
                {
                    let m = least.entry(vec![a, b]).or_insert(f64::MAX);
                    *m = p.distance(q).min(*m);
                }
            }
        }
        let report = checked(&show);
        let close = report.violations.iter().filter(|violation| violation.kind == Kind::Separation);
        let found: BTreeMap<_, _> = close.map(|violation| (violation.drones.clone(), violation.value)).collect();
        assert!(found.len() > 20);
        found.iter().for_each(|(pair, &m)| assert!((-1e-4..0.02).contains(&(least[pair] - m)), "{seed} {pair:?}"));
        assert!(least.iter().all(|(pair, &m)| m > 2.998 || found.contains_key(pair)), "{seed}");
        assert_near(report.min_separation.unwrap().m, found.values().copied().fold(f64::MAX, f64::min), 1e-3);
        assert_near(report.max_speed_xy.value, fastest, 0.02 * fastest);
        assert_near(report.max_altitude_m, if seed % 2 == 1 { 501.0 } else { highest }, 0.01);
    }
}

#[test]
fn the_closest_of_far_drones_is_found() {
    let show = random_show(7, 60, 3000.0);
    let closest_at = |time_s| {
        let points: Vec<_> = show.tracks.iter().filter_map(|track| track.path.position_at(time_s)).collect();
        (1..60)
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| points[a].distance(points[b]))
            .fold(f64::MAX, f64::min)
    };
    let expected_m = (0..1800).map(|step| closest_at(f64::from(step) * 0.01)).fold(f64::MAX, f64::min);
    assert_near(checked(&show).min_separation.unwrap().m, expected_m, 0.02);
}

#[test]
fn values_on_their_limits_pass() {
    // It gains 2 m/s across at each of five corners, and loses as much at five more.
    let drone = |y: f64| {
        let speeding = (0..=5).map(|k| (76.0 + f64::from(k), [0.1 + f64::from(k * (k + 1)), y, 150.0]));
        let slowing = (1..=4).map(|k| (91.0 + f64::from(k), [130.1 + f64::from(k * (9 - k)), y, 130.0]));
        let points = [(0.0, [0.1, y, 0.0]), (75.0, [0.1, y, 150.0])].into_iter().chain(speeding);
        flying(&points.chain([(91.0, [130.1, y, 130.0])]).chain(slowing).collect::<Vec<_>>())
    };
    let report = checked(&show_of([drone(700.7), drone(703.7)]));
    assert!(report.passed, "{report}");
    assert_eq!(kinds(&checked(&show_of([drone(0.0), drone(2.995)]))), [Kind::Separation]);
}

#[test]
fn low_drones_are_reported_only_when_they_touch() {
    let parked = |x: f64| flying(&[(0.0, [x, 0.0, 0.0]), (10.0, [x, 0.0, 2.4])]);
    let report = checked(&show_of([parked(0.0), parked(0.5)]));
    assert!(report.passed && report.min_separation.is_none());
    assert_near(report.min_contact.unwrap().m, 0.5, 1e-3);
    assert_eq!(kinds(&checked(&show_of([parked(0.0), parked(0.2)]))), [Kind::Contact]);
    let indoors = Show { indoor: true, ..show_of([parked(0.0), parked(0.4)]) };
    assert_near(checked(&indoors).violations[0].from_s, 0.1 / 0.24, 1e-3);
}

#[test]
fn only_drones_above_their_own_pads_are_excused() {
    let parked = || flying(&[(0.0, [0.0; 3]), (40.0, [0.0; 3])]);
    let beside = |points: &[(f64, [f64; 3])]| kinds(&checked(&show_of([parked(), flying(points)])));
    // A neighbour takes off from half a metre away, leaves at 5 m and lands again on another pad as near.
    let (up, down) =
        ([(0.0, [0.5, 0.0, 0.0]), (5.0, [0.5, 0.0, 5.0])], [(30.0, [0.0, 0.5, 5.0]), (35.0, [0.0, 0.5, 0.0])]);
    assert_eq!(beside(&[up[0], up[1], (15.0, [9.0, 0.0, 5.0]), down[0], down[1]]), []);
    assert_eq!(beside(&[up[0], (2.0, [0.5, 0.0, 2.0]), (15.0, [9.0, 0.0, 2.0]), down[0], down[1]]), [Kind::Separation]);
    assert_eq!(beside(&[(0.0, [-9.0, 1.0, 0.0]), (20.0, [9.0, 1.0, 0.0])]), [Kind::Separation]);
    let hovering = |x: f64| flying(&[(0.0, [x, 0.0, 20.0]), (9.0, [x, 0.0, 20.0])]);
    assert_eq!(kinds(&checked(&show_of([hovering(0.0), hovering(0.5)]))), [Kind::Separation]);

    let mut lax = show_of([hovering(0.0), hovering(0.05)]);
    lax.limits.min_distance_m = Some(0.01);
    assert_eq!(kinds(&checked(&lax)), [Kind::Separation]);
    let mut lax = show_of([hovering(0.0), hovering(0.5)]);
    lax.limits.min_nav_altitude_m = Some(200.0);
    assert_eq!(kinds(&checked(&lax)), [Kind::Separation]);
}

#[test]
fn a_log_that_may_hide_a_violation_does_not_pass() {
    // At 5 Hz and 20 m up, with the rows between two times left out.
    let hovering = |x: f64, missing_s: std::ops::Range<f64>| {
        let mut path = Path::logged();
        let times_s = (0..=150).map(|step| f64::from(step) / 5.0).filter(|time_s| !missing_s.contains(time_s));
        times_s.for_each(|time_s| _ = path.line_to(time_s, DVec3::new(x, 0.0, 20.0)));
        Track { path, ..Track::default() }
    };
    let verdict = |other| checked(&Show { basis: Basis::Log, ..show_of([hovering(0.0, 0.0..0.0), other]) }).verdict;
    assert_eq!(verdict(hovering(5.0, 10.0..10.7)), Verdict::Passed);
    // In 4 s a vehicle can swerve 8 m and be back.
    assert_eq!(verdict(hovering(5.0, 10.0..13.7)), Verdict::Unknown);
    assert_eq!(verdict(hovering(12.0, 10.0..13.7)), Verdict::Passed);
    assert_eq!(verdict(hovering(12.0, 10.0..99.0)), Verdict::Unknown);
    assert_eq!(verdict(hovering(12.0, 0.0..20.0)), Verdict::Unknown);
    assert_eq!(verdict(hovering(2.0, 0.0..20.0)), Verdict::Failed);
    assert_eq!([12.0, 60.0].map(|x| verdict(hovering(x, 26.0..99.0))), [Verdict::Unknown, Verdict::Passed]);
    let seldom = |x: f64| flying(&[0.0, 10.0, 20.0, 30.0].map(|time_s| (time_s, [x, 0.0, 20.0])));
    assert_eq!([50.0, 60.0].map(|x| verdict(seldom(x))), [Verdict::Unknown, Verdict::Passed]);
    let far_and_silent = [hovering(0.0, 0.0..0.0), hovering(4.0, 0.0..0.0), hovering(900.0, 10.0..13.7)];
    assert!(checked(&Show { basis: Basis::Log, ..show_of(far_and_silent) }).passed);

    // The first log ends on the ground, and the second vehicle lands there or beside it.
    let landing = |x: f64| flying(&(0..=20).map(f64::from).map(|t| (t, [x, 0.0, 20.0 - t])).collect::<Vec<_>>());
    let mut first = flying(&[(0.0, [0.0; 3]), (1.0, [0.0; 3])]);
    first.path.absent_after = true;
    let after = |x| checked(&Show { basis: Basis::Log, ..show_of([first.clone(), landing(x)]) }).verdict;
    assert_eq!([0.1, 1.0].map(after), [Verdict::Unknown, Verdict::Passed]);

    let unknown = Show { basis: Basis::Log, ground_is_unknown: true, ..show_of([hovering(0.0, 0.0..0.0)]) };
    let limits = StatedLimits { max_altitude_m: Some(50.0), ..Default::default() };
    let over = |ground_m| safety::check(&unknown, &Options { limits, ground_m }, &Progress::default()).unwrap().verdict;
    assert_eq!([None, Some(-29.0), Some(-31.0)].map(over), [Verdict::Unknown, Verdict::Passed, Verdict::Failed]);
}

#[test]
fn a_log_that_ends_in_the_air_has_no_pad_there() {
    // Two vehicles climb to `up_m`, and fly at each other until 0.35 m are left.
    let report = |way_m: f64, up_m: f64| {
        let track = |side: f64| {
            let at = |t: f64| [side * (0.175 + way_m * (2.0 - t / 4.0).min(1.0)), 0.0, up_m * (t / 4.0).min(1.0)];
            flying(&(0..=40).map(|step| f64::from(step) / 5.0).map(|t| (t, at(t))).collect::<Vec<_>>())
        };
        checked(&Show { basis: Basis::Log, ..show_of([track(-1.0), track(1.0)]) })
    };
    assert_eq!([1.9, 0.9].map(|way_m| kinds(&report(way_m, 2.0))), [[Kind::Separation]; 2]);
    assert!(report(0.4, 0.0).passed, "a position may wander on the ground");
}

#[test]
fn leaving_the_files_own_geofence_does_not_pass() {
    let verdict = |is_inclusion, [from_m, to_m]: [f64; 2]| {
        let corners = [[from_m, -9.0], [to_m, -9.0], [to_m, 9.0], [from_m, 9.0]].map(Into::into).to_vec();
        let show = show_of([flying(&[(0.0, [0.0, 0.0, 20.0]), (30.0, [30.0, 0.0, 20.0])])]);
        checked(&Show { own_fence: vec![geoswarm::show::OwnArea { is_inclusion, corners }], ..show }).verdict
    };
    assert_eq!([verdict(true, [-1.0, 31.0]), verdict(false, [31.0, 40.0])], [Verdict::Passed; 2]);
    assert_eq!([verdict(true, [-1.0, 29.0]), verdict(false, [10.0, 11.0])], [Verdict::Unknown; 2]);
}

#[test]
fn a_file_that_collides_only_once_it_is_packed_does_not_pass() {
    // The second drone is to cross 10 s after the first, but a drone drops the time of its first point.
    let points = [[(0, [-20, 0, 20]), (20, [20, 0, 20])], [(10, [0, -20, 20]), (30, [0, 20, 20])]];
    let drones = points.map(|points| serde_json::json!({"settings": {"trajectory": {"points": points}}}));
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let [own, exported] = ["own.skyc", "exported.skyc"].map(|name| folder.path().join(name));
    std::fs::write(&own, zipped(&[("show.json", serde_json::json!({"swarm": {"drones": drones}}).to_string())]))
        .unwrap();
    let load = |path: &std::path::Path| {
        let document = geoswarm::scene::Document { files: vec![path.into()], ..Default::default() };
        geoswarm::scene::Content::load(document, &progress).unwrap().value
    };
    let report = load(&own).check(&progress).unwrap();
    assert!(report.verdict == Verdict::Unknown && report.doubts[0].cause.contains("0.000 m at 10.00 s"), "{report}");
    load(&own).export(&exported, &progress).unwrap();
    assert!(load(&exported).check(&progress).unwrap().passed);
}

#[test]
fn rounding_is_no_violation_and_hides_none() {
    // A circle of 25 m at 10 m/s has 4 m/s², and both are the limits.
    let circling = |speed: f64, radius_m: f64, rate_hz: u32| {
        let sample = |step: u32| {
            let time_s = f64::from(step) / f64::from(rate_hz);
            let (sin, cos) = (time_s * speed / radius_m).sin_cos();
            ((time_s * 1e3).round() / 1e3, [radius_m * cos, radius_m * sin, 20.0].map(|m| (m * 100.0).round() / 100.0))
        };
        kinds(&checked(&Show {
            basis: Basis::Samples,
            ..show_of([flying(&(0..30 * rate_hz).map(sample).collect::<Vec<_>>())])
        }))
    };
    // Two drones just the least distance apart, on a line that turns.
    let turning = |side_m: f64| {
        let sample = |t: f64| {
            (t, [side_m * (t / 9.0).cos(), side_m * (t / 9.0).sin(), 20.0].map(|m| (m * 100.0).round() / 100.0))
        };
        flying(&(0..200).map(|step| sample(f64::from(step) / 4.0)).collect::<Vec<_>>())
    };
    let reports = [4.1, 4.0, 3.96].map(|side_m| checked(&show_of([turning(1.0), turning(side_m)])));
    let outcomes = reports.map(|report| (report.passed, report.to_string().contains("within the data's precision")));
    assert_eq!(outcomes, [(true, false), (true, true), (false, false)]);
    for rate_hz in [1, 4, 7, 24, 30] {
        assert_eq!(circling(9.99, 25.0, rate_hz), [], "{rate_hz} Hz");
        assert_eq!(circling(10.05, 90.0, rate_hz), [Kind::SpeedXy], "{rate_hz} Hz");
        assert_eq!(circling(9.0, 17.5, rate_hz), [Kind::AccelerationXy], "{rate_hz} Hz");
    }
}

#[test]
fn options_override_the_file_and_the_file_the_defaults() {
    let mut show = show_of([flying(&[(0.0, [0.0; 3]), (100.0, [0.0, 0.0, 140.0])])]);
    assert!(checked(&show).passed);
    show.limits.max_altitude_m = Some(70.0);
    assert_near(checked(&show).violations[0].from_s, 50.0, 0.01);
    let with = |m| Options { limits: StatedLimits { max_altitude_m: Some(m), ..Default::default() }, ground_m: None };
    let report = safety::check(&show, &with(140.0), &Progress::default()).unwrap();
    assert!(report.passed && report.limits.max_altitude_m.source == LimitSource::Option);
    assert!(matches!(safety::check(&show, &with(f64::NAN), &Progress::default()), Err(CheckError::Limit(..))));
}

#[test]
fn corners_turns_and_curves_are_accelerations() {
    let sampled = |at: &dyn Fn(f64) -> [f64; 3]| {
        checked(&show_of([flying(&(0..80).map(|k| f64::from(k) / 4.0).map(|t| (t, at(t))).collect::<Vec<_>>())]))
    };
    assert!(sampled(&|t| [0.99 * (t - 5.1).abs(), 0.0, 10.0]).passed);
    assert_near(sampled(&|t| [8.0 * (t - 5.1).abs(), 0.0, 10.0]).max_acceleration_xy.value, 16.0 / 0.5, 0.01);
    let shaking = (0..99).map(|k| (f64::from(k) / 10.0, [0.1901 * f64::from(k % 2), 0.0, 10.0]));
    let shaking = checked(&show_of([flying(&shaking.collect::<Vec<_>>())]));
    assert_near(shaking.max_acceleration_xy.value, 3.8 / 0.5, 0.7);
    let mut cut_off = flying(&[(0.0, [0.0; 3]), (9.0, [0.0, 0.0, 9.0])]);
    cut_off.path.curve_to(17.0, &[DVec3::new(0.0, 0.0, 9.0)], DVec3::new(32.0, 0.0, 9.0));
    assert_near(checked(&show_of([cut_off])).max_acceleration_xy.value, 8.0 / 0.5, 0.6);
    let jump_off_the_ground = show_of([flying(&[(0.0, [0.0; 3]), (9.0, [45.0, 0.0, 9.0])])]);
    assert_near(checked(&jump_off_the_ground).max_acceleration_xy.value, 5.0 / 0.5, 0.01);
    let circle = sampled(&|t| [6.0 * t.cos(), 6.0 * t.sin(), 10.0]);
    assert_eq!(kinds(&circle), [Kind::AccelerationXy]);
    assert_near(circle.max_acceleration_xy.value, 6.0, 0.1);

    let mut eased = flying(&[(0.0, [0.0; 3])]);
    eased.path.curve_to(1.0, &[DVec3::ZERO, DVec3::Z], DVec3::Z);
    eased.attitude = Attitude::Yaw([(0.0, 90.0), (10.0, 450.0)].into());
    let report = checked(&show_of([eased]));
    assert_eq!(kinds(&report), [Kind::AccelerationZ, Kind::YawRate]);
    assert_near(report.max_acceleration_z.value, 6.0, 1e-3);
    assert_near(report.max_speed_up.value, 1.5, 1e-3);
    assert_near(report.max_yaw_rate.unwrap().value, 36.0, 1e-9);
}

#[test]
fn crowds_are_counted_and_the_list_is_capped() {
    let crowd = |count| checked(&show_of(vec![flying(&[(0.0, [0.0, 0.0, 9.0]), (600.0, [9.0; 3])]); count]));
    let report = crowd(50);
    assert_eq!((report.violation_counts[&Kind::Separation], report.violations.len()), (1225, MAX_LISTED_VIOLATIONS));
    assert!(report.counts_are_exact);
    let pile = crowd(600);
    assert_eq!((pile.violation_counts[&Kind::Separation], pile.counts_are_exact), (600 * 599 / 2, false));
    let report = crowd(1000);
    assert!(!report.counts_are_exact && report.verdict().contains("at least"));
    assert_eq!(report.min_separation.unwrap().m, 0.0);
}

#[test]
fn absent_vehicles_are_not_checked_in_a_log_of_days() {
    let logged = |times: [f64; 4]| {
        let mut path = Path::logged();
        for pair in times.chunks(2) {
            path.reappear_at(pair[0], DVec3::new(0.0, 0.0, 20.0));
            path.line_to(pair[1], DVec3::new(5.0, 0.0, 20.0));
        }
        Track { path, ..Track::default() }
    };
    let first = logged([0.0, 10.0, 9e5, 9e5 + 10.0]);
    assert_eq!(checked(&show_of([first.clone(), logged([11.0, 21.0, 5e5, 5e5 + 9.0])])).min_separation, None);
    let closest = checked(&show_of([first, logged([11.0, 21.0, 9e5 + 2.0, 9e5 + 12.0])])).min_separation.unwrap();
    assert_near(closest.m, 1.0, 1e-3);
}

#[test]
fn up_is_local_across_a_continent() {
    let site = SiteFrame::new(Geodetic::new(48.0, 2.0, 100.0).unwrap());
    let placement = Placement::new(site, 0.0);
    // In Madrid the ground is higher than the site's, and lies 80 km under its plane.
    let in_madrid = |lon_deg: f64| {
        let mut path = Path::logged();
        for (time_s, height_m) in [(0.0, 700.0), (5.0, 700.0), (45.0, 760.0)] {
            let place = Geodetic::new(40.4, lon_deg, height_m).unwrap();
            path.line_to(time_s, placement.show_from_enu(site.enu_from_geodetic(place)));
        }
        Track { path, ..Track::default() }
    };
    let height = Height::AboveEllipsoid(100.0);
    let location = Some(Location { lat_deg: 48.0, lon_deg: 2.0, height, bearing_deg: Some(0.0), surveyed: true });
    let show = Show { location, ground_is_unknown: true, ..show_of([in_madrid(-3.7), in_madrid(-3.70002)]) };
    let report =
        safety::check(&show, &Options { ground_m: Some(600.0), ..Default::default() }, &Progress::default()).unwrap();
    assert_near(report.max_altitude_m, 60.0, 0.005);
    assert_near(report.max_speed_up.value, 1.5, 1e-3);
    assert_near(report.max_speed_xy.value, 0.0, 1e-3);
    assert_eq!(kinds(&report), [Kind::Separation]);
    assert_near(report.violations[0].from_s, 5.0 + 2.5 / 1.5, 0.01);
}

#[test]
fn empty_shows_pass_and_checks_can_be_cancelled() {
    assert!(checked(&Show::default()).passed && checked(&show_of([Track::default()])).passed);
    let progress = Progress::default();
    progress.cancel();
    assert!(matches!(
        safety::check(&random_show(0, 3, 9.0), &Options::default(), &progress),
        Err(CheckError::Cancelled(_))
    ));
}

#[test]
fn names_stay_text_in_the_report() {
    let mut show = show_of(vec![flying(&[(0.0, [0.0, 0.0, 9.0]), (9.0, [9.0; 3])]); 2]);
    show.title = Some("</title><script>alert(1)</script>".into());
    show.tracks[0].name = Some("<img src=x>\n\u{1b}[2J".into());
    let report = checked(&show);
    let page = geoswarm::export::report_html(&report, "<iframe>.skyc");
    assert!(["<script", "<img", "<iframe", "NaN"].iter().all(|markup| !page.contains(markup)));
    assert!(page.contains("&#60;img src=x&#62;") && page.contains("<svg"));
    assert!(!report.to_string().contains('\u{1b}'));
}
