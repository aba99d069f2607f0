use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::slice;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::files::{self, Found};

/// A file that a report vouches for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckedFile {
    /// Its name, without its folder.
    pub name: String,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
}

/// Some files as they were when they were read: each one's path, size and time of change.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FileStamps(Vec<(PathBuf, Found)>);

impl FileStamps {
    /// Those of files, and of the files in folders.
    pub fn of(paths: &[PathBuf]) -> Self {
        let stamps = |path: &PathBuf| match files::find(path) {
            Ok(Found::Folder { .. }) => {
                // A link within a folder may lead in a circle.
                let is_link =
                    |path: &PathBuf| files::find(path).is_ok_and(|found| found == Found::Folder { is_link: true });
                let mut paths: Vec<_> = files::children(path).filter(|path| !is_link(path)).collect();
                paths.sort();
                Self::of(&paths).0
            }
            Ok(file @ Found::File { .. }) => vec![(path.clone(), file)],
            _ => Vec::new(),
        };
        Self(paths.iter().flat_map(stamps).collect())
    }

    /// Their digests, unless one has changed since. The error comes with its path.
    pub fn digests(&self) -> Result<Vec<CheckedFile>, (&Path, io::Error)> {
        let digest = |stamp: &(PathBuf, _)| {
            let digest = CheckedFile::of(&stamp.0)?;
            let is_same = Self::of(slice::from_ref(&stamp.0)).0 == slice::from_ref(stamp);
            if is_same {
                Ok(digest)
            } else {
                Err(io::Error::other("it has changed since it was checked; open it again"))
            }
        };
        self.0.iter().map(|stamp| digest(stamp).map_err(|error| (&*stamp.0, error))).collect()
    }
}

impl CheckedFile {
    fn of(path: &Path) -> io::Result<Self> {
        let (mut file, mut hasher, mut block) = (files::open(path)?, Sha256::new(), Vec::new());
        while file.by_ref().take(1 << 16).read_to_end(&mut block)? > 0 {
            hasher.update(&block);
            block.clear();
        }
        let sha256 = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into(), sha256 })
    }
}
