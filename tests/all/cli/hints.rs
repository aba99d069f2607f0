//! The library names settings, and the command line their options.

use super::Desk;

#[test]
fn errors_warnings_and_doubts_name_options_that_exist() {
    let desk = Desk::new();
    let help = desk.succeed("check --help").stdout;
    desk.write("ms.csv", "t,x,y,z\n0,0,0,1\n100,1,0,1\n200,2,0,1\n");
    desk.write("a.csv", "t,x,y,z\n0,0,5,0\n1,0,5,1\n");
    desk.write("b.csv", "t,x,y,z\n0,9,5,0\n2,9,5,1\n");
    let doubts = desk.run("check a.csv b.csv --json");
    for (said, option) in [
        (desk.run("info ms.csv").stderr, "--time-unit"),
        (desk.run("render ms.csv -o a.png").stderr, "--time-unit"),
        (desk.run("info a.csv --z-column up").stderr, "--z-column"),
        (desk.run("info a.csv --max-gap 0").stderr, "--max-gap"),
        (doubts.json()["doubts"].to_string(), "--shared-clock"),
        (doubts.stderr, "--log-axes"),
        (desk.run("check --text I --shape-height 200").stderr, "--max-altitude"),
    ] {
        assert!(said.contains(option) && help.contains(option), "{option}: {said}");
    }
}

#[test]
fn diagnostics_are_printed_only_on_request() {
    let desk = Desk::new();
    assert_eq!(desk.succeed("info --help").stderr + &desk.succeed("check --text I").stderr, "");
    let logged = desk.command("check --text I").env("GEOSWARM_LOG", "debug").output().unwrap();
    assert!(String::from_utf8_lossy(&logged.stderr).contains("Checking distances"));
}
