use std::path::Path as FilePath;

use geoswarm::formation::{Colour, Fleet, Layout, Limits, Plane, Shape, Step, Storyboard, no_point_files};
use geoswarm::job::Progress;
use geoswarm::show::{Path, Segment, Show};
use glam::DVec3;

use super::{closest_approach, form, least_distance};

fn positions(show: &Show, time_s: f64) -> Vec<DVec3> {
    show.tracks.iter().map(|track| track.path.position_at(time_s).unwrap()).collect()
}

/// The show as a file holds it: in whole millimetres and milliseconds.
fn exported(show: &Show) -> Show {
    let mut show = show.clone();
    for track in &mut show.tracks {
        let mut path = Path::default();
        for segment in track.path.segments() {
            let points: Vec<_> = segment.points().iter().map(|point| (point * 1000.0).round() / 1000.0).collect();
            let [first, controls @ .., last] = points.as_slice() else { unreachable!() };
            assert!(controls.len() <= 2, "at most cubic");
            path.line_to(0.0, *first);
            assert!(path.curve_to((segment.end_s * 1000.0).round() / 1000.0, controls, *last));
        }
        track.path = path;
    }
    show
}

/// Returns the greatest horizontal and vertical speeds. A Bézier curve stays within its points, so these are bounds.
fn assert_flyable(show: &Show, limits: &Limits) -> (f64, f64) {
    let (mut fastest_xy, mut fastest_z) = (0.0_f64, 0.0_f64);
    for track in &show.tracks {
        assert!(track.path.hull().all(|point| point.z >= 0.0));
        let mut velocity = DVec3::ZERO;
        for speeds in track.path.segments().map(|segment| segment.derivative()) {
            assert!(speeds.points()[0].distance(velocity) < 0.02, "speed jumps at {}", speeds.start_s);
            for &point in speeds.points() {
                velocity = point;
                assert!((-limits.max_speed_down..=limits.max_speed_up).contains(&velocity.z), "{velocity}");
                fastest_xy = fastest_xy.max(velocity.truncate().length());
                fastest_z = fastest_z.max(velocity.z.abs());
            }
            assert!(speeds.derivative().points().iter().all(|point| point.length() <= limits.max_acceleration_xy));
        }
        assert!(velocity.length() < 0.02);
    }
    assert!(fastest_xy <= limits.max_speed_xy);
    // Within a segment, drones fly straight at a shared pace, which the middle shows.
    for Segment { start_s, end_s, .. } in show.tracks[0].path.segments() {
        let [from, middle, to] = [start_s, start_s.midpoint(end_s), end_s].map(|time_s| positions(show, time_s));
        let longest = (0..from.len()).max_by_key(|&i| from[i].distance(to[i]).to_bits()).unwrap();
        let share = from[longest].distance(middle[longest]) / from[longest].distance(to[longest]).max(1e-9);
        assert!((0..from.len()).all(|i| from[i].lerp(to[i], share).distance(middle[i]) < 0.003));
        assert!(closest_approach(&from, &to) > limits.min_distance_m + 0.002, "from {start_s} s");
    }
    (fastest_xy, fastest_z)
}

#[test]
fn random_storyboards_and_their_exports_keep_every_limit() {
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut fleet = Fleet::of(if seed < 2 { seed as usize + 1 } else { random.usize(3..150) });
        fleet.layout = random.choice([Layout::Grid, Layout::Circle, Layout::Random]).unwrap();
        if seed % 2 == 1 {
            let [max_speed_xy, max_speed_up, max_speed_down, max_acceleration_xy] =
                [(); 4].map(|()| 0.2 + 9.0 * random.f64());
            fleet.limits = Limits {
                min_distance_m: 2.0,
                max_speed_xy,
                max_speed_up,
                max_speed_down,
                max_acceleration_xy,
                ..Limits::default()
            };
            fleet.spacing_m = 2.01 + random.f64();
        }
        let steps = ["HI", "2027", "♥"].map(|text| Step {
            hold_s: random.choice([0.0, 0.0004, 3.3333]).unwrap(),
            plane: if random.bool() { Plane::Flat } else { Plane::Upright },
            size_m: random.bool().then_some(40.0),
            facing_deg: random.f64() * 360.0,
            ..Step::text(text)
        });
        let show = Storyboard { fleet, steps: steps.into() }.plan(&no_point_files, &Progress::default()).unwrap();
        assert_flyable(&show, &fleet.limits);
        assert_flyable(&exported(&show), &fleet.limits);
    }
}

