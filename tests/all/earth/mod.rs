//! Places, map tiles, terrain and buildings.

mod buildings;
mod downloads;
mod pictures;
mod place;
mod server;
mod sources;
mod streaming;
mod studio;
mod terrain;

use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;

use geoswarm::tiles::TileSource;
use image::{Rgba, RgbaImage};

/// The rows of a table of expected values, by column name.
fn expected(table: &str) -> Vec<HashMap<String, String>> {
    let mut reader = csv::Reader::from_path(crate::data(&format!("maps/{table}"))).unwrap();
    let rows: Vec<_> = reader.deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    rows
}

fn source_at(path: &Path) -> TileSource {
    path.to_str().unwrap().parse().unwrap()
}

fn png(side_px: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_fn(side_px, side_px, |x, y| Rgba(pixel(x, y)))
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

fn terrarium(height_m: u32) -> [u8; 4] {
    [128 + (height_m / 256) as u8, height_m as u8, 0, 255]
}

fn folder_of(files: &[(&str, Vec<u8>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}
