use geoswarm::formats::source::Entry;
use geoswarm::formats::table::MAX_ROW_BYTES;
use geoswarm::formats::{FileKind, FormationPoint, kind_of, read_formation};

use super::*;

const CLEAN: &str = "Time [msec],x [m],y [m],z [m],Red,Green,Blue\n0,2.5,10,0,255,0,0\n500,2.5,10,1.25,0,0,255\n";

fn drone(text: impl AsRef<[u8]>) -> Result<Track, FormatError> {
    Ok(open_bytes("show.zip", zipped(&[("Drone 1.csv", text)]))?.value.tracks.remove(0))
}

#[test]
fn tables_as_people_save_them_give_the_same_drone() {
    let clean = drone(CLEAN).unwrap();
    assert_eq!(clean.path.position_at(0.25), Some(DVec3::new(2.5, 10.0, 0.625)));
    assert_eq!(clean.lights.colour_at(0.25), [128, 0, 128]);
    let variants = [
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").to_uppercase(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n,,,,,,\r\n\r\n")),
        CLEAN.replace('\n', "\r").replace(',', " , "),
        format!("My show, 2 drones,,,,,\n\n{CLEAN}"),
        CLEAN.split_once('\n').unwrap().1.to_owned(),
        "z_m,y_m,x_m,Time_msec,note,Blue,Green,Red\n0,10,\"2,5\",0,a,0,0,255\n\"1,25\",10,\"2,5\",500,b,255,0,0".into(),
    ];
    variants.iter().for_each(|text| assert_eq!(drone(text).unwrap(), clean, "{text}"));
    let utf16: Vec<_> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(drone(utf16).unwrap(), clean);
}

#[test]
fn a_rest_keeps_its_first_two_and_last_two_rows() {
    let rows = [0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4].into_iter().enumerate();
    let path = drone(rows.map(|(second, x)| format!("{second}000,{x},0,0\n")).collect::<String>()).unwrap().path;
    let times_s: Vec<_> = path.segments().map(|segment| segment.end_s as u8).collect();
    assert_eq!(times_s, [1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 16]);
}

#[test]
fn a_broken_row_names_its_entry_and_line() {
    let with = |row: &str| drone(format!("Title\r\n{}\r\n{row}\r\n", CLEAN.replace('\n', "\r\n")));
    assert_refused(with("750,1,abc,0"), "show.zip: Drone 1.csv: line 6: y is \"abc\", not a number");
    assert_refused(with("750,1,NaN,0"), "line 6: y is \"NaN\"");
    assert_refused(with("750,1,1e300,0"), "line 6: more than the limit");
    assert_refused(drone("Time_msec,x,y,z,Red,Green\n0,1,2,3,4,5"), "line 2: blue is missing");
    assert_eq!(drone("0,−1.5,2,3").unwrap().path.position_at(0.0), Some(DVec3::new(-1.5, 2.0, 3.0)));
    assert_refused(with("500,1,1,0"), "line 6: the time 500 is not after");
    assert_refused(with("750,1,1,0,256,0,0"), "line 6: red is 256");
    assert_refused(with("\"1,000\",1,1,0"), "another decimal mark");
    assert_refused(with(&"9".repeat(3 * MAX_ROW_BYTES)), "bytes in a row");
    let long: String = (1000..90_000).map(|time_ms| format!("{time_ms},1.000,2.000,3.000\r\n")).collect();
    assert_refused(with(&(long + "x")), "line 89006: the time is \"x\"");
}

#[test]
fn drones_are_in_natural_order_without_litter() {
    let names =
        ["a/Drone 10.csv", "__MACOSX/a/._Drone 2.csv", "a/Drone 2.CSV", "a/Drone 2.csv:Zone.Identifier", "notes.txt"];
    let show = open_bytes(
        "show.zip",
        zipped(&names.map(|name| (name, if name == "notes.txt" { "Fly at 9." } else { CLEAN }))),
    )
    .unwrap()
    .value;
    assert_eq!([show.name_of(0), show.name_of(1)], ["Drone 2", "Drone 10"]);
    assert_eq!(show.tracks.len(), 2);

    let folder = tempfile::tempdir().unwrap();
    let paths = ["Drone 10.csv", "Drone 2.csv", "._Drone 2.csv"].map(|name| folder.path().join(name));
    paths.iter().for_each(|path| std::fs::write(path, CLEAN).unwrap());
    assert_eq!(open_path(folder.path()), show);
    assert_eq!(formats::open(&paths[..2], &Default::default(), &Progress::default()).unwrap().value, show);
    assert_refused(open_bytes("show.zip", zipped(&[("a/1.csv", CLEAN), ("b/1.csv", CLEAN)])), "same name");
}

