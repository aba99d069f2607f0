//! Writing the drones of a show into a zip, under names that do no harm.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use zip::write::{PreparedZipFile, SimpleFileOptions};
use zip::{CompressionMethod, ZipWriter};

use crate::files::write_whole;
use crate::formats::FormatError;
use crate::formats::source::try_map;
use crate::job::Progress;
use crate::show::Show;

type Entries = Vec<(String, Vec<u8>)>;

type OfDrone = dyn Fn(usize, &str) -> Result<Entries, FormatError> + Send + Sync;

/// The entries of a zip: `first`, then what `of_drone` makes of each id and name.
pub(super) struct ShowZip {
    pub first: Entries,
    pub names: Vec<String>,
    pub of_drone: Box<OfDrone>,
}

impl ShowZip {
    /// Drones are compressed in parallel, a few at a time.
    pub fn write(&self, path: &Path, progress: &Progress) -> Result<(), FormatError> {
        const BATCH: usize = 128;
        let Self { first, names, of_drone } = self;
        let pack = |entries: &Entries| {
            let options =
                SimpleFileOptions::default().compression_method(CompressionMethod::Deflated).compression_level(Some(3));
            let packed = entries.iter().map(|(name, bytes)| PreparedZipFile::from_data(name, options, bytes));
            Ok::<_, FormatError>(packed.collect::<Result<Vec<_>, _>>()?)
        };
        progress.begin("Writing", names.len() as u64);
        write_whole(path, |file| {
            let mut zip = ZipWriter::new(FailsOnce { file: Some(file), position: 0 });
            pack(first)?.into_iter().try_for_each(|entry| zip.add_prepared_file(entry))?;
            for (batch, names) in names.chunks(BATCH).enumerate() {
                let packed = try_map(names, |index, name| {
                    progress.advance(1)?;
                    pack(&of_drone(batch * BATCH + index, name)?)
                })?;
                packed.into_iter().flatten().try_for_each(|entry| zip.add_prepared_file(entry))?;
            }
            let lost = || io::Error::other("a part of it could not be written");
            Ok(zip.finish()?.file.map(drop).ok_or_else(lost)?)
        })
    }
}

/// After its first error it takes everything and writes nothing. A `ZipWriter` that is dropped tries to finish
/// its file, and would print a second error on stderr.
struct FailsOnce<W> {
    file: Option<W>,
    position: u64,
}

impl<W> FailsOnce<W> {
    fn attempt<T>(&mut self, pretended: T, act: impl FnOnce(&mut W) -> io::Result<T>) -> io::Result<T> {
        self.file.as_mut().map_or(Ok(pretended), act).inspect_err(|_| self.file = None)
    }
}

impl<W: Write> Write for FailsOnce<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.position += bytes.len() as u64;
        self.attempt((), |file| file.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt((), W::flush)
    }
}

impl<W: Seek> Seek for FailsOnce<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let pretended = if let SeekFrom::Start(position) = to { position } else { self.position };
        self.position = self.attempt(pretended, |file| file.seek(to))?;
        Ok(self.position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        Ok(self.position)
    }
}

/// A name for each drone that any system can unpack, and that sorts in the drones' order.
pub(super) fn harmless_names(show: &Show) -> Vec<String> {
    let harmless = |id| {
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == ' ' || c == '-' { c } else { '_' };
        let name: String = show.name_of(id).chars().map(plain).take(80).collect();
        let (name, capitals) = (name.trim(), name.trim().to_ascii_uppercase());
        let is_device = ["CON", "PRN", "AUX", "NUL"].contains(&&*capitals)
            || (name.len() == 4 && (capitals.starts_with("COM") || capitals.starts_with("LPT")));
        if is_device || name.is_empty() || name.starts_with('-') { format!("_{name}") } else { name.to_owned() }
    };
    let names: Vec<_> = (0..show.tracks.len()).map(harmless).collect();
    if names.is_sorted_by(|a, b| natord::compare_ignore_case(&format!("{a}.csv"), &format!("{b}.csv")).is_lt()) {
        return names;
    }
    (1..).zip(names).map(|(number, name)| format!("{number}_{name}")).collect()
}
