//! Reading. Readers use nothing else of the file system, so a build without one replaces only this.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Found {
    File {
        bytes: u64,
        changed: Option<SystemTime>,
    },
    Folder {
        is_link: bool,
    },
    /// A pipe or a device, on which a read may never end.
    Other,
}

pub fn find(path: &Path) -> io::Result<Found> {
    Ok(match path.metadata()? {
        file if file.is_file() => Found::File { bytes: file.len(), changed: file.modified().ok() },
        folder if folder.is_dir() => Found::Folder { is_link: path.is_symlink() },
        _ => Found::Other,
    })
}

pub fn is_folder(path: &Path) -> bool {
    matches!(find(path), Ok(Found::Folder { .. }))
}

/// The paths in a folder, in no order.
pub fn list(folder: &Path) -> io::Result<impl Iterator<Item = io::Result<PathBuf>> + use<>> {
    Ok(fs::read_dir(folder)?.map(|entry| Ok(entry?.path())))
}

/// As [`list`], without what cannot be read.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    list(folder).into_iter().flatten().flatten()
}

pub fn open(path: &Path) -> io::Result<impl Read + Seek + Send + use<>> {
    File::open(path).map(BufReader::new)
}

/// The first `limit` bytes, or all if there are fewer.
pub fn read_up_to(stream: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limit).read_to_end(&mut bytes).map(|_| bytes)
}

/// The path without links and `..`, if it exists.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
