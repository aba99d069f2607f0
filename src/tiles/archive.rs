//! Tiles in an MBTiles or a PMTiles file.

use std::path::Path;
use std::sync::Mutex;

use image::RgbaImage;
use pmtiles::{AsyncPmTilesReader, HashMapCache, MmapBackend, TileCoord, TileType};
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::id::{MAX_ZOOM, TileId, square_from_degrees};
use super::raster::MAX_TILE_BYTES;
use super::store::{Failure, Opened, Store, attribution, decode_stored};
use crate::job::lock;

pub(super) fn open_mbtiles(path: &Path) -> Result<Opened, Failure> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut samples = Vec::new();
    for z in 0..=MAX_ZOOM {
        let query = "SELECT tile_column, tile_row FROM tiles WHERE zoom_level = ? LIMIT 1";
        let stored = database.query_row(query, [z], |row| Ok(TileId { z, x: row.get(0)?, y: row.get(1)? }));
        let stored = stored.optional().map_err(|error| format!("it is not a readable MBTiles file: {error}"))?;
        samples.extend(stored.filter(|id| (id.x | id.y) >> z == 0).map(|id| TileId { y: id.row_from_south(), ..id }));
    }
    let attribution = database.query_row("SELECT value FROM metadata WHERE name = 'attribution'", [], |row| row.get(0));
    Ok(Opened { store: Box::new(Mutex::new(database)), samples, attribution: attribution.ok() })
}

pub(super) fn open_pmtiles(path: &Path) -> Result<Opened, Failure> {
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
    Ok(Opened { store: Box::new(reader), samples, attribution })
}

impl Store for Mutex<Connection> {
    fn read(&self, id: TileId) -> Result<Option<RgbaImage>, Failure> {
        let query =
            "SELECT substr(tile_data, 1, ?) FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?";
        let values = (MAX_TILE_BYTES as u32 + 1, id.z, id.x, id.row_from_south());
        let bytes: Option<Vec<u8>> = lock(self).query_row(query, values, |row| row.get(0)).optional()?;
        decode_stored(bytes)
    }
}

impl Store for AsyncPmTilesReader<MmapBackend, HashMapCache> {
    fn read(&self, id: TileId) -> Result<Option<RgbaImage>, Failure> {
        decode_stored(pollster::block_on(self.get_tile_decompressed(TileCoord::new(id.z, id.x, id.y)?))?)
    }
}
