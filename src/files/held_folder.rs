//! Folders that a running process is known to be using.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const LOCK: &str = "lock";

/// A folder with a locked file in it. The system lifts the lock however the process ends, so that others can tell
/// an abandoned folder from one in use, with no guess from ages or process ids. Dropping it leaves the folder.
#[derive(Debug)]
pub struct HeldFolder {
    path: PathBuf,
    lock: Option<File>,
}

impl HeldFolder {
    /// Makes a folder whose name has random letters between `prefix` and `suffix`.
    pub fn create(parent: &Path, (prefix, suffix): (&str, &str)) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(prefix).suffix(suffix).tempdir_in(parent)?;
        let mut lock = File::create_new(folder.path().join(LOCK))?;
        // The file stays empty until it is locked, and for ever on a disk without locks.
        if lock.lock().is_ok() {
            lock.write_all(b"geoswarm\n")?;
        }
        Ok(Self { path: folder.keep(), lock: Some(lock) })
    }

    /// Takes over each such folder that no process holds.
    pub fn abandoned(parent: &Path, (prefix, suffix): (&str, &str)) -> Vec<Self> {
        let take_over = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            if !(name.starts_with(prefix) && name.ends_with(suffix) && entry.file_type().ok()?.is_dir()) {
                return None;
            }
            let lock = entry.path().join(LOCK);
            lock.symlink_metadata().ok().filter(|lock| lock.is_file() && lock.len() > 0)?;
            let lock = File::options().write(true).open(lock).ok().filter(|lock| lock.try_lock().is_ok())?;
            Some(Self { path: entry.path(), lock: Some(lock) })
        };
        parent.read_dir().into_iter().flatten().flatten().filter_map(take_over).collect()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes it with all that it holds.
    pub fn remove(&mut self) {
        // Windows and NFS keep an open file, and with it the folder.
        self.lock = None;
        _ = fs::remove_dir_all(&self.path);
    }
}
