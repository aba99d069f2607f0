//! Downloaded tiles on disk. A cache that cannot be read or written is only slower, so nothing here fails.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const EXTENSION: &str = "tile";

/// What a server said about how long a tile may be kept, and how to ask whether it changed.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Freshness {
    pub expires: Timestamp,
    /// The headers that `expires` was worked out from.
    pub cache_control: Option<String>,
    pub expires_header: Option<String>,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

pub(super) struct DiskCache {
    folder: PathBuf,
    max_bytes: u64,
    /// What may be written before the folder is measured again.
    room: AtomicU64,
}

impl DiskCache {
    pub fn new(folder: PathBuf, max_bytes: u64) -> Self {
        Self { folder, max_bytes, room: AtomicU64::new(0) }
    }

    /// Named by a hash, so that no key in the URL reaches the disk.
    fn path(&self, url: &str) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        url.hash(&mut hasher);
        self.folder.join(format!("{:016x}.{EXTENSION}", hasher.finish()))
    }

    pub fn get(&self, url: &str) -> Option<(Freshness, Vec<u8>)> {
        let mut header = fs::read(self.path(url)).ok()?;
        let body = header.split_off(memchr::memchr(b'\n', &header)? + 1);
        Some((serde_json::from_slice(&header).ok()?, body))
    }

    pub fn put(&self, url: &str, freshness: &Freshness, body: &[u8]) {
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            // Private to the user: the tiles tell where the site is.
            let mut file = tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(&self.folder)?;
            file.write_all(&[&serde_json::to_vec(freshness)?, &b"\n"[..], body].concat())?;
            let bytes = file.persist(self.path(url))?.metadata()?.len();
            match self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(bytes)) {
                Ok(_) => Ok(()),
                Err(_) => self.trim(),
            }
        };
        write().unwrap_or_else(|error| log::warn!("a tile was not cached in {}: {error}", self.folder.display()));
    }

    /// Removes the oldest tiles until a quarter of the space is free. Other sources and programs
    /// share the folder, so this one takes only a share of that before it looks again.
    fn trim(&self) -> io::Result<()> {
        let mut tiles: Vec<_> = fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| entry.path().extension().is_some_and(|extension| extension == EXTENSION))
            .filter_map(|entry| entry.metadata().and_then(|file| Ok((file.modified()?, file.len(), entry.path()))).ok())
            .collect();
        tiles.sort_unstable();
        let mut kept = 0;
        for (_, bytes, path) in tiles.iter().rev() {
            kept += bytes;
            if kept > self.max_bytes / 4 * 3 {
                fs::remove_file(path).ok();
            }
        }
        self.room.store(self.max_bytes / 16, Relaxed);
        Ok(())
    }
}
