use geoswarm::formation::{Fleet, Step, Storyboard, no_point_files};
use geoswarm::formats::Cause;
use geoswarm::geodesy::{Geodetic, Height, SiteFrame, geoid_height_m};
use geoswarm::show::{Attitude, Audio, Cue, ShowCamera};

use super::*;

fn round_trip(show: &Show, placement: Option<&Placement>, name: &str) -> (Exported, Show) {
    let saved = export(show, placement, name).unwrap();
    let back = open_bytes(name, saved.bytes.clone()).unwrap().value;
    (saved, back)
}

#[test]
fn curves_of_any_degree_come_back_within_a_centimetre() {
    let mut show = random_show(5, 4, 20.0);
    for track in &mut show.tracks {
        let whole_ms = |time_s: f64| (time_s * 1000.0).round() / 1000.0;
        for segment in std::mem::take(&mut track.path).segments() {
            let [first, controls @ .., last] = segment.points() else { unreachable!() };
            track.path.line_to(whole_ms(segment.start_s), *first);
            track.path.curve_to(whole_ms(segment.end_s), controls, *last);
        }
    }
    for (name, tolerance_m) in [("a.skyc", 0.001), ("a.ZIP", 0.01)] {
        let (saved, back) = round_trip(&show, None, name);
        assert!(!checked(&saved.flown).passed);
        for (track, back) in show.tracks.iter().zip(&back.tracks) {
            for time_s in (0..18_000).map(|step| f64::from(step) * 0.001) {
                let error_m = track.path.position_at(time_s).unwrap().distance(back.path.position_at(time_s).unwrap());
                assert!(error_m <= tolerance_m, "{name}: {error_m} m at {time_s} s");
            }
        }
    }
}

#[test]
fn a_show_on_its_limit_stays_safe_as_csv() {
    // Chords of this circle, four to a second, pass 6 mm inside it.
    let mut circling = Track::default();
    let at = |t: f64| DVec3::new(3.0 * (0.5 * t).cos(), 3.0 * (0.5 * t).sin(), 10.0);
    (0..500).map(|step| f64::from(step) * 0.02).for_each(|t| assert!(circling.path.line_to(t, at(t))));
    let show = show_of([circling, flying(&[(0.0, [0.0, 0.0, 10.0])])]);
    assert!(checked(&show).passed);
    let (saved, back) = round_trip(&show, None, "a.zip");
    assert!(checked(&saved.flown).passed && checked(&back).passed && saved.warns("ms apart"));
}

#[test]
fn a_skyc_keeps_all_that_a_show_has() {
    let mut show = show_of([skyc::lit_by(&skyc::NESTED).unwrap()]);
    show.tracks[0].name = Some("Ünï \"1\"".into());
    show.tracks[0].attitude = Attitude::Yaw([(0.0, 0.0), (20.0, 400.0)].into());
    (show.title, show.indoor, show.limits.max_speed_down) = (Some("Title".into()), true, Some(0.7));
    show.cues.push(Cue { name: "go".into(), time_s: 3.0 });
    let orientation = glam::DQuat::from_xyzw(0.5, -0.5, -0.5, 0.5);
    show.cameras.push(ShowCamera { name: "Stand".into(), position: DVec3::X, orientation, opens_show: true });
    show.audio = Some(Audio { mp3: vec![1, 2, 3], start_s: 2.0 });

    let (_, mut back) = round_trip(&show, None, "a.skyc");
    for time_s in (0..2100).map(|step| f64::from(step) * 0.01 + 0.003) {
        let [own, other] = [&show, &back].map(|show| show.tracks[0].lights.colour_at(time_s));
        assert!((0..3).all(|channel| own[channel].abs_diff(other[channel]) <= 1), "at {time_s}");
    }
    assert_eq!(back.limits.max_speed_up.take(), Some(1.0));
    assert!(
        back.tracks[0].path.hull().skip(1).eq([[0.0; 3], [0.0, 5.3333, 0.0], [2.6667, 5.3333, 0.0], [8.0, 0.0, 0.0]]
            .map(|point| glam::Vec3::from(point).as_dvec3()))
    );
    (back.tracks[0].path, back.tracks[0].lights) = (show.tracks[0].path.clone(), show.tracks[0].lights.clone());
    assert_eq!(back, show);
    assert!(round_trip(&show, None, "a.zip").0.warns("yaw and attitudes, title, cues, cameras, audio, safety limits"));

    let site = SiteFrame::new(Geodetic::new(-33.9, 151.2, 12.0 + geoid_height_m(-33.9, 151.2)).unwrap());
    let place = round_trip(&show, Some(&Placement::new(site, -30.0)), "a.skyc").1.location.unwrap();
    assert_eq!((place.lat_deg, place.lon_deg, place.bearing_deg), (-33.9, 151.2, Some(330.0)));
    assert_eq!(place.height, Height::AboveSeaLevel(12.0));
}

#[test]
fn any_names_make_harmless_entries_in_order() {
    let names = ["z", "../../etc/x", "z", "NUL", "", "=1+1"];
    let named =
        |(id, name): (u8, &str)| Track { name: Some(name.into()), ..flying(&[(0.0, [f64::from(id), 0.0, 0.0])]) };
    let show = show_of((0..).zip(names).map(named));
    let (saved, back) = round_trip(&show, None, "a.zip");
    assert!(saved.warns("renamed"));
    assert_eq!(
        (0..6).map(|id| back.name_of(id)).collect::<Vec<_>>(),
        ["1_z", "2_______etc_x", "3_z", "4__NUL", "5__", "6__1_1"]
    );
    assert_eq!(round_trip(&show, None, "a.skyc").1.name_of(1), names[1]);
}

