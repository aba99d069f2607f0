//! Map tiles: [`Imagery`] and [`Terrain`] from a server, a folder or an archive, and the patches of
//! ground that they are drawn on. Nothing here uses the GPU.
//!
//! ```no_run
//! use geoswarm::tiles::Terrain;
//!
//! let terrain = Terrain::open(&"alps.pmtiles".parse()?)?;
//! let airport_m = terrain.height_above_sea_m(47.2602, 11.3440)?;
//! # Ok::<(), geoswarm::tiles::TileError>(())
//! ```

#[cfg(feature = "tile-archives")]
mod archive;
#[cfg(feature = "tile-server")]
mod disk_cache;
mod folder;
mod ground;
mod heights;
mod id;
mod imagery;
mod layer;
mod patch;
mod pyramid;
mod raster;
mod select;
#[cfg(feature = "tile-server")]
mod server;
mod source;
mod store;
mod terrain;
mod water;
mod workers;

pub use ground::{Ground, Loading};
pub use id::{MAX_ZOOM, TileId};
pub use imagery::Imagery;
pub use select::GroundView;
pub use source::{DISK_CACHE_BYTES, TileSource};
pub use terrain::Terrain;
pub(crate) use {
    layer::Tile,
    patch::{MESH_CELLS, mesh_indices},
    select::{Chosen, MAX_PATCHES, MeshId},
    source::OSM_CREDIT,
};

/// Why tiles cannot be had. No message holds more of a URL than its host.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TileError {
    /// The text is blank, or not an HTTP URL.
    #[error("expected osm, an http or https URL with {{z}}, {{x}} and {{y}}, a tile folder, .mbtiles or .pmtiles")]
    NotASource,
    /// A URL's placeholders are missing or unknown.
    #[error(
        "a tile URL needs {{z}}, {{x}} and {{y}}, with anything else in braces filled in; an archive must be a local file"
    )]
    Placeholders,
    /// A file or folder cannot be used.
    #[error("{name}: {cause}")]
    Open {
        /// The source.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// One tile cannot be read.
    #[error("{name}: tile {id}: {cause}")]
    Tile {
        /// The source.
        name: String,
        /// The tile.
        id: TileId,
        /// What went wrong.
        cause: String,
    },
}
