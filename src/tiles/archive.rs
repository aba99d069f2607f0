//! Tiles on this computer: a folder, MBTiles or PMTiles. Errors are causes, without the path.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use pmtiles::{AsyncPmTilesReader, HashMapCache, MmapBackend, TileCoord, TileType};
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::TileId;
use super::id::{MAX_ZOOM, square_from_degrees};
use super::raster::MAX_TILE_BYTES;
use crate::job::lock;

type Failure = Box<dyn std::error::Error>;

pub(super) enum Archive {
    Folder { root: PathBuf, rows_from_south: bool },
    MbTiles(Mutex<Connection>),
    PmTiles(Box<AsyncPmTilesReader<MmapBackend, HashMapCache>>),
}

/// What an archive says of itself.
pub(super) struct Contents {
    /// One likely tile for each zoom level that it has.
    pub samples: Vec<TileId>,
    /// HTML, as a rule.
    pub attribution: Option<String>,
}

const EXTENSIONS: [&str; 7] = ["png", "jpg", "webp", "jpeg", "PNG", "JPG", ""];

impl Archive {
    /// Tells the kind by content, so that a file's name does not matter.
    pub fn open(path: &Path, rows_from_south: bool) -> Result<(Self, Contents), Failure> {
        let kind = path.metadata()?;
        if kind.is_dir() {
            return Self::open_folder(path, rows_from_south);
        }
        match if kind.is_file() { read_up_to(path, 7)? } else { Vec::new() }.as_slice() {
            b"SQLite " => Self::open_mbtiles(path),
            b"PMTiles" => Self::open_pmtiles(path),
            _ => Err("it is not a tile folder, an MBTiles file or a PMTiles file".into()),
        }
    }

    fn open_folder(root: &Path, rows_from_south: bool) -> Result<(Self, Contents), Failure> {
        fn numbered(folder: &Path) -> impl Iterator<Item = (u32, PathBuf)> + use<> {
            let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            paths.filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path)))
        }
        // gdal2tiles leaves this file beside the tiles that it numbers from the south.
        let rows_from_south = rows_from_south || root.join("tilemapresource.xml").exists();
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
        let attribution =
            read_up_to(&root.join("metadata.json"), MAX_TILE_BYTES).ok().and_then(|json| attribution(&json));
        Ok((Self::Folder { root: root.to_owned(), rows_from_south }, Contents { samples, attribution }))
    }

    fn open_mbtiles(path: &Path) -> Result<(Self, Contents), Failure> {
        let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let mut samples = Vec::new();
        for z in 0..=MAX_ZOOM {
            let query = "SELECT tile_column, tile_row FROM tiles WHERE zoom_level = ? LIMIT 1";
            let stored = database.query_row(query, [z], |row| Ok(TileId { z, x: row.get(0)?, y: row.get(1)? }));
            let stored = stored.optional().map_err(|error| format!("it is not a readable MBTiles file: {error}"))?;
            samples
                .extend(stored.filter(|id| (id.x | id.y) >> z == 0).map(|id| TileId { y: id.row_from_south(), ..id }));
        }
        let attribution =
            database.query_row("SELECT value FROM metadata WHERE name = 'attribution'", [], |row| row.get(0));
        Ok((Self::MbTiles(Mutex::new(database)), Contents { samples, attribution: attribution.ok() }))
    }

    fn open_pmtiles(path: &Path) -> Result<(Self, Contents), Failure> {
        // Only opening needs tokio: reads from the mapped file are ready at once.
        let opening = AsyncPmTilesReader::new_with_cached_path(HashMapCache::default(), path);
        let reader = tokio::runtime::Builder::new_current_thread().build()?.block_on(opening);
        let reader = reader.map_err(|error| format!("it is not a readable PMTiles file: {error}"))?;
        let header = reader.get_header();
        if header.tile_type == TileType::Mvt {
            return Err("it holds vector tiles, and only raster tiles can be drawn".into());
        }
        let middle = square_from_degrees(
            header.min_latitude.midpoint(header.max_latitude),
            header.min_longitude.midpoint(header.max_longitude),
        );
        let zooms = header.min_zoom..=header.max_zoom.min(MAX_ZOOM);
        let samples = zooms.map(|z| TileId::containing(middle.unwrap_or_default(), z)).collect();
        let attribution = pollster::block_on(reader.get_metadata()).ok().and_then(|json| attribution(json.as_bytes()));
        Ok((Self::PmTiles(Box::new(reader)), Contents { samples, attribution }))
    }

    pub fn read(&self, id: TileId) -> Result<Option<Vec<u8>>, Failure> {
        let bytes = match self {
            Self::Folder { root, rows_from_south } => {
                let column = root.join(id.z.to_string()).join(id.x.to_string());
                let row = column.join(if *rows_from_south { id.row_from_south() } else { id.y }.to_string());
                let mut files = EXTENSIONS.iter().map(|extension| row.with_extension(extension));
                let file = column.is_dir().then(|| files.find(|file| file.is_file())).flatten();
                file.map(|file| read_up_to(&file, MAX_TILE_BYTES + 1)).transpose()?
            }
            Self::MbTiles(database) => lock(database)
                .prepare("SELECT substr(tile_data, 1, ?) FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?")?
                .query_row((MAX_TILE_BYTES as u32 + 1, id.z, id.x, id.row_from_south()), |row| row.get(0))
                .optional()?,
            Self::PmTiles(reader) => {
                pollster::block_on(reader.get_tile_decompressed(TileCoord::new(id.z, id.x, id.y)?))?.map(Vec::from)
            }
        };
        match bytes {
            Some(bytes) if bytes.len() as u64 > MAX_TILE_BYTES => {
                Err(format!("it is larger than {} MB", MAX_TILE_BYTES >> 20).into())
            }
            bytes => Ok(bytes),
        }
    }
}

fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn attribution(json: &[u8]) -> Option<String> {
    Some(serde_json::from_slice::<serde_json::Value>(json).ok()?.get("attribution")?.as_str()?.to_owned())
}
