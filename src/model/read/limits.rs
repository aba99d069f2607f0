//! How large a model may be.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{ModelFault, Result};

pub struct Limit(pub usize, &'static str);

pub const TRIANGLES: Limit = Limit(4_000_000, "triangles");
pub const VERTICES: Limit = Limit(6_000_000, "vertices");
pub const PIECES: Limit = Limit(200_000, "placed meshes");
pub const JSON_VALUES: Limit = Limit(2_000_000, "JSON values");
pub const TEXTURE_PIXELS: Limit = Limit(1 << 30, "texture pixels");
/// The files and all that is decoded from them, textures apart.
pub const DATA_BYTES: Limit = Limit(1_000_000_000, "bytes of data");

impl Limit {
    pub fn check(&self, count: usize) -> Result<()> {
        if count <= self.0 { Ok(()) } else { Err(ModelFault::TooLarge { what: self.1, limit: self.0 }) }
    }
}

/// Counts bytes before they are allocated, so that a small file cannot ask for much memory or time.
#[derive(Default)]
pub struct Budget(AtomicUsize);

impl Budget {
    pub fn spend(&self, bytes: usize) -> Result<()> {
        DATA_BYTES.check(bytes)?;
        DATA_BYTES.check(self.0.fetch_add(bytes, Relaxed).saturating_add(bytes))
    }
}

/// A size from the file. One too large for this machine stays too large for every check.
pub fn size(number: gltf::json::validation::USize64) -> usize {
    number.0.try_into().unwrap_or(usize::MAX)
}
