use std::fs;
use std::path::Path;

use geoswarm::formation::{Layout, Shape, Step};
use geoswarm::job::Progress;
use geoswarm::scene::{Content, Document, Light, Role, Stage};

use super::{document, fixture};

fn read(text: impl AsRef<[u8]>) -> Result<Document, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    fs::write(&path, text).unwrap();
    Document::read(&path).map_err(|error| error.to_string())
}

#[test]
fn version_1_opens_with_every_key() {
    let document = Document::read(&fixture("scene.toml")).unwrap();
    assert_eq!(document.light, Light::At("2027-06-21T19:30:00Z".parse().unwrap()));
    assert_eq!((document.fleet.layout, document.limits.contact_m), (Layout::Random, Some(0.4)));
    // Of what it planned to and what it checked against, the stricter is both now.
    let limits = document.planned_fleet().limits;
    assert_eq!(
        [limits.min_distance_m, limits.max_speed_xy, limits.max_speed_up, limits.max_acceleration_z],
        [3.2, 8.0, 1.5, 3.0]
    );
    assert_eq!((limits.max_altitude_m, document.fleet.spacing_m, document.buildings.len()), (120.0, Some(5.0), 1));
    assert_eq!(document.blocked_servers(), ["tiles.example", "heights.example"]);

    let stage = Stage::load(&document, &Progress::default()).unwrap().value;
    assert!(stage.scenery().ground.imagery().is_none() && stage.scenery().ground.terrain().is_none());
    assert_eq!((stage.swarm().len(), stage.scenery().prisms.len()), (30, 2));
    assert_eq!(stage.swarm().site().origin().height_m, 630.0);
    let cues: Vec<_> = stage.content().cues().iter().map(|cue| cue.name.as_str()).collect();
    assert_eq!(cues, ["HI", "ring.svg", "points.csv"]);
}

#[test]
fn version_1_keeps_its_spacing_where_its_limits_allow() {
    let fleet = |text: &str| read(format!("version = 1\n{text}")).unwrap().planned_fleet();
    let spacing_and_distance_m = |text| (fleet(text).spacing_m, fleet(text).limits.min_distance_m);
    assert_eq!(spacing_and_distance_m("[fleet.limits]\nmin_distance_m = 4"), (4.5, 4.0));
    assert_eq!(spacing_and_distance_m("[fleet]\nspacing_m = 4\n[limits]\nmin_distance_m = 6"), (9.0, 6.0));
    assert_eq!(spacing_and_distance_m("[fleet]\nspacing_m = 2\nlimits = { min_distance_m = 1 }"), (2.0, 1.0));
    assert_eq!(
        spacing_and_distance_m(
            "[fleet]\nspacing_m = 2\nlimits = { min_distance_m = 1 }\n[limits]\nmin_distance_m = 2.5"
        ),
        (4.5, 2.5)
    );
    let limits =
        fleet("[limits]\nmax_speed_up = 6\nmax_speed_xy = 6\nmax_altitude_m = 300\n[[step]]\ntext = 'A'").limits;
    assert_eq!([limits.max_speed_up, limits.max_speed_xy, limits.max_altitude_m], [2.0, 6.0, 300.0]);
    let beside_a_show = read("version = 1\nfiles = ['a.skyc']\n[fleet.limits]\nmin_distance_m = 1").unwrap();
    assert_eq!(beside_a_show.limits.min_distance_m, None);
    assert!(read("version = 1\n[fleet.limits]\nmin_distanse = 1").unwrap_err().contains("line 3"));
    assert!(read("version = 2\n[fleet.limits]\nmin_distance_m = 1").unwrap_err().contains("line 2"));
}

#[test]
fn version_2_opens_with_its_new_keys() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/scene-v2/scene.toml");
    let document = Document::read(&path).unwrap();
    assert_eq!((document.buildings.len(), document.site.audience), (2, Some(glam::DVec3::new(-250.0, 0.0, 1.7))));
    let stage = Stage::load(&document, &Progress::default()).unwrap().value;
    let limits = stage.content().to_show(&Progress::default()).unwrap().limits;
    assert_eq!([limits.min_distance_m, limits.margin_m, limits.max_acceleration_up], [4.0, 3.0, 2.0].map(Some));
    assert_eq!(document.planned_fleet().spacing_m, 6.0);
}

