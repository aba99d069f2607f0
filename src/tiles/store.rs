//! Where tiles are kept, as the rest of this module sees it.

use image::RgbaImage;

use super::TileId;
use super::raster::{MAX_TILE_BYTES, decode};

/// A cause, without the source's path or URL.
pub(super) type Failure = Box<dyn std::error::Error>;

/// A folder, an archive or a server.
pub(super) trait Store: Send + Sync {
    /// `None` if it has no such tile. It may block.
    fn read(&self, id: TileId) -> Result<Option<RgbaImage>, Failure>;
}

/// A folder or archive, with what it says of itself.
pub(super) struct Opened {
    pub store: Box<dyn Store>,
    /// One likely tile for each zoom level that it has.
    pub samples: Vec<TileId>,
    /// HTML, as a rule.
    pub attribution: Option<String>,
}

/// Read one byte past [`MAX_TILE_BYTES`], so that this can tell a tile that is too large.
pub(super) fn decode_stored(bytes: Option<impl AsRef<[u8]>>) -> Result<Option<RgbaImage>, Failure> {
    match bytes.as_ref().map(AsRef::as_ref) {
        Some(bytes) if bytes.len() as u64 > MAX_TILE_BYTES => {
            Err(format!("it is larger than {} MB", MAX_TILE_BYTES >> 20).into())
        }
        bytes => Ok(bytes.map(decode).transpose()?),
    }
}

pub(super) fn attribution(json: &[u8]) -> Option<String> {
    Some(serde_json::from_slice::<serde_json::Value>(json).ok()?.get("attribution")?.as_str()?.to_owned())
}