#[test]
fn a_show_takes_off_forms_holds_and_lands() {
    let steps =
        vec![Step { hold_s: 7.0, colour: Some(Colour([255, 0, 0])), ..Step::text("HELLO") }, Step::text("A\nB")];
    let storyboard = Storyboard { fleet: Fleet::default(), steps };
    let show = storyboard.plan(&no_point_files, &Progress::default()).unwrap();
    let same_places = |a: &[DVec3], b: &[DVec3]| a.iter().all(|a| b.iter().any(|b| a.distance(*b) < 1e-3));

    let homes = storyboard.fleet.homes().unwrap();
    assert_eq!(positions(&show, 0.0), homes);
    assert!(same_places(&homes, &positions(&show, show.duration_s())));
    assert_eq!(show.cues.iter().map(|cue| cue.name.as_str()).collect::<Vec<_>>(), ["HELLO", "A B"]);
    for time_s in [0.0, 7.0].map(|held_s| show.cues[0].time_s + held_s) {
        assert!(same_places(form(&storyboard.steps[0], 200).unwrap().positions(), &positions(&show, time_s)));
        assert!(show.tracks.iter().filter(|track| track.lights.colour_at(time_s) == [255, 0, 0]).count() > 190);
    }
    assert_eq!((show.limits.min_distance_m, show.limits.max_speed_up), (Some(3.0), Some(2.0)));
    let (fastest_xy, fastest_z) = assert_flyable(&show, &Limits::default());
    assert!(fastest_xy > 9.5 || fastest_z > 1.9, "no slower than the limits ask");
}

/// The window evaluates legs, and the check and export read Bézier curves.
#[test]
fn what_is_played_is_what_is_checked() {
    let steps =
        vec![Step { hold_s: 0.0, ..Step::text("A") }, Step { colour: Some(Colour([0, 90, 255])), ..Step::text("BC") }];
    let storyboard = Storyboard { fleet: Fleet { spacing_m: 3.2, ..Fleet::of(40) }, steps };
    let flight = storyboard.flight(&no_point_files, &Progress::default()).unwrap();
    let show = storyboard.plan(&no_point_files, &Progress::default()).unwrap();
    assert_eq!((flight.duration_s(), flight.cues()), (Some(show.duration_s()), &show.cues[..]));
    let placement = geoswarm::show::Placement::new(*crate::swarm_of(0, |_| geoswarm::Drone::ABSENT).site(), 40.0);
    for time_s in (-3..(show.duration_s() / 0.37) as i32 + 9).map(|step| f64::from(step) * 0.37) {
        let moment = flight.at(time_s, &placement);
        for (index, track) in show.tracks.iter().enumerate() {
            let (played, checked) = (moment.drone(index), track.drone_at(time_s, &placement));
            assert!(played.position.distance(checked.position) < 1e-9, "drone {index} at {time_s} s");
            assert!(played.rotation.dot(checked.rotation).abs() > 1.0 - 1e-6, "drone {index} at {time_s} s");
            assert!((0..3).all(|c| played.light[c].abs_diff(checked.light[c]) <= 1), "drone {index} at {time_s} s");
        }
    }
}

#[test]
fn a_planned_path_can_be_added_to() {
    let storyboard = Storyboard { fleet: Fleet::of(4), steps: vec![Step::text("I")] };
    let planned = storyboard.plan(&no_point_files, &Progress::default()).unwrap().tracks.remove(2).path;
    let (mut longer, end_s) = (planned.clone(), planned.end_s());
    assert!(longer.line_to(end_s + 10.0, DVec3::Z * 8.0));
    assert!(longer.position_at(13.0).unwrap().distance(planned.position_at(13.0).unwrap()) < 1e-4);
    assert!((longer.position_at(end_s + 5.0).unwrap().z - 4.0).abs() < 1e-4);
}

#[test]
fn tight_points_are_reached_by_gathering_from_a_wider_copy() {
    let wall: Vec<_> = (0..64).map(|i| DVec3::new(0.0, f64::from(i % 8), f64::from(i / 8 + 3)) * 3.1).collect();
    let read = |_: &FilePath| Ok(wall.iter().map(|&point| (point, [255; 3])).collect());
    let storyboard = Storyboard { fleet: Fleet::of(70), steps: vec![Step::new(Shape::Points("wall.csv".into()))] };
    let show = storyboard.plan(&read, &Progress::default()).unwrap();
    assert!((least_distance(&positions(&show, show.cues[0].time_s)) - 3.1).abs() < 1e-3);
    assert_flyable(&exported(&show), &Limits::default());
}

#[test]
fn a_mistake_names_its_step_or_the_spacing_that_would_do() {
    let refusal =
        |fleet, steps| Storyboard { fleet, steps }.plan(&no_point_files, &Progress::default()).unwrap_err().to_string();
    assert_eq!(refusal(Fleet::of(9), vec![Step::text("A"), Step::text(" ")]), "step 2: the text is blank");
    assert_eq!(refusal(Fleet::of(0), vec![]), "count must be from 1 to 10000000, not 0");
    assert!(refusal(Fleet { spacing_m: 2.0, ..Fleet::of(9) }, vec![]).contains("3.01 m would do"));
    assert!(refusal(Fleet::of(10_000_000), vec![Step::text("A"); 4]).contains("from 0 to 3, not 4"));
}

