//! Unsafe shows that must not pass, each with the truth that its maker states.

use super::*;

const O: &str = "--origin 47.26,11.34 --bearing 0";
const P: &str = "--origin 46.5,9.5,500 --bearing 0";

fn check(line: &str) -> Ran {
    let mut command = Desk::new().command(&format!("check {line} --json"));
    command.current_dir(crate::data("faults/check")).output().unwrap().into()
}

#[test]
#[ignore = "needs the test data"]
fn unsafe_shows_fail_by_their_true_amount() {
    for (line, kind, value, tolerance) in [
        ("low_pass.skyc".into(), "separation", 0.35, 0.001),
        ("skim2.zip".into(), "separation", 0.31, 0.001),
        ("under_origin.skyc".into(), "separation", 0.35, 0.001),
        ("lax2.skyc".into(), "separation", 0.5, 0.001),
        // A change of velocity counts as flown in half a second.
        ("reversal.skyc".into(), "acceleration_xy", 2.0 * 18.0, 0.01),
        ("rev1.zip".into(), "acceleration_xy", 2.0 * 19.8, 0.01),
        ("dash0.5.zip".into(), "acceleration_xy", 2.0 * 9.9, 5.0),
        ("shake.zip".into(), "acceleration_xy", 2.0 * 12.0, 2.0),
        ("up_accel.skyc".into(), "acceleration_up", 3.2, 0.001),
        (format!("dig.zip --terrain terrain_flat {O}"), "terrain", -9.0, 0.06),
        (format!("far.zip --terrain terrain_ridge205 {O}"), "terrain", -50.0, 0.06),
        (format!("high.zip --terrain terrain_valley --fence agl50fence.geojson {O}"), "fence", -80.0, 0.1),
        (format!("high.zip --terrain terrain_hill --keep-out agl20.geojson {O}"), "keep_out", -15.0, 0.1),
        (
            format!("north.zip --buildings buildings_a.geojson --buildings buildings_b.geojson {O}"),
            "building",
            -20.0,
            0.01,
        ),
        (format!("north.zip --fence fence_ceiling_m.geojson {O}"), "fence", -10.0, 0.01),
        (format!("climb60.csv --fence fence-ceiling.geojson {P}"), "fence", -29.52, 0.01),
        ("over.skyc --max-speed-xy 20 --keep-out walked.kml".into(), "keep_out", -22.0, 0.3),
        ("hover.skyc --fence sloped_fence.kml".into(), "fence", -38.0, 2.1),
        (format!("north.zip --keep-out world.geojson {O}"), "keep_out", -150.0, 0.02),
        (format!("climb60.csv --keep-out walls.kml {P}"), "keep_out", -120.0, 0.01),
        (format!("climb60.csv --keep-out ed269.json {P}"), "keep_out", -120.0, 0.01),
        (format!("climb60.csv --keep-out word-heights.geojson {P}"), "keep_out", -121.92, 0.01),
    ] {
        let (ran, line): (_, String) = (check(&line), line);
        assert_eq!((ran.status, &ran.json()["verdict"]), (Some(1), &"failed".into()), "{line}");
        let violations = ran.json()["violations"].as_array().unwrap().clone();
        let worst = violations.iter().find(|violation| violation["kind"] == kind).expect(&line);
        assert!((worst["value"].as_f64().unwrap() - value).abs() <= tolerance, "{line}: {worst}");
    }
}

