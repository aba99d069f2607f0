//! Writing files whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A temporary file beside its destination. Dropping it leaves the destination as it was.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    /// Starts a file that [`Draft::finish`] moves to `destination`, or to what that links to.
    pub fn beside(destination: &Path) -> io::Result<Self> {
        let destination = destination.canonicalize().or_else(|_| std::path::absolute(destination))?;
        let old = destination.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it exists and is not a regular file"));
        }
        // Renaming would replace it all the same.
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it exists and is read-only"));
        }
        // `create_new` gives the permissions of any new file; tempfile's own are private.
        let folder = destination.parent().unwrap_or(&destination);
        let file = tempfile::Builder::new().prefix(".geoswarm-").make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, destination })
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Puts the written file in place.
    pub fn finish(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(self.destination)?;
        Ok(())
    }
}

/// Replaces `path` with what `write` writes, unless anything fails.
pub fn write_whole<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
) -> Result<T, E> {
    let draft = Draft::beside(path)?;
    let mut writer = BufWriter::new(draft.file.as_file());
    let result = write(&mut writer)?;
    writer.into_inner().map_err(io::IntoInnerError::into_error)?;
    draft.finish()?;
    Ok(result)
}
