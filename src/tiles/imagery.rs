use std::fmt;
use std::sync::Arc;

use super::pyramid::Pyramid;
use super::{TileError, TileId, TileSource};

const SERVER_MAX_ZOOM: u8 = 21;

/// An open source of pictures of the ground. Clones are cheap, and equal to each other.
#[derive(Clone)]
pub struct Imagery(pub(super) Arc<Pyramid<[u8; 4]>>);

impl Imagery {
    /// Checks a file or folder. A server is not contacted until a tile is wanted.
    pub fn open(source: &TileSource) -> Result<Self, TileError> {
        Ok(Self(Arc::new(Pyramid::open(source, SERVER_MAX_ZOOM)?)))
    }

    /// Whom to credit beside the picture.
    pub fn credit(&self) -> Option<&str> {
        self.0.info.credit.as_deref()
    }

    /// One tile in sRGB with premultiplied alpha, or `None` if the source has none there. Blocks.
    pub fn tile(&self, id: TileId) -> Result<Option<image::RgbaImage>, TileError> {
        let exists = id.z <= super::MAX_ZOOM && (id.x | id.y) >> id.z == 0;
        let tile = if exists { self.0.get(id)? } else { None };
        Ok(tile.map(|tile| tile.to_image()))
    }
}

impl PartialEq for Imagery {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Imagery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Imagery({})", self.0.info.name)
    }
}