#[test]
fn absent_vehicles_are_filled_in_with_a_warning() {
    let mut track = flying(&[(5.0, [0.0; 3]), (6.0, [1.0, 0.0, 0.0])]);
    track.path.absent_before = true;
    track.path.reappear_at(16.0, DVec3::X * 11.0);
    let (saved, back) = round_trip(&show_of([track]), None, "a.skyc");
    assert!(saved.warns("cannot be absent"));
    assert_eq!([0.0, 11.0].map(|time_s| back.tracks[0].path.position_at(time_s).unwrap().x), [0.0, 6.0]);
}

#[test]
fn a_failed_save_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.skyc");
    formats::save(&show_of([flying(&[(0.0, [0.0; 3])])]), None, &path, &Progress::default()).unwrap();
    let old = std::fs::read(&path).unwrap();
    // Written out over this many days, the loop is past the limit.
    let mut endless = Track { lights: skyc::lit_by(&skyc::NESTED).unwrap().lights, ..flying(&[(0.0, [0.0; 3])]) };
    endless.path.line_to(1e6, DVec3::ZERO);
    let show = show_of([endless]);
    assert_refused(formats::save(&show, None, &path, &Progress::default()), "changes of colour");
    assert_refused(
        formats::save(&show, None, &path.with_extension("csv"), &Progress::default()),
        ".zip for zipped CSV",
    );
    let too_fast = show_of([flying(&[(0.0, [0.0, 0.0, 9.0]), (9.0, [99.0, 0.0, 9.0])])]);
    let error = formats::save(&too_fast, None, &path, &Progress::default()).unwrap_err();
    assert!(matches!(error.cause(), Cause::NotPassed(report) if kinds(report).contains(&Kind::SpeedXy)), "{error}");
    assert_eq!(std::fs::read(&path).unwrap(), old);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn random_light_programs_come_back_the_same() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut command = || match (random.u8(..8), random.u8(..), random.u8(..12)) {
        (0 | 1, _, rounds) => vec![0x0C, rounds / 2],
        (2 | 3, ..) => vec![0x0D],
        (4, _, ticks) => vec![0x02, 10 * ticks],
        (5, grey, ticks) => vec![0x09, grey, ticks],
        (_, grey, ticks) => vec![0x05, grey, ticks / 4],
    };
    let programs = (0..300).map(|_| (0..14).flat_map(|_| command()).collect::<Vec<_>>());
    // Without their extras, the programs have to be written anew.
    let tracks = programs.filter_map(|program| skyc::lit_by(&program).ok());
    let show = show_of(tracks.map(|track| Track { extras: Default::default(), ..track }));
    assert!(show.tracks.len() > 200);
    for (id, (track, back)) in show.tracks.iter().zip(round_trip(&show, None, "a.skyc").1.tracks).enumerate() {
        for time_s in (0..1050).map(|tick| f64::from(tick) * 0.02 + 0.01) {
            assert!(
                track.lights.colour_at(time_s)[0].abs_diff(back.lights.colour_at(time_s)[0]) <= 1,
                "{id} at {time_s}"
            );
        }
    }
}

#[test]
fn a_storyboard_is_safe_in_both_formats() {
    let storyboard = Storyboard { fleet: Fleet::of(60), steps: vec![Step::text("HI"), Step::text("OK")] };
    let show = storyboard.plan(&no_point_files, &Progress::default()).unwrap();
    assert!(checked(&show).passed, "{}", checked(&show));
    for name in ["a.skyc", "a.zip"] {
        let (saved, back) = round_trip(&show, None, name);
        assert!(checked(&saved.flown).passed && checked(&back).passed, "{}", checked(&back));
        assert_eq!(back.location, None);
    }
    let segments = export(&show, None, "a.skyc").unwrap().json()["meta"]["segments"].take();
    let (formed_s, over_s) = (show.cues[0].time_s, show.cues[1].time_s + storyboard.steps[1].hold_s);
    assert_eq!(
        segments,
        json!({"takeoff": [0.0, formed_s], "show": [formed_s, over_s], "landing": [over_s, show.duration_s()]})
    );
}

#[test]
fn a_table_too_long_to_hold_is_refused() {
    let (show, folder) = (show_of([flying(&[(0.0, [0.0; 3]), (9e6, [9.0; 3])])]), tempfile::tempdir().unwrap());
    assert_refused(formats::save(&show, None, &folder.path().join("a.zip"), &Progress::default()), "for one drone");
}

#[test]
fn a_csv_is_checked_with_the_very_points_that_reading_it_gives() {
    let rests = [(0.0, [0.0; 3]), (3.1, [0.0; 3]), (9.0, [1.0, 2.0, 7.0]), (9.6, [1.0, 2.0, 7.0]), (11.0, [2.0; 3])];
    let mut show = random_show(5, 6, 30.0);
    show.tracks.push(flying(&rests));
    let exported = export(&show, None, "show.zip").unwrap();
    let read = open_bytes("show.zip", exported.bytes).unwrap().value;
    assert_eq!(read.tracks.len(), 7);
    for (flown, read) in exported.flown.tracks.iter().zip(&read.tracks) {
        let times_s = |track: &Track| track.path.segments().map(|segment| segment.end_s).collect::<Vec<_>>();
        assert_eq!(times_s(flown), times_s(read));
        assert!(flown.path.hull().zip(read.path.hull()).all(|(flown, read)| flown.distance(read) < 3e-5));
    }
}