#[test]
fn bad_archives_and_other_files_are_refused() {
    assert_refused(open_bytes("a.zip", zipped(&[("../1.csv", CLEAN)])), "leaves the archive");
    assert_refused(open_bytes("a.zip", zipped(&[("1.csv", vec![b'0'; 70 << 20])])), "unpacked bytes");
    assert_refused(open_bytes("a.zip", &zipped(&[("1.csv", CLEAN)])[..60]), "a.zip: not a readable zip");
    assert_refused(open_bytes("a.skyc", ""), "a.skyc: the file is empty");
    assert_refused(open_bytes("a.skyc", "hello"), "not a zip archive");
    assert_refused(open_bytes("a.VVIZ", "{}"), "VVIZ files are not read");
    assert_refused(open_bytes("a.png", b"\x89PNG\r\n\x1a\n\0\0"), "not a show or log");
}

#[test]
fn kinds_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, kind) in [
        ("a.CSV", CLEAN, FileKind::Show),
        ("b.csv", "time,id,lat,lon,alt\n0,a,1,2,3\n", FileKind::Show),
        ("c.csv", "Name,x_m,y_m,z_m\na,1,2,3\n", FileKind::Formation),
        ("d.csv", "a,1,2,3\nb,4,5,6\n", FileKind::Formation),
        ("e.json", r#"{"type": "FeatureCollection"}"#, FileKind::Zones),
        ("f.gltf", r#"{"asset": {}}"#, FileKind::Unknown),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
        assert_eq!(kind_of(&folder.path().join(name)), kind, "{name}");
    }
}

#[test]
fn formations_give_coloured_points() {
    let read = |text: &str| read_formation(&Entry::from_bytes("logo.csv", text.into()));
    let expected = [([1.5, 2.0, 3.0], [9, 8, 7]), ([4.0, 5.0, 6.0], [255; 3])];
    let expected = expected.map(|(position, colour)| FormationPoint { position: position.into(), colour });
    assert_eq!(read("Name;x_m;y_m;z_m;Red;Green;Blue\n#1;1,5;2;3;9;8;7\n#2;4;5;6\n").unwrap(), expected);
    assert_refused(read("a,1,2,3\na,4,5,6\n"), "logo.csv: line 2: the name \"a\" is used twice");
    assert_refused(read(CLEAN), "not a formation");
}

#[test]
fn a_drone_saved_as_text_is_still_a_drone() {
    let table = "Time [msec],x [m],y [m],z [m],Red,Green,Blue\n0,0,0,0,9,9,9\n";
    let archive = zipped(&[("Drone 1.csv", table), ("Drone 2.txt", table), ("notes.txt", "Time to fly.")]);
    assert_eq!(open_bytes("show.zip", archive).unwrap().value.tracks.len(), 2);
}

#[test]
fn no_file_that_may_be_a_drone_is_passed_over() {
    let with = |name: &str, text: &str| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("spare")).unwrap();
        std::fs::write(folder.path().join("Drone 1.csv"), CLEAN).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        let show = open_path(folder.path());
        (show.tracks.len(), show.doubts.len())
    };
    let rows = CLEAN.split_once('\n').unwrap().1;
    for text in [rows, &format!("Our show\n{CLEAN}")] {
        assert_eq!(with("Drone 2.txt", text), (2, 0));
        for name in ["Drone 2", "Drone 2.cvs", "Drone 2.xlsx", "spare/Drone 2.csv"] {
            assert_eq!(with(name, text), (1, 1), "{name}");
        }
    }
    assert_eq!([with("Drone 1.xlsx", "PK"), with("README", "Fly at 9.")], [(1, 0); 2]);
}
