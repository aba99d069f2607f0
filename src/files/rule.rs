//! What an output may replace.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::OutputKind;

/// Why an output is not written. It travels inside an [`io::Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Refusal {
    #[error("its folder does not exist")]
    NoFolder,
    #[error("it exists and is not a regular file")]
    NotAFile,
    #[error("the output would replace an input; choose another name")]
    Input,
    #[error("the output would replace a file inside an input folder; choose another place")]
    InInputFolder,
    #[error("it exists and is read-only")]
    ReadOnly,
    #[error("it exists and is not {}; choose another name, or remove it first", .0.noun())]
    OtherKind(OutputKind),
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> Self {
        let kind = match refusal {
            Refusal::NoFolder => ErrorKind::NotFound,
            Refusal::ReadOnly => ErrorKind::PermissionDenied,
            _ => ErrorKind::AlreadyExists,
        };
        Self::new(kind, refusal)
    }
}

/// The files and folders that some work reads, whatever names they go by. Collect it from their paths.
#[derive(Clone, Debug, Default)]
pub struct Inputs(HashSet<Identity>);

impl<P: AsRef<Path>> FromIterator<P> for Inputs {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        Self(paths.into_iter().filter_map(|path| identity(path.as_ref())).collect())
    }
}

impl Inputs {
    /// Refuses an output that would replace an input, a file inside an input folder, a read-only file, or a file
    /// whose content is not of the [kind](OutputKind::named) that its name stands for.
    pub fn check_output(&self, output: &Path) -> io::Result<()> {
        let named = std::path::absolute(output)?;
        let Ok(old) = named.metadata() else {
            return if named.parent().is_some_and(Path::is_dir) { Ok(()) } else { Err(Refusal::NoFolder.into()) };
        };
        let is_input = |path: &Path| identity(path).is_some_and(|found| self.0.contains(&found));
        // What comes before a `..` does not hold the file.
        let is_inside = |path: &Path| path.ancestors().take_while(|up| up.file_name().is_some()).any(is_input);
        let refusal = match OutputKind::named(output) {
            _ if !old.is_file() => Refusal::NotAFile,
            _ if is_input(&named) => Refusal::Input,
            // A link may lead into an input folder, or out of one.
            _ if is_inside(&named) || named.canonicalize().is_ok_and(|real| is_inside(&real)) => Refusal::InInputFolder,
            // Renaming would replace it all the same.
            _ if old.permissions().readonly() => Refusal::ReadOnly,
            Some(kind) if old.len() > 0 && !kind.is_in(&named)? => Refusal::OtherKind(kind),
            _ => return Ok(()),
        };
        Err(refusal.into())
    }
}

/// Whether there is nothing at `path` to lose.
pub fn is_vacant(path: &Path) -> bool {
    path.metadata().map_or(true, |file| file.len() == 0)
}

/// Whether both names lead to one place. Hard links do not: writing one of them parts it from the other.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// What all names of a file have in common.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = std::path::PathBuf;

#[cfg(unix)]
fn identity(path: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

/// Hard links are not found, and come to no harm: an output takes the place of a name, not of its data.
#[cfg(not(unix))]
fn identity(path: &Path) -> Option<Identity> {
    path.canonicalize().ok()
}
