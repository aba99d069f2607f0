//! How large a model may be.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{ModelFault, Result};

pub struct Limit(pub usize, &'static str);

pub const TRIANGLES: Limit = Limit(4_000_000, "triangles");
pub const VERTICES: Limit = Limit(6_000_000, "vertices");
pub const SUBMESHES: Limit = Limit(200_000, "placed meshes");
pub const JSON_VALUES: Limit = Limit(2_000_000, "JSON values");
pub const TEXTURE_PIXELS: Limit = Limit(1 << 30, "texture pixels");
pub const RIG_NUMBERS: Limit = Limit(20_000_000, "numbers in animations, skins and instances");
/// The files and all that is decoded from them, textures apart.
pub const DATA_BYTES: Limit = Limit(1_000_000_000, "bytes of data");

impl Limit {
    pub fn check(&self, count: usize) -> Result<()> {
        if count <= self.0 { Ok(()) } else { Err(ModelFault::TooLarge { what: self.1, limit: self.0 }) }
    }
}

/// Counts things before they are allocated, so that a small file cannot ask for much memory or time.
pub struct Budget {
    limit: Limit,
    spent: AtomicUsize,
}

impl Budget {
    pub fn of(limit: Limit) -> Self {
        Self { limit, spent: AtomicUsize::new(0) }
    }

    pub fn spend(&self, count: usize) -> Result<()> {
        self.limit.check(count)?;
        self.limit.check(self.spent.fetch_add(count, Relaxed).saturating_add(count))
    }
}

/// A size from the file. One too large for this machine stays too large for every check.
pub fn size(number: gltf::json::validation::USize64) -> usize {
    number.0.try_into().unwrap_or(usize::MAX)
}
