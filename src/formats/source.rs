//! Files, folders and zip archives as one list of named entries, which can be read in parallel.

use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use zip::ZipArchive;
use zip::read::{ZipArchiveMetadata, ZipReadOptions};

use super::FormatError;
use crate::files::{self, Found};

/// The most entries that an archive or folder may hold.
const MAX_ENTRIES: usize = 1_000_000;
/// The most bytes of an entry that is read whole. Tables and other streams may be larger.
const MAX_WHOLE_ENTRY_BYTES: u64 = 1 << 30;
/// How many times its own size an archive may unpack to. Real shows reach about 20, zip bombs 1,000.
const MAX_UNPACK_RATIO: u64 = 200;
/// An archive may always unpack to this many bytes, whatever the ratio.
const FREE_UNPACK_BYTES: u64 = 64 << 20;

/// One file, on its own or inside an archive.
#[derive(Clone, Debug)]
pub struct Entry {
    name: String,
    size: u64,
    file: Arc<Store>,
    zipped: Option<(Arc<ZipArchiveMetadata>, usize)>,
}

#[derive(Debug)]
struct Store {
    path: PathBuf,
    /// The content of a file that is not on disk.
    bytes: Option<Vec<u8>>,
}

trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

/// The entries of files, folders and zip archives. Those of each path are in natural order ("Drone 2" before
/// "Drone 10"), without the litter of macOS and Windows. A folder's subfolders are left out.
pub fn entries(paths: &[PathBuf]) -> Result<Vec<Entry>, FormatError> {
    let list = |path: &Path| match files::find(path)? {
        Found::Folder { .. } => list_folder(path),
        Found::File { bytes, .. } => Entry::plain(path.to_owned(), bytes, None).unpacked(),
        Found::Other => Err(FormatError::invalid("not a regular file or a folder")),
    };
    let mut entries = Vec::new();
    for path in paths {
        entries.extend(list(path).map_err(|error| error.in_file(path))?);
    }
    Ok(entries)
}

/// As [`entries`], for a file called `name` that is in memory.
pub fn entries_of_bytes(name: &str, bytes: Vec<u8>) -> Result<Vec<Entry>, FormatError> {
    Entry::from_bytes(name, bytes).unpacked().map_err(|error| error.in_file(name.as_ref()))
}

impl Entry {
    /// A plain file that is in memory.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Self {
        Self::plain(name.into(), bytes.len() as u64, Some(bytes))
    }

    /// Its path inside the archive, with `/` between folders, or else its file name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name without folder and extension.
    pub(super) fn stem(&self) -> &str {
        let name = base_name(&self.name);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// As much of its text as tells what kind of file it is.
    pub(super) fn start(&self) -> Result<Vec<u8>, FormatError> {
        self.stream(|stream| Ok(files::read_up_to(decoded(stream), 4096)?))
    }

    /// Whether its text starts with this, in any letter case.
    pub(super) fn starts_with(&self, start: &str) -> bool {
        let mut found = vec![0; start.len()];
        let is_read = self.stream(|stream| Ok(decoded(stream).read_exact(&mut found)?)).is_ok();
        is_read && found.eq_ignore_ascii_case(start.as_bytes())
    }

    /// Whether its name ends in one of `extensions`, such as "csv tsv", in any letter case.
    pub(super) fn has_extension(&self, extensions: &str) -> bool {
        let Some((_, own)) = self.name.rsplit_once('.') else { return false };
        extensions.split(' ').any(|extension| own.eq_ignore_ascii_case(extension))
    }

    /// Its size in bytes, unpacked.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Streams its bytes to `read`, whose error is given the file's and the entry's name.
    pub fn stream<T>(
        &self,
        read: impl FnOnce(&mut (dyn Read + Send)) -> Result<T, FormatError>,
    ) -> Result<T, FormatError> {
        let stream = || {
            let mut file = self.file.open()?;
            let Some((archive, index)) = &self.zipped else { return read(&mut file) };
            let entry = archive.entry(*index)?;
            // The limits were applied to the stated size; one byte more lets the archive's own checks fail.
            read(&mut entry.with_reader(&mut file, ZipReadOptions::new())?.take(self.size + 1))
        };
        stream().map_err(|error| self.blame(error))
    }

    /// All its bytes. More than 1 GiB is refused.
    pub fn bytes(&self) -> Result<Vec<u8>, FormatError> {
        self.whole(|stream, bytes| stream.read_to_end(bytes))
    }

    /// As [`Entry::bytes`], for text, which is given as UTF-8. A byte-order mark is obeyed and dropped.
    pub fn text(&self) -> Result<Vec<u8>, FormatError> {
        self.whole(|stream, bytes| decoded(stream).read_to_end(bytes))
    }

    /// Names this entry and its file in `error`.
    pub(super) fn blame(&self, error: FormatError) -> FormatError {
        let error = error.in_file(&self.file.path);
        if self.zipped.is_some() { error.in_entry(&self.name) } else { error }
    }

    fn whole(&self, read: fn(&mut dyn Read, &mut Vec<u8>) -> io::Result<usize>) -> Result<Vec<u8>, FormatError> {
        self.stream(|stream| {
            FormatError::check_limit(self.size, MAX_WHOLE_ENTRY_BYTES, "bytes")?;
            let mut bytes = Vec::with_capacity(self.size as usize);
            read(stream, &mut bytes)?;
            Ok(bytes)
        })
    }

    fn plain(path: PathBuf, size: u64, bytes: Option<Vec<u8>>) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, size, file: Arc::new(Store { path, bytes }), zipped: None }
    }

    /// The entries of an archive, or else this one alone.
    fn unpacked(self) -> Result<Vec<Self>, FormatError> {
        let magic = files::read_up_to(self.file.open()?, 4)?;
        if magic != b"PK\x03\x04" && magic != b"PK\x05\x06" {
            return Ok(vec![self]);
        }
        let archive = ZipArchive::new(self.file.open()?)?.metadata();
        FormatError::check_limit(archive.len(), MAX_ENTRIES, "entries")?;
        if archive.has_duplicate_names() {
            return Err(FormatError::invalid("two entries of the archive have the same name"));
        }
        let limit = FREE_UNPACK_BYTES.max(self.size.saturating_mul(MAX_UNPACK_RATIO));
        let (mut entries, mut unpacked_size) = (Vec::with_capacity(archive.len()), 0u64);
        for index in 0..archive.len() {
            let entry = archive.entry(index)?;
            let name = entry.name()?.replace('\\', "/");
            unpacked_size = unpacked_size.saturating_add(entry.size());
            FormatError::check_limit(unpacked_size, limit, "unpacked bytes for an archive of this size")?;
            if name.starts_with('/') || name.split('/').any(|part| part == "..") {
                return Err(FormatError::invalid("this path leaves the archive").in_entry(&name));
            } else if !entry.is_dir() {
                let (name, zipped) = (name.trim_start_matches("./").to_owned(), Some((archive.clone(), index)));
                entries.push(Self { name, size: entry.size(), file: self.file.clone(), zipped });
            }
        }
        Ok(sorted_without_litter(entries))
    }
}