#[test]
#[ignore = "needs the test data"]
fn what_cannot_be_judged_is_named_and_does_not_pass() {
    for (line, status, words) in [
        ("hoverstart.csv".into(), 1, "0.500 m apart"),
        ("gap.csv".into(), 3, "gap of 6"),
        ("underground.zip".into(), 3, "30.00 m under"),
        ("north.zip --terrain terrain_flat --origin 47.26,11.34,592 --bearing 0".into(), 3, "8.0 m under the terrain"),
        (format!("far.zip --terrain terrain_missing {O}"), 3, "no tile"),
        ("hover.skyc --terrain terrain_flat --origin 10,10".into(), 3, "site's height is unknown"),
        ("hover.skyc --terrain terrain_flat --origin 47.26,11.34,648".into(), 3, "sea level and the ellipsoid"),
        ("climb60.csv --terrain terrain_flat".into(), 3, "no site"),
        (
            "--count 500 --text ♥ --origin 47.2602,11.3440 --fence fence_amsl.geojson".into(),
            3,
            "site's height is unknown",
        ),
        (format!("north.zip --keep-out swap.geojson {O}"), 3, "swapped"),
        (format!("north.zip --fence swap.geojson {O}"), 1, "swapped"),
    ] {
        let (ran, line): (_, String) = (check(&line), line);
        let report = ran.json();
        assert_eq!((ran.status, &report["passed"]), (Some(status), &false.into()), "{line}");
        assert_eq!(report["verdict"] == "unknown", status == 3, "{line}");
        assert!(report["doubts"].to_string().contains(words), "{line}: {}", report["doubts"]);
    }
    // What the doubt asks for settles it.
    assert_eq!(check("hoverstart.csv --origin 47.26,11.34,600").json()["violations"][0]["kind"], "separation");
    assert_eq!(check("--count 500 --text ♥ --origin 47.2602,11.3440,581 --fence fence_amsl.geojson").status, Some(1));
    assert_eq!(check("--count 500 --text ♥ --origin 47.2602,11.3440,481 --fence fence_amsl.geojson").status, Some(0));
}

#[test]
#[ignore = "needs the test data"]
fn a_role_is_never_guessed() {
    for name in ["airport_nofly_geofence", "nofly_government_building", "nofly2", "buildings_a"] {
        check(&format!("north.zip {name}.geojson {O}")).assert_refused("--fence, --keep-out, --buildings");
    }
    // With no height, a building may be as tall as the flight.
    let doubts = check(&format!("north.zip --buildings nofly2.geojson {O}")).json()["doubts"].to_string();
    assert!(doubts.contains("Prison") && doubts.contains("no height"), "{doubts}");
}

#[test]
#[ignore = "needs the test data"]
fn parcels_are_one_fence() {
    let clearance_m =
        |fence: &str| check(&format!("--count 100 --text HI --fence {fence} {O}")).json()["clearances"][0]["m"].clone();
    // The parcels fill a square of 600 m.
    let desk = Desk::new();
    let [east, north] = [300.0 / 75_686.0, 300.0 / 111_175.0];
    let ring = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
        .map(|(x, y)| [11.34 + x * east, 47.26 + y * north]);
    desk.write("square.geojson", serde_json::json!({"type": "Polygon", "coordinates": [ring]}).to_string());
    assert_near(&clearance_m("parcels1225.geojson"), &clearance_m(desk.path("square.geojson").to_str().unwrap()), 0.1);
}

#[test]
fn one_set_of_limits_is_planned_to_checked_and_exported() {
    let desk = Desk::new();
    desk.succeed("export --count 60 --text HI --min-distance 5 --max-speed-xy 3 --max-acceleration-z 1 -o show.skyc");
    let report = desk.json("check show.skyc");
    assert!(report["min_separation"]["m"].as_f64().unwrap() >= 5.0, "{report}");
    for (key, value) in [("min_distance_m", 5.0), ("max_speed_xy", 3.0), ("max_acceleration_z", 1.0)] {
        assert_eq!(report["limits"][key], serde_json::json!({"value": value, "source": "file"}));
    }
    desk.succeed("export show.skyc --max-altitude 160 --contact 0.2 --margin 4 -o again.skyc");
    let limits = &desk.json("check again.skyc")["limits"];
    let values = ["min_distance_m", "max_altitude_m", "contact_m", "margin_m"].map(|key| limits[key]["value"].as_f64());
    assert_eq!(values, [5.0, 160.0, 0.2, 4.0].map(Some));
    desk.succeed("export show.skyc --origin 47,11,600 -o placed.skyc");
    let location = &desk.json("info placed.skyc")["location"];
    assert_eq!((&location["lat"], &location["bearing"]), (&47.0.into(), &Value::Null));
    desk.run("export --text HI --min-distance 5 --spacing 4 -o tight.skyc").assert_refused("5 m apart");
}

#[test]
fn a_version_1_scene_that_failed_its_check_still_opens_and_fails() {
    let desk = Desk::new();
    desk.write("points.csv", "Name,x_m,y_m,z_m\na,0,0,20\nb,0,4,20\n");
    for (limit, kind) in [("min_distance_m = 5", "separation"), ("max_speed_down = 0", "speed_down")] {
        desk.write(
            "old.toml",
            format!("version = 1\n[fleet]\ncount = 2\n[limits]\n{limit}\n[[step]]\npoints = 'points.csv'"),
        );
        let ran = desk.run("check old.toml --json");
        assert_eq!((ran.status, &ran.json()["violations"][0]["kind"]), (Some(1), &kind.into()), "{ran:?}");
    }
}

