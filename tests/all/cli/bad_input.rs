use std::process::Stdio;

use super::{Desk, Ran};

#[test]
fn each_mistake_gets_one_line_and_status_2() {
    let desk = Desk::new();
    desk.write("broken.glb", b"glTF\x02\0\0\0\xff\xff\0\0");
    desk.write("empty.skyc", "");
    desk.write("noise.bin", [0xfe, 0, 7, 0x80, 3]);
    desk.write("log.csv", "time,id,lat,lon,alt\n0,a,47,11,600\n1,a,47,11,601\n");
    desk.write("zone.geojson", r#"{"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}"#);
    desk.write("logo.png", "not a picture");
    let before = desk.names();
    for (line, cause) in [
        ("render -o a.png --model missing.glb", "missing.glb"),
        ("render -o a.png --model broken.glb", "broken.glb"),
        ("render -o a.png --count 0", "from 1 to 10000000"),
        ("render -o a.png --size 99999x10", "limit"),
        ("render -o a.png --size 0x10", "--size"),
        ("render -o a.png --size 64x64 --pick 64,0", "outside the picture"),
        ("render -o a.png --eye 1,2,3 --look-at 1,2,3", "its own place"),
        ("render -o a.png --eye nan,0,0", "--eye"),
        ("render -o a.png --view backstage", "audience"),
        ("render -o a.bmp", ".png, .mp4"),
        ("render -o a.mp4 --from 5 --to 2", "not before its end"),
        ("render -o a.mp4 --fps nan", "frame rate"),
        ("render -o a.mp4 --time 3", "--from"),
        ("render -o missing/a.png --size 8x8", "a.png"),
        ("render logo.png -o logo.png", "would replace an input"),
        ("render", "--output"),
        ("sample --count -1", "--count"),
        ("sample --count 10000001", "from 1 to 10000000"),
        ("sample --origin 91,0", "latitude 91"),
        ("sample --bearing nan", "bearing"),
        ("sample --time inf", "--time"),
        ("sample --text \t", "the text is blank"),
        ("sample --spacing 1", "would do"),
        ("sample --image logo.png", "logo.png"),
        ("sample log.csv --text HI", "cannot be added"),
        ("sample --cuont 5", "--count"),
        ("check --text HI --fence zone.geojson", "no site"),
        ("check --min-distance -1", "limit"),
        ("export -o a.txt", ".skyc"),
        ("info missing.skyc", "missing.skyc"),
        ("info empty.skyc", "empty"),
        ("info noise.bin", "not a show or log"),
        ("info broken.glb", "broken.glb"),
        ("--record a.csv", "--listen"),
    ] {
        desk.run(line).assert_refused(cause);
    }
    assert_eq!(desk.names(), before);
}

#[test]
fn a_refused_url_is_not_repeated() {
    let ran = Desk::new().run("render -o a.png --imagery https://tiles.example/all.png?key=s3cr3t");
    ran.assert_refused("--imagery");
    assert!(!ran.stderr.contains("s3cr3t"));
}

#[test]
fn what_is_missing_from_the_machine_is_named() {
    let desk = Desk::new();
    let with = |line, name, value| Ran::from(desk.command(line).env(name, value).output().unwrap());
    with("render -o a.png", "WGPU_ADAPTER_NAME", "no such adapter").assert_refused("no graphics driver");
    with("render -o a.mp4", "PATH", "").assert_refused("needs ffmpeg");
    assert_eq!(with("sample --count 3", "WGPU_ADAPTER_NAME", "no such adapter").stdout.lines().count(), 4);
    if cfg!(target_os = "linux") {
        desk.run("--count 5").assert_refused("geoswarm render");
        desk.run("--stdin --record flight.csv").assert_refused("geoswarm render");
    }
    assert_eq!(desk.names(), [""; 0]);
}

#[test]
fn an_option_without_effect_is_pointed_out() {
    let desk = Desk::new();
    desk.write("log.csv", "time,id,lat,lon,alt\n0,a,47,11,600\n1,a,47,11,601\n");
    for (line, option) in [
        ("sample log.csv --count 5", "--count"),
        ("sample log.csv --bearing 5", "--bearing"),
        ("sample --text-plane flat", "--text-plane"),
        ("sample --time-unit ms", "--time-unit"),
        ("sample --origin 1,2 --datum ellipsoid", "--datum"),
        ("sample --model missing.glb", "--model"),
        ("sample --cull cpu", "--cull"),
        ("sample log.csv --min-distance 1", "--min-distance"),
    ] {
        let warnings = desk.succeed(line).stderr;
        assert!(warnings.contains(&format!("warning: {option} has no effect")), "{line}: {warnings}");
    }
    assert_eq!(desk.succeed("sample --count 9 --text I --text-plane flat --origin 1,2,3 --datum sea").stderr, "");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    for line in ["sample --count 100000 --origin 0,0", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(desk.command(line).stdout(Stdio::from(writer)).output().unwrap());
        assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""), "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported() {
    let full = std::fs::File::create("/dev/full").unwrap();
    Ran::from(Desk::new().command("sample --origin 0,0").stdout(full).output().unwrap()).assert_refused("No space");
}

#[test]
#[cfg(unix)]
fn a_show_that_does_not_fit_on_the_disk_gets_one_line() {
    let desk = Desk::new();
    desk.succeed("export --count 2 -o a.skyc");
    let old = std::fs::read(desk.path("a.skyc")).unwrap();
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" export --count 100 --text I -o a.skyc";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_geoswarm")]).current_dir(desk.path(""));
    Ran::from(shell.output().unwrap()).assert_refused("a.skyc: File too large");
    assert_eq!((desk.names(), std::fs::read(desk.path("a.skyc")).unwrap()), (vec!["a.skyc".into()], old));
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let desk = Desk::new();
    desk.write("a.toml", "old");
    let mut permissions = desk.path("a.toml").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(desk.path("a.toml"), permissions).unwrap();
    desk.run("export -o a.toml").assert_refused("read-only");
}