#[test]
fn every_key_survives_saving_in_another_folder() {
    let mut original = Document::read(&fixture("scene.toml")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("copy.toml");
    assert_eq!(original.write(&path).unwrap(), []);
    let mut copy = Document::read(&path).unwrap();

    let real_paths =
        |document: &Document| document.paths().iter().map(|p| p.canonicalize().unwrap()).collect::<Vec<_>>();
    assert_eq!(real_paths(&copy), real_paths(&original));
    for document in [&mut original, &mut copy] {
        (document.buildings, document.model.file, document.steps[0].font) = (Vec::new(), None, None);
        (document.fences, document.keep_out) = (Vec::new(), Vec::new());
        document.steps.truncate(1);
    }
    assert_eq!(copy, original);
}

#[test]
fn a_saved_file_is_small_and_moves_with_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (here, there) = (folder.path().join("here"), folder.path().join("there"));
    fs::create_dir_all(here.join("art")).unwrap();
    fs::copy(fixture("ring.svg"), here.join("art/ring.svg")).unwrap();
    let mut document = document(40, &[]);
    document.steps.push(Step::new(Shape::Image(here.join("art/ring.svg"))));
    document.write(&here.join("show.toml")).unwrap();
    assert_eq!(
        fs::read_to_string(here.join("show.toml")).unwrap(),
        "version = 2\n\n[fleet]\ncount = 40\n\n[[step]]\nimage = \"art/ring.svg\"\nhold_s = 10.0\n"
    );
    fs::rename(&here, &there).unwrap();
    let moved = Content::load(Document::read(&there.join("show.toml")).unwrap(), &Progress::default()).unwrap();
    assert_eq!(moved.value.drone_count(), 40);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, expected) in [
        ("version = 1\n[fleet]\ncuont = 5", "line 3: unknown field `cuont`"),
        ("version = 1\n\nlight = \"noon\"", "line 3: \"noon\" is not day, dusk, night"),
        ("version = 1\n[site]\norigin = \"91, 0\"", "line 3: latitude 91"),
        ("version = 1\n[site]\nbearing_deg = nan", "line 3: the bearing"),
        ("version = 1\n[fleet]\ncount = 0", "line 2: count must be from 1"),
        ("version = 1\n[fleet]\ncount = \"many\"", "line 3: invalid type"),
        ("version = 1\n[[step]]\ntext = \"A\"\n[[step]]\ntext = \" \"", "line 4: the text is blank"),
        ("version = 1\nlight = \"day", "line 2: "),
        ("version = 1\n[limits]\nmin_distance_m = -1", ""),
        ("version = 3\nholograms = true", "line 1: version 3 needs a newer geoswarm"),
        ("[package]\nname = \"other\"", "not a scene file"),
        ("", "not a scene file"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(&format!("scene.toml: {expected}")) && !error.contains('\n'), "{text:?}: {error}");
    }
}

#[test]
fn files_as_editors_save_them_read_the_same() {
    let text = "version = 1\n[[step]]\ntext = \"Grüße\"\n";
    let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16] {
        assert_eq!(read(bytes).unwrap(), document(200, &["Grüße"]));
    }
}

#[test]
fn a_typed_key_is_not_saved_but_one_from_the_file_stays() {
    let url = "https://tiles.example/{z}/{x}/{y}.png?key=s3cr3t";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    let typed = Document { imagery: url.parse().ok(), terrain: "osm".parse().ok(), ..Document::default() };
    let warnings = typed.write(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "version = 2\n\nterrain = \"osm\"\n");
    assert!(warnings[0].to_string().contains("tiles.example") && !format!("{warnings:?}{typed:?}").contains("s3cr3t"));

    read(format!("version = 1\nimagery = \"{url}\"")).unwrap().write(&path).unwrap();
    assert!(fs::read_to_string(&path).unwrap().contains(url));
    assert!(!read(format!("version = 1\nimagry = \"{url}\"")).unwrap_err().contains("s3cr3t"));
}

#[test]
fn each_kind_of_file_finds_its_role() {
    for (name, role) in [
        ("scene.toml", Role::Scene),
        ("ring.svg", Role::Logo),
        ("points.csv", Role::Points),
        ("fence.geojson", Role::Zones),
        ("town.geojson", Role::Zones),
        ("../../../assets/drone.glb", Role::Model),
        ("../../../assets/Inter-Bold.otf", Role::Font),
    ] {
        assert_eq!(Role::of(&fixture(name), &Default::default()).unwrap(), role, "{name}");
    }
}

#[test]
fn a_zone_with_very_many_corners_is_drawn_with_fewer() {
    let corner = |i: u32| (f64::from(i % 250_000) / 250_000.0 * std::f64::consts::TAU).sin_cos();
    let ring: Vec<_> = (0..=250_000).map(corner).map(|(x, y)| format!("[{:.9},{:.9}]", 0.1 * x, 0.1 * y)).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lake.geojson");
    fs::write(&path, format!(r#"{{"type": "Polygon", "coordinates": [[{}]]}}"#, ring.join(","))).unwrap();
    let mut document = Document { keep_out: vec![path], ..document(1, &[]) };
    document.site.origin = "0, 0, 0".parse().ok();
    let stage = Stage::load(&document, &Progress::default()).unwrap().value;
    let drawn = &stage.scenery().prisms[0].ring;
    assert!((50_000..=100_000).contains(&drawn.len()), "{}", drawn.len());
    // A tenth of a degree of latitude at the equator is 11,057 m.
    assert!(drawn.iter().any(|corner| corner.y < -11_050.0) && drawn.iter().any(|corner| corner.y > 11_050.0));
}

#[test]
fn the_examples_pass_their_check() {
    for name in ["new-year.toml", "logo.toml"] {
        let document = Document::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name)).unwrap();
        let report = Content::load(document, &Progress::default()).unwrap().value.check(&Progress::default()).unwrap();
        assert!(report.passed, "{name}: {report}");
    }
}

#[test]
fn a_saved_camera_is_rounded_and_a_far_path_stays_absolute() {
    let camera =
        "[camera]\ntarget = [-0.000005, 0, 77.73298]\nheading_deg = 5\npitch_deg = 12.39824\ndistance_m = 336.59996";
    let mut document = read(format!("version = 1\n{camera}")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    fs::create_dir_all(root.join("shows/2027")).unwrap();
    document.fences = vec![root.join("shows/near.kml"), root.join("far.kml")];
    document.write(&root.join("shows/2027/a.toml")).unwrap();
    let text = fs::read_to_string(root.join("shows/2027/a.toml")).unwrap();
    for part in
        ["[0.0, 0.0, 77.733]", "= 12.4\n", "= 336.6\n", "\"../near.kml\"", root.join("far.kml").to_str().unwrap()]
    {
        assert!(text.contains(part), "{part}: {text}");
    }
}
