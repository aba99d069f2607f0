//! Tiles in a folder, as ZOOM/X/Y.png.

use std::path::{Path, PathBuf};

use image::RgbaImage;

use super::id::{MAX_ZOOM, TileId};
use super::raster::MAX_TILE_BYTES;
use super::store::{Failure, Opened, Store, attribution, decode_stored};
use crate::files::{self, Found};

const EXTENSIONS: [&str; 7] = ["png", "jpg", "webp", "jpeg", "PNG", "JPG", ""];

struct Folder {
    root: PathBuf,
    rows_from_south: bool,
}

pub(super) fn open(root: &Path, rows_from_south: bool) -> Result<Opened, Failure> {
    fn numbered(folder: &Path) -> impl Iterator<Item = (u32, PathBuf)> + use<> {
        files::children(folder).filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path)))
    }
    // gdal2tiles leaves this file beside the tiles that it numbers from the south.
    let rows_from_south = rows_from_south || files::find(&root.join("tilemapresource.xml")).is_ok();
    let sample = |(z, level): (u32, PathBuf)| {
        let z = u8::try_from(z).ok().filter(|z| *z <= MAX_ZOOM)?;
        let mut tiles =
            numbered(&level).flat_map(|(x, column)| numbered(&column).map(move |(y, _)| TileId { z, x, y }));
        let id = tiles.find(|id| (id.x | id.y) >> z == 0)?;
        Some(if rows_from_south { TileId { y: id.row_from_south(), ..id } } else { id })
    };
    let samples: Vec<_> = numbered(root).filter_map(sample).collect();
    if samples.is_empty() {
        return Err("it holds no tiles named ZOOM/X/Y.png, .jpg or .webp".into());
    }
    let attribution = read(&root.join("metadata.json")).ok().and_then(|json| attribution(&json));
    Ok(Opened { store: Box::new(Folder { root: root.to_owned(), rows_from_south }), samples, attribution })
}

impl Store for Folder {
    fn read(&self, id: TileId) -> Result<Option<RgbaImage>, Failure> {
        let column = self.root.join(id.z.to_string()).join(id.x.to_string());
        let row = column.join(if self.rows_from_south { id.row_from_south() } else { id.y }.to_string());
        let mut names = EXTENSIONS.iter().map(|extension| row.with_extension(extension));
        let is_file = |path: &PathBuf| matches!(files::find(path), Ok(Found::File { .. }));
        let file = if files::is_folder(&column) { names.find(is_file) } else { None };
        decode_stored(file.map(|file| read(&file)).transpose()?)
    }
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    files::read_up_to(files::open(path)?, MAX_TILE_BYTES + 1)
}
