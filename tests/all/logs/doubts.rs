//! What keeps logs from passing, although no violation is found in them.

use super::*;

fn open_all(texts: &[&str], options: &LogOptions) -> Show {
    let files: Vec<_> = ["a.csv", "b.csv"].into_iter().zip(texts.iter().map(|text| text.as_bytes())).collect();
    open_with(&files, options).unwrap().value
}

const UNIX: &str = "t,x,y,z\n1700000000,0,0,1\n1700000001,0,0,2\n";
const ELAPSED: &str = "t,x,y,z\n0,5,0,1\n1,5,0,2\n";
const ABOVE_SEA: &str = "t,lat,lon,alt\n0,47,8,500\n";
const RELATIVE: &str = "t,lat,lon,relative_alt\n0,47,8,5\n";

#[test]
fn clocks_that_may_differ_are_a_doubt_until_the_user_says_otherwise() {
    let cases: [(&[&str], &str); 7] = [
        (&["date,TimeUS,drone,x,y,z\n2025-06-01,0,1,0,0,1\n2025-06-01,0,2,5,0,1\n"], "each vehicle's own start"),
        (&[UNIX, ELAPSED], "a.csv and b.csv do not count time from the same moment"),
        (&[ELAPSED, "t,x,y,z\n0,0,0,1\n1.5,0,0,2\n"], "no dates"),
        (&[UNIX, "t,x,y,z\n2023-11-14 23:13:20,5,0,1\n"], "time zone"),
        (&["time_boot_ms,sysid,x,y,z\n0,1,0,0,1\n0,2,5,0,1\n"], "each vehicle's own start"),
        (&["t,datetime,drone,x,y,z\n0,01/02/2024 10:00:00,a,0,0,1\n0,01/02/2024 10:00:20,b,5,0,1\n"], "own start"),
        (&["t,datetime,drone,x,y,z\n0,2024-01-02 10:00,a,0,0,1\n0,2024-01-02 10:00,b,5,0,1\n"], "true to 60 s"),
    ];
    for (texts, cause) in cases {
        assert_doubts(&open_all(texts, &LogOptions::default()), &[cause, "SharedClock"]);
        assert_eq!(open_all(texts, &LogOptions { shared_clock: true, ..LogOptions::default() }).doubts, []);
    }
}

#[test]
fn what_is_left_out_or_cannot_be_compared_is_a_doubt() {
    let cases: [(&[&str], &str); 9] = [
        (&["t,drone,x,y,z\n0,a,0,0,1\n0,a,9,0,1\n"], "a.csv: \"a\" is in two places"),
        (&["t,drone,lat,lon,alt\n0,a,47,8,500\n0,b,0,0,0\n"], "\"b\" has no position"),
        (&[ABOVE_SEA, "t,lat,lon,alt\n0,,,\n"], "b.csv: No vehicle"),
        (&[ABOVE_SEA, RELATIVE], "heights of b.csv count from the ground"),
        (&[ABOVE_SEA, "t,lat,lon,alt\n0,47,8,0\n"], "heights of b.csv count from the ground"),
        (&["t,drone,lat,lon,alt\n0,a,47,8,500\n0,b,47,8,0\n"], "starts at 0 for some"),
        (&[RELATIVE, &RELATIVE.replace("47", "47.01")], "may not be level"),
        (&["t,x,y,z\n0,0,0,0\n"; 2], "metres count from its own start"),
        (&["t,x,y,z,xy_valid,z_valid\n0,1,0,0,1,1\n"; 2], "metres count from its own start"),
    ];
    for (texts, cause) in cases {
        assert_doubts(&open_all(texts, &LogOptions::default()), &[cause]);
    }
}

#[test]
fn ordinary_logs_have_none() {
    let cases: [&[&str]; 6] = [
        &[ELAPSED, &ELAPSED.replace('5', "9")],
        &[UNIX, "t,x,y,z\n2023-11-14T23:13:20+01:00,5,0,1\n"],
        &["t,x,y,z\n10:00:00,0,0,1\n", "t,x,y,z\n10:00:02,5,0,1\n"],
        &["time_boot_ms,x,y,z\n0,0,0,1\n0,0,0,1\n"],
        &["t,drone,lat,lon,alt\n0,a,0,0,0\n1,a,47,8,500\n,Total,,,\n"],
        &[RELATIVE, &RELATIVE.replace("47", "47.001")],
    ];
    for texts in cases {
        assert_eq!(open_all(texts, &LogOptions::default()).doubts, [], "{texts:?}");
    }
}

#[test]
fn no_log_of_a_folder_is_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let with = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        geoswarm::formats::open(&[folder.path().into()], &LogOptions::default(), &Progress::default()).unwrap().value
    };
    with("a.csv", ELAPSED);
    with("a.ulg", "ULog");
    with("notes.txt", "Windy.");
    let show = with("b.txt", ELAPSED);
    assert_eq!((names(&show), show.doubts.len()), (vec!["a", "b"], 0));
    assert_doubts(&with("c.ulg", "ULog"), &["c.ulg", "not read"]);
    std::fs::remove_file(folder.path().join("c.ulg")).unwrap();
    assert_doubts(&with("12.log", "FMT, 128, 89, FMT, BBnNZ, Type\n"), &["12.log", "not read"]);
    std::fs::remove_file(folder.path().join("12.log")).unwrap();
    std::fs::create_dir(folder.path().join("east")).unwrap();
    assert_doubts(&with("east/d.csv", ELAPSED), &["subfolder \"east\""]);
}
