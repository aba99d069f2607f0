use serde_json::json;

use super::{Desk, assert_near};

#[test]
fn a_sample_stands_at_its_site_and_bearing() {
    // On the equator at 90 W, up is -Y, east is +X and north is +Z.
    let rows = Desk::new().json("sample --count 4 --origin -0,-90,100 --datum ellipsoid --bearing 90 --time 0");
    assert_eq!(rows.as_array().unwrap().len(), 4);
    let (first, up_m) = (&rows[0], rows[0]["pos"][2].as_f64().unwrap());
    assert_eq!((&first["id"], &first["name"]), (&json!(0), &json!("Drone 1")));
    assert_near(&first["pos"], &json!([-2.25, 2.25, up_m]), 1e-6);
    assert_near(&first["enu"], &json!([-2.25, 2.25, up_m]), 1e-6);
    assert_near(&first["ecef"], &json!([-2.25, -6_378_237.0 - up_m, 2.25]), 1e-5);
    assert_near(&first["height"], &json!(100.0 + up_m), 1e-5);
}

#[test]
fn a_sample_leaves_out_the_absent_and_keeps_names_as_text() {
    let desk = Desk::new();
    let rows = "time,id,lat,lon,alt\n0,early,47,11,600\n1,early,47,11,601\n2,=1+1,47,11,600\n4,=1+1,47,11,602\n";
    desk.write("log.csv", rows);
    let table = desk.succeed("sample log.csv --time 3").stdout;
    assert!(table.lines().count() == 2 && table.lines().nth(1).unwrap().starts_with("1,'=1+1,"), "{table}");
    assert_eq!(desk.json("sample log.csv --time 3")[0]["name"], "=1+1");
    assert_eq!(desk.json("sample log.csv --time 1.5"), json!([]));
}

#[test]
fn a_storyboard_keeps_its_order_and_its_places_through_every_export() {
    let desk = Desk::new();
    desk.write("ring.svg", include_str!("../../fixtures/scene-v1/ring.svg"));
    let scene = "--count 40 --text A --image ring.svg --text -B --origin 47.26,11.34,580 --bearing 30";
    let planned = desk.json(&format!("sample {scene} --time 33.3"));
    for file in ["show.skyc", "show.zip", "show.toml"] {
        desk.succeed(&format!("export {scene} -o {file}"));
        assert_eq!(desk.json(&format!("check {file}"))["violations"], json!([]));
        let read = desk.json(&format!("sample {file} --time 33.3"));
        let field = if file == "show.zip" { "pos" } else { "ecef" };
        (0..40).for_each(|id| assert_near(&read[id][field], &planned[id][field], 0.01));
    }
    let cues = desk.json("info show.skyc")["cues"].clone();
    assert_eq!([0, 1, 2].map(|index| cues[index]["name"].clone()), ["A", "ring.svg", "-B"]);

    desk.succeed("export --count 10 --text I -o nowhere.skyc");
    assert_eq!(desk.json("info nowhere.skyc")["location"], json!(null));
    desk.succeed("export nowhere.skyc --origin 47,11 -o no-height.skyc");
    assert_eq!(desk.json("info no-height.skyc")["location"]["height"], "0.0 m above ground");
}

#[test]
fn a_violation_gives_status_1_and_a_page() {
    let desk = Desk::new();
    desk.succeed("export --count 30 --text I -o show.skyc");
    let ran = desk.run("check show.skyc --min-distance 6 --json --report report.html");
    assert_eq!((ran.status, &ran.json()["violations"][0]["kind"]), (Some(1), &json!("separation")));
    assert!(std::fs::read_to_string(desk.path("report.html")).unwrap().contains("<svg"));
}

#[test]
fn zones_are_checked_where_the_show_itself_stands() {
    let desk = Desk::new();
    let ring = "[[10.99, 46.99], [11.01, 46.99], [11.01, 47.01], [10.99, 47.01], [10.99, 46.99]]";
    desk.write("fence.geojson", format!(r#"{{"type": "Polygon", "coordinates": [{ring}]}}"#));
    desk.succeed("export --count 10 --text I --origin 47,11,600 --bearing 5 --fence fence.geojson -o a.toml");
    for file in ["far.skyc", "far.zip"] {
        desk.succeed(&format!("export --count 10 --text I --origin 47.02,11,500 --bearing 70 -o {file}"));
    }
    let ran = desk.run("check a.toml far.skyc --report far.html");
    assert_eq!(ran.status, Some(1));
    for text in [ran.stdout, std::fs::read_to_string(desk.path("far.html")).unwrap()] {
        assert!(text.contains("47.0200000, 11.0000000, 500.0 m above sea level, with a bearing of 70.00°"), "{text}");
    }
    let site = desk.json("check a.toml far.zip")["site"].take();
    assert_near(&json!([site["lat"], site["above_sea_m"], site["bearing_deg"]]), &json!([47, 600, 5]), 1e-6);
    assert!(desk.succeed("check a.toml far.skyc --origin 47,11").stderr.contains("own location (47.02, 11"));
    desk.run("check far.zip --origin 47,11 --fence fence.geojson").assert_refused("--bearing");
    desk.run("export a.toml far.zip -o a.toml").assert_refused("would replace an input");
    desk.succeed("export a.toml far.zip -o b.toml");
    desk.succeed("check b.toml");
}

#[test]
fn a_storyboard_that_is_too_high_gets_a_hint() {
    for command in ["check", "export -o a.skyc"] {
        let ran = Desk::new().run(&format!("{command} --count 10 --text I --shape-size 40 --max-altitude 20"));
        assert!(ran.stderr.contains("--shape-size"), "{ran:?}");
    }
}

#[test]
fn the_shows_of_the_help_break_no_limit() {
    let desk = Desk::new();
    desk.write("logo.svg", include_str!("../../../examples/logo.svg"));
    for help in ["--help", "export --help"] {
        let text = desk.succeed(help).stdout;
        let example = text.lines().find(|line| line.starts_with("  geoswarm export --count")).unwrap();
        assert_eq!(desk.succeed(example.trim_start_matches("  geoswarm ")).stderr, "");
    }
}

#[test]
fn the_usual_moment_of_a_show_file_is_its_middle_cue() {
    let desk = Desk::new();
    desk.succeed("export --count 20 --text I --text L --text T -o a.skyc");
    let cue_s = &desk.json("info a.skyc")["cues"][1]["t"];
    assert_eq!(desk.json("sample a.skyc"), desk.json(&format!("sample a.skyc --time {cue_s}")));
}

#[test]
fn a_step_that_leaves_most_drones_dark_is_named() {
    let ran = Desk::new().succeed("check --count 1000 --text HELLO --text 1");
    assert!(ran.stderr.contains("step 2 lights only") && ran.stderr.contains("--max-altitude"), "{ran:?}");
}
