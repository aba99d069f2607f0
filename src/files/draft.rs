//! Writing files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{HeldFolder, Inputs, real_path};
use crate::job::lock;

const FOLDER_NAME: (&str, &str) = (".geoswarm-", ".draft");

/// This process's draft folders.
static OPEN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A hidden folder for unfinished files, which goes when it is dropped.
#[derive(Debug)]
pub struct DraftFolder(HeldFolder);

impl DraftFolder {
    /// Also removes those that killed processes have left in `parent`.
    pub fn within(parent: &Path) -> io::Result<Self> {
        HeldFolder::abandoned(parent, FOLDER_NAME).iter_mut().for_each(HeldFolder::remove);
        let folder = HeldFolder::create(parent, FOLDER_NAME)?;
        lock(&OPEN).push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for DraftFolder {
    fn drop(&mut self) {
        self.0.remove();
        lock(&OPEN).retain(|open| open != self.path());
    }
}

/// For a process that has to end without waiting for its work.
pub fn discard_drafts() {
    lock(&OPEN).drain(..).for_each(|folder| _ = fs::remove_dir_all(folder));
}

/// A temporary file beside its destination. Dropping it leaves the destination as it was.
#[derive(Debug)]
pub struct Draft {
    // The file is closed before its folder is removed.
    file: File,
    path: PathBuf,
    folder: DraftFolder,
    /// As it was given, which says what kind of file it is.
    name: PathBuf,
    destination: PathBuf,
}

impl Draft {
    /// Starts a file that [`Draft::finish`] moves to `destination`, or to what that links to.
    /// It fails if what is there [must stay](Inputs::check_output).
    pub fn beside(destination: &Path) -> io::Result<Self> {
        let name = std::path::absolute(destination)?;
        Inputs::default().check_output(&name)?;
        let destination = real_path(&name);
        let folder = DraftFolder::within(destination.parent().unwrap_or(&destination))?;
        let path = folder.path().join("unfinished");
        let file = File::create_new(&path)?;
        if let Ok(old) = destination.metadata() {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file, path, folder, name, destination })
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A place for other files that should go when the draft does.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Puts the written file in place.
    pub fn finish(self) -> io::Result<()> {
        self.file.sync_all()?;
        // Another file may have come while this one was written.
        Inputs::default().check_output(&self.name)?;
        fs::rename(&self.path, &self.destination)
    }
}

/// Replaces `path` with what `write` writes, unless anything fails or what is there [must stay](Inputs::check_output).
pub fn write_whole<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
) -> Result<T, E> {
    let draft = Draft::beside(path)?;
    let mut writer = BufWriter::new(&draft.file);
    let result = write(&mut writer)?;
    writer.into_inner().map_err(io::IntoInnerError::into_error)?;
    draft.finish()?;
    Ok(result)
}
