use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use lru::LruCache;

use super::raster::{Pixel, Raster};
use super::source::{Location, UrlTemplate};
use super::store::{Failure, Opened, Store};
use super::{TileError, TileId, TileSource, folder};
use crate::files::{self, Found};
use crate::job::lock;

/// How many zoom levels above a source's own are made by shrinking its tiles.
const MOSAIC_LEVELS: u8 = 4;
const OSM_MAX_ZOOM: u8 = 19;
const KEPT_TILES: NonZeroUsize = NonZeroUsize::new(96).unwrap();
const KEPT_ABSENCES: NonZeroUsize = NonZeroUsize::new(16_384).unwrap();

/// A tile, unless the source has none there.
pub(super) type Fetched<T> = Result<Option<T>, TileError>;

/// What is known of a source without reading tiles.
#[derive(Clone, Debug)]
pub(super) struct SourceInfo {
    /// Safe to show.
    pub name: String,
    pub credit: Option<String>,
    pub is_server: bool,
    /// Bit `z` is set if level `z` may hold tiles.
    zooms: u32,
}

impl SourceInfo {
    pub fn stores(&self, z: u8) -> bool {
        self.zooms >> z & 1 == 1
    }

    /// Whether level `z` is stored, or can be made from a finer one.
    pub fn serves(&self, z: u8) -> bool {
        (z..=z + MOSAIC_LEVELS).any(|z| self.stores(z))
    }

    pub fn finest_zoom(&self) -> u8 {
        self.zooms.ilog2() as u8
    }
}

/// The decoded tiles of an open source. Calls block, and threads that want the same tile share one read.
pub(super) struct Pyramid<P> {
    pub info: SourceInfo,
    store: Box<dyn Store>,
    tiles: Mutex<LruCache<TileId, Arc<Slot<P>>>>,
    absences: Mutex<LruCache<TileId, ()>>,
}

type Slot<P> = OnceLock<Fetched<Arc<Raster<P>>>>;

impl<P: Pixel> Pyramid<P> {
    /// Asks nothing of a server, whose levels are taken to end at `server_max_zoom`.
    pub fn open(source: &TileSource, server_max_zoom: u8) -> Result<Self, TileError> {
        let name = source.to_string();
        let refuse = |cause: Failure| TileError::Open { name: name.clone(), cause: cause.to_string() };
        let (store, zooms, credit, samples) = match &source.location {
            Location::Server(template) => {
                let finest = if template.is_osm() { OSM_MAX_ZOOM } else { server_max_zoom };
                let server = connect(template, source).map_err(refuse)?;
                (server, (2 << finest) - 1, Some(template.credit()), Vec::new())
            }
            Location::Path { path, rows_from_south } => {
                let Opened { store, samples, attribution } = open_path(path, *rows_from_south).map_err(refuse)?;
                let zooms = samples.iter().fold(0, |zooms, id| zooms | 1 << id.z);
                (store, zooms, attribution.as_deref().map(plain_text), samples)
            }
        };
        if zooms == 0 {
            return Err(refuse("it holds no tiles".into()));
        }
        let credit = source.credit.clone().or(credit).filter(|credit| !credit.is_empty());
        let info = SourceInfo { name, credit, is_server: source.path().is_none(), zooms };
        let (tiles, absences) = (Mutex::new(LruCache::new(KEPT_TILES)), Mutex::new(LruCache::new(KEPT_ABSENCES)));
        let pyramid = Self { info, store, tiles, absences };
        // One damaged tile is no reason to refuse a source, but tiles of the wrong kind are.
        let mut refusal = None;
        for sample in samples {
            match pyramid.get(sample) {
                Ok(Some(_)) => return Ok(pyramid),
                Ok(None) => {}
                Err(error) => refusal = Some(error),
            }
        }
        refusal.map_or(Ok(pyramid), Err)
    }

    pub fn get(&self, id: TileId) -> Fetched<Arc<Raster<P>>> {
        if !self.info.serves(id.z) || lock(&self.absences).get(&id).is_some() {
            return Ok(None);
        }
        let slot = lock(&self.tiles).get_or_insert(id, Arc::default).clone();
        let tile = slot.get_or_init(|| if self.info.stores(id.z) { self.read(id) } else { self.mosaic(id) }).clone();
        if matches!(tile, Ok(None)) {
            lock(&self.absences).put(id, ());
        }
        if !matches!(tile, Ok(Some(_))) {
            lock(&self.tiles).pop(&id);
        }
        tile
    }

    fn read(&self, id: TileId) -> Fetched<Arc<Raster<P>>> {
        let read = || {
            let Some(image) = self.store.read(id).map_err(|cause| cause.to_string())? else { return Ok(None) };
            Ok(Some(Arc::new(Raster { width: image.width() as usize, pixels: P::from_image(&image, id)? })))
        };
        let error = |cause| TileError::Tile { name: self.info.name.clone(), id, cause };
        read().map_err(error).inspect_err(|error| log::warn!("{error}"))
    }

    /// Stands in for a level that the source lacks, so that a few detailed tiles show from afar.
    /// None is made under a stored ancestor, which its gaps would hide.
    fn mosaic(&self, id: TileId) -> Fetched<Arc<Raster<P>>> {
        if (0..id.z).any(|z| self.info.stores(z) && matches!(self.get(id.ancestor(z)), Ok(Some(_)))) {
            return Ok(None);
        }
        // A damaged tile is reported when it is wanted for itself.
        let children = id.children().map(|child| self.get(child).ok().flatten());
        let Some(side) = children.iter().flatten().map(|child| child.width).max() else { return Ok(None) };
        let pixel = |x: usize, y: usize| match &children[y / side * 2 + x / side] {
            Some(child) => child.at(x % side * child.width / side, y % side * child.width / side),
            None => P::EMPTY,
        };
        let shrunk = |x, y| P::mean([(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| pixel(2 * x + dx, 2 * y + dy)));
        Ok(Some(Arc::new(Raster::from_fn(side, shrunk))))
    }
}

/// Tells the kind by content, so that a file's name does not matter.
fn open_path(path: &Path, rows_from_south: bool) -> Result<Opened, Failure> {
    let start = match files::find(path)? {
        Found::Folder { .. } => return folder::open(path, rows_from_south),
        Found::File { .. } => files::read_up_to(files::open(path)?, 7)?,
        Found::Other => Vec::new(),
    };
    match start.as_slice() {
        #[cfg(feature = "tile-archives")]
        b"SQLite " => super::archive::open_mbtiles(path),
        #[cfg(feature = "tile-archives")]
        b"PMTiles" => super::archive::open_pmtiles(path),
        #[cfg(not(feature = "tile-archives"))]
        b"SQLite " | b"PMTiles" => Err("geoswarm was built without the feature `tile-archives`".into()),
        _ => Err("it is not a tile folder, an MBTiles file or a PMTiles file".into()),
    }
}

#[cfg_attr(not(feature = "tile-server"), allow(unused_variables))]
fn connect(template: &UrlTemplate, source: &TileSource) -> Result<Box<dyn Store>, Failure> {
    #[cfg(feature = "tile-server")]
    return Ok(Box::new(super::server::Server::new(template.clone(), source)));
    #[cfg(not(feature = "tile-server"))]
    Err("geoswarm was built without the feature `tile-server`".into())
}

/// One short line without markup.
fn plain_text(html: &str) -> String {
    let text: String = html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
    let text = text.replace("&copy;", "©").replace("&#169;", "©").replace("&nbsp;", " ").replace("&amp;", "&");
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().filter(|c| !c.is_control()).take(300).collect()
}
