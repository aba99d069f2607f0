use geoswarm::tiles::{Imagery, Terrain, TileId, TileSource};

use super::{expected, folder_of, png, source_at};

#[test]
fn only_servers_and_shares_are_remote() {
    for (text, shown, remote) in [
        ("OSM", "tile.openstreetmap.org", true),
        (" HTTPS://me:key@{s}.maps.example:8443/key/{Z}/{X}/{-y}{r}.png?k=key ", "a.maps.example", true),
        ("http://maps.example/%7Bz%7D/%7Bx%7D/%7By%7D", "maps.example", true),
        (r"\\nas\tiles", r"\\nas\tiles", true),
        (r"\\?\C:\tiles", r"\\?\C:\tiles", false),
        ("maps.example/{z}/{x}/{y}?k=key", "maps.example/", false),
        ("maps.example/t?k=key&z={z}", "maps.example/t", false),
        ("alps.pmtiles", "alps.pmtiles", false),
    ] {
        let source: TileSource = text.parse().unwrap();
        assert_eq!((source.to_string().as_str(), source.is_remote()), (shown, remote));
    }
    for text in
        ["", "ftp://a.example/{z}/{x}/{y}", "https://a.example/key.pmtiles", "https://a.example/{z}/{x}/{y}?{key}"]
    {
        assert!(!text.parse::<TileSource>().unwrap_err().to_string().contains("key"));
    }
}

#[test]
fn folders_may_count_rows_from_the_south_and_carry_a_credit() {
    let metadata = br#"{"attribution": "<a href='x'>&copy; Land</a>\n Tirol"}"#.to_vec();
    let folder = folder_of(&[("2/1/0.png", png(4, |_, _| [9; 4])), ("metadata.json", metadata)]);
    let rows = |source: TileSource| {
        let imagery = Imagery::open(&source).unwrap();
        assert_eq!(imagery.credit(), Some("© Land Tirol"));
        (0..4).filter(|&y| imagery.tile(TileId { z: 2, x: 1, y }).unwrap().is_some()).collect::<Vec<_>>()
    };
    assert_eq!(rows(source_at(folder.path())), [0]);
    assert_eq!(rows(source_at(&folder.path().join("{z}/{x}/{-y}.png"))), [3]);
    std::fs::write(folder.path().join("tilemapresource.xml"), "").unwrap();
    assert_eq!(rows(source_at(folder.path())), [3]);
}

#[test]
fn detailed_tiles_are_shrunk_for_the_levels_above_them() {
    let folder = folder_of(&[("3/5/2.png", png(8, |_, _| [10, 20, 30, 255]))]);
    let world = Imagery::open(&source_at(folder.path())).unwrap().tile(TileId::default()).unwrap().unwrap();
    let covered: Vec<_> =
        world.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(x, y, p)| (x, y, p.0)).collect();
    assert_eq!(covered, [(5, 2, [10, 20, 30, 255])]);
}

#[test]
fn files_of_the_wrong_kind_are_refused_on_opening() {
    let folder = folder_of(&[
        ("empty.mbtiles", Vec::new()),
        ("cut.mbtiles", b"SQLite format 3\0\x10".to_vec()),
        ("cut.pmtiles", b"PMTiles\x03\x7f".to_vec()),
        ("notes/a.txt", Vec::new()),
        ("junk/0/0/0.png", b"\x1f\x8b".to_vec()),
        ("map/0/0/0.png", png(8, |x, _| [x as u8 * 32, 200, 90, 255])),
    ]);
    for (name, cause) in [
        ("absent", "absent: "),
        ("empty.mbtiles", "not a tile folder"),
        ("cut.mbtiles", "not a readable MBTiles"),
        ("cut.pmtiles", "not a readable PMTiles"),
        ("notes", "no tiles"),
        ("junk", "not a PNG"),
        ("map", "not Terrarium or Terrain-RGB"),
    ] {
        let message = Terrain::open(&source_at(&folder.path().join(name))).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn archives_hold_the_tiles_that_other_readers_find() {
    let files = ["stamen-toner-z3.pmtiles", "world-plain.mbtiles"];
    let archives = files.map(|file| Imagery::open(&source_at(&crate::data(&format!("maps/{file}")))).unwrap());
    for row in expected("expected-tiles.csv") {
        let id = TileId { z: row["z"].parse().unwrap(), x: row["x"].parse().unwrap(), y: row["y"].parse().unwrap() };
        let tile = archives[files.iter().position(|file| *file == row["file"]).unwrap()].tile(id).unwrap();
        assert_eq!(tile.map(|tile| tile.width()), row["size_px"].parse().ok(), "{row:?}");
    }
}