impl Store {
    fn open(&self) -> io::Result<Box<dyn Seekable + '_>> {
        Ok(match &self.bytes {
            Some(bytes) => Box::new(Cursor::new(bytes)),
            None => Box::new(files::open(&self.path)?),
        })
    }
}

/// Turns text into UTF-8 as its byte-order mark says.
pub(super) fn decoded<R: Read>(stream: R) -> encoding_rs_io::DecodeReaderBytes<R, Vec<u8>> {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream)
}

fn list_folder(folder: &Path) -> Result<Vec<Entry>, FormatError> {
    let mut entries = Vec::new();
    for path in files::list(folder)? {
        let path = path?;
        if is_litter(&path.file_name().unwrap_or_default().to_string_lossy()) {
            continue;
        }
        let found = files::find(&path).map_err(|error| FormatError::from(error).in_file(&path))?;
        FormatError::check_limit(entries.len() + 1, MAX_ENTRIES, "files")?;
        if let Found::File { bytes, .. } = found {
            entries.push(Entry::plain(path, bytes, None));
        }
    }
    Ok(sorted_without_litter(entries))
}

pub(super) fn sorted_without_litter(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.retain(|entry| !is_litter(&entry.name));
    entries.sort_by(|a, b| natord::compare_ignore_case(&a.name, &b.name).then_with(|| a.name.cmp(&b.name)));
    entries
}

fn is_litter(name: &str) -> bool {
    let base = base_name(name);
    name.split('/').any(|part| part == "__MACOSX")
        || base.starts_with('.')
        || base.starts_with("~$")
        || base.ends_with("Zone.Identifier")
        || ["Thumbs.db", "desktop.ini"].iter().any(|litter| base.eq_ignore_ascii_case(litter))
}

fn base_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// Maps in parallel, and stops soon after a failure. The error is always that of the first item that fails.
pub(super) fn try_map<T: Sync, U: Send>(
    items: &[T],
    map: impl Fn(usize, &T) -> Result<U, FormatError> + Sync,
) -> Result<Vec<U>, FormatError> {
    let first_failure = AtomicUsize::new(usize::MAX);
    let attempt = |(index, item)| {
        let attempt = (index < first_failure.load(Relaxed)).then(|| map(index, item))?;
        if attempt.is_err() {
            first_failure.fetch_min(index, Relaxed);
        }
        Some(attempt)
    };
    items.par_iter().enumerate().map(attempt).collect::<Vec<_>>().into_iter().flatten().collect()
}
