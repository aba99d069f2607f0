use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};

/// A file that a report vouches for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckedFile {
    /// Its name, without its folder.
    pub name: String,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
}

impl CheckedFile {
    /// Reads files, and those in folders. The error comes with its path.
    pub fn of_all(paths: &[PathBuf]) -> Result<Vec<Self>, (PathBuf, io::Error)> {
        let mut files = Vec::new();
        for path in paths {
            let blame = |error| (path.clone(), error);
            if path.is_dir() {
                let entries = path.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(blame)?;
                // A link to a folder may lead in a circle.
                let is_own = |path: &PathBuf| !(path.is_symlink() && path.is_dir());
                let mut paths: Vec<_> = entries.iter().map(|entry| entry.path()).filter(is_own).collect();
                paths.sort();
                files.extend(Self::of_all(&paths)?);
            } else if path.is_file() {
                files.push(Self::of(path).map_err(blame)?);
            }
        }
        Ok(files)
    }

    fn of(path: &Path) -> io::Result<Self> {
        let mut hasher = Hasher(Sha256::new());
        io::copy(&mut File::open(path)?, &mut hasher)?;
        let sha256 = hasher.0.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into(), sha256 })
    }
}

struct Hasher(Sha256);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