#[test]
fn a_show_that_does_not_pass_is_written_only_by_force() {
    let desk = Desk::new();
    desk.succeed("export --count 30 --text I -o show.skyc");
    desk.write("gap.csv", "time,x,y,z\n0,0,0,5\n1,0,0,5\n2,0,0,5\n30,0,0,5\n31,0,0,5\n");
    for (line, status, why) in [("show.skyc --max-altitude 20", 1, "Altitude"), ("gap.csv", 3, "gap")] {
        let ran = desk.run(&format!("export {line} -o out.skyc"));
        assert!(ran.status == Some(status) && ran.stderr.contains(why) && ran.stderr.contains("--force"), "{ran:?}");
        assert_eq!(desk.names(), ["gap.csv", "show.skyc"]);
        assert!(desk.succeed(&format!("export {line} -o out.skyc --force")).stderr.contains(why));
        std::fs::remove_file(desk.path("out.skyc")).unwrap();
    }
}

#[test]
fn rounded_logs_and_shows_pass_and_export() {
    let desk = Desk::new();
    // A circle of 60 m at 8 m/s, which takes 1.07 m/s².
    let row = |step: u32| {
        let (time_s, (sin, cos)) = (f64::from(step) / 50.0, (f64::from(step) / 375.0).sin_cos());
        format!("{time_s},{:.6},{:.6},630.0\n", 47.0 + 60.0 * cos / 111_180.0, 11.0 + 60.0 * sin / 76_060.0)
    };
    desk.write("log.csv", format!("time,lat,lon,alt\n{}", (0..1500).map(row).collect::<String>()));
    desk.succeed("check log.csv");
    // A site elsewhere does not move a log, whether or not its height is known.
    desk.write("hop.csv", "time,lat,lon,relative_alt\n0,47,11,0\n1,47,11,1\n2,47,11,0\n");
    desk.succeed("export hop.csv --origin 47.002,11 -o hop.skyc");
    assert_near(&desk.json("info hop.skyc")["location"]["lat"], &47.into(), 1e-7);
    // A climb at just the limit, in centimetres at 30 Hz.
    let row = |step: u32| format!("{:.0},0,0,{:.2},9,9,9\n", f64::from(step) / 0.03, 20.0 + f64::from(step) / 15.0);
    desk.write(
        "Drone 1.csv",
        format!("Time [msec],x [m],y [m],z [m],Red,Green,Blue\n{}", (0..600).map(row).collect::<String>()),
    );
    let ran: Ran = desk.command("export -o show.skyc").arg("Drone 1.csv").output().unwrap().into();
    assert_eq!(ran.status, Some(0), "{ran:?}");
    desk.succeed("check show.skyc");
}

#[test]
fn the_report_names_its_file_and_shows_the_site() {
    let desk = Desk::new();
    let ring = [[11.339, 47.259], [11.341, 47.259], [11.341, 47.261], [11.339, 47.261], [11.339, 47.259]];
    let fence = serde_json::json!({"type": "Feature", "properties": {"name": "<Field>"}, "geometry": {"type": "Polygon", "coordinates": [ring]}});
    desk.write("field.geojson", fence.to_string());
    let site = "--origin 47.26,11.34,580 --fence field.geojson --audience -122.25,0,2 --min-distance 2";
    desk.succeed(&format!("export --count 100 --text I {site} -o show.skyc --report export.html"));
    desk.succeed(&format!("check show.skyc {site} --report check.html"));
    let sum = Command::new("sha256sum").arg(desk.path("show.skyc")).output().unwrap().stdout;
    let sha256 = String::from_utf8(sum[..64].to_vec()).unwrap();
    for name in ["export.html", "check.html"] {
        let page = std::fs::read_to_string(desk.path(name)).unwrap();
        let parts = [
            &sha256,
            env!("CARGO_PKG_VERSION"),
            " UTC",
            "class=\"pads\"",
            "class=\"flown\"",
            "&#60;Field&#62;: ",
            "Audience: 10",
        ];
        parts.iter().for_each(|part| assert!(page.contains(part), "{name} lacks {part}"));
        assert!(["<Field>", "(option)", "(yours)", "NaN"].iter().all(|part| !page.contains(part)));
    }
}