#[test]
fn a_storyboard_reads_and_writes_as_toml() {
    let written = "[fleet]\ncount = 50\nlayout = 'circle'\n\n[[step]]\ntext = 'Hi'\ncolor = 'Gold'\nhold_s = 3\n\n\
                   [[step]]\nimage = 'logo.png'\nplane = 'flat'\n";
    let storyboard: Storyboard = toml::from_str(written).unwrap();
    let steps = vec![
        Step { colour: Some(Colour([255, 215, 0])), hold_s: 3.0, ..Step::text("Hi") },
        Step { plane: Plane::Flat, ..Step::new(Shape::Image("logo.png".into())) },
    ];
    assert_eq!(storyboard, Storyboard { fleet: Fleet { layout: Layout::Circle, ..Fleet::of(50) }, steps });
    assert_eq!(toml::from_str::<Storyboard>(&toml::to_string(&storyboard).unwrap()).unwrap(), storyboard);

    for (good, bad, line, complaint) in [
        ("hold_s", "hld_s", 8, "unknown field `hld_s`"),
        ("Gold", "Glod", 7, "\"Glod\" is not a colour"),
        ("hold_s = 3", "hold_s = -3", 5, "hold time must be"),
        ("plane = 'flat'", "text = 'x'", 10, "exactly one of"),
    ] {
        let message = toml::from_str::<Storyboard>(&written.replace(good, bad)).unwrap_err().to_string();
        assert!(message.contains(&format!("line {line},")) && message.contains(complaint), "{message}");
    }
}

#[test]
fn a_pinned_step_stands_formed_at_its_second_or_is_refused_with_the_earliest() {
    let plan = |steps: &[Step]| {
        Storyboard { fleet: Fleet::of(40), steps: steps.to_vec() }.plan(&no_point_files, &Progress::default())
    };
    let pinned = |text, at_s| Step { at_s: Some(at_s), ..Step::text(text) };
    let free = plan(&[Step::text("A"), Step::text("B")]).unwrap();
    let earliest_s = free.cues[1].time_s;
    let refusal = plan(&[Step::text("A"), pinned("B", earliest_s - 0.1)]).unwrap_err().to_string();
    assert!(
        refusal.starts_with("step 2: ") && refusal.ends_with(&format!("earliest time is {earliest_s} s")),
        "{refusal}"
    );
    assert_eq!(plan(&[Step::text("A"), pinned("B", earliest_s)]).unwrap(), free);

    for first in [Step::text("WIDE"), pinned("A", 90.3)] {
        let show = plan(&[first, pinned("B", 200.7)]).unwrap();
        assert_eq!(show.cues[1].time_s, 200.7);
        let at = |time_s| show.tracks.iter().map(|track| track.path.position_at(time_s).unwrap()).collect::<Vec<_>>();
        let moved_m = |from_s, to_s| at(from_s).iter().zip(at(to_s)).map(|(a, b)| a.distance(b)).fold(0.0, f64::max);
        assert!(moved_m(199.7, 200.7) > 0.01 && moved_m(200.7, 210.7) < 1e-6);
        let folder = tempfile::tempdir().unwrap();
        assert!(
            geoswarm::formats::save(&show, None, &folder.path().join("a.skyc"), &Progress::default())
                .unwrap()
                .report
                .passed
        );
    }
    let late = plan(&[pinned("A", 90.0)]).unwrap();
    let takeoff_s = 90.0 - free.cues[0].time_s;
    assert!(late.tracks.iter().all(|track| track.path.position_at(takeoff_s).unwrap().z == 0.0));
    assert_eq!(late.phases.takeoff, Some([takeoff_s, 90.0]));
}

#[test]
fn a_change_of_colour_takes_half_a_second() {
    let steps = vec![Step::text("A"), Step { colour: "red".parse().ok(), ..Step::text("A") }];
    let show = Storyboard { fleet: Fleet::of(300), steps }.plan(&no_point_files, &Progress::default()).unwrap();
    assert_eq!(show.cues[1].time_s - show.cues[0].time_s, 10.5);
    assert!(show.tracks.iter().any(|track| track.lights.colour_at(show.cues[1].time_s) == [255, 0, 0]));
}

#[test]
fn any_text_of_an_ordinary_fleet_passes_the_default_check() {
    let mut random = fastrand::Rng::with_seed(11);
    for count in [500, 5_000, random.usize(2..300), random.usize(300..3_000)] {
        let word: String = (0..random.usize(1..7)).map(|_| random.alphanumeric()).collect();
        let steps = vec![Step::text("1"), Step::text(&word), Step::text("HAPPY\n2027")];
        let show = Storyboard { fleet: Fleet::of(count), steps }.plan(&no_point_files, &Progress::default()).unwrap();
        let report = geoswarm::safety::check(&show, &Default::default(), &Progress::default()).unwrap();
        assert!(report.passed, "{count} drones, {word}: {:?}", report.violation_counts);
    }
}
