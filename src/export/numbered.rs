//! A video as numbered PNGs.

use std::fs::{DirEntry, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::Receiver;

use super::encoder::Encoder;
use super::picture::{ExportError, PendingFrame, write_png};
use crate::files::{DraftFolder, Inputs};
use crate::job::{Progress, Warning, WarningKind, lock};

const MAX_ENCODING_THREADS: usize = 8;

pub(super) struct NumberedPngs {
    /// Frames gather here, so that an interrupted run does not leave half of an older one replaced.
    drafts: DraftFolder,
    folder: PathBuf,
    /// What goes before the number, its digits, and what goes after.
    pattern: (String, usize, String),
    count: u64,
    inputs: Inputs,
}

/// Whether a file's name has a place for a frame's number, such as `%04d`.
pub(crate) fn is_numbered(path: &Path) -> bool {
    split_at_number(&path.file_name().unwrap_or_default().to_string_lossy()).is_some()
}

fn split_at_number(name: &str) -> Option<(String, usize, String)> {
    let (before, rest) = name.rsplit_once('%')?;
    let (width, after) = rest.split_once('d')?;
    let digits = if width.is_empty() { 0 } else { width.parse::<u8>().ok()? };
    Some((before.into(), digits.into(), after.into()))
}

impl NumberedPngs {
    pub fn start(path: &Path, count: u64, inputs: Inputs) -> Result<Self, ExportError> {
        let [name, stem] = [path.file_name(), path.file_stem()].map(|part| part.unwrap_or_default().to_string_lossy());
        let pattern = split_at_number(&name).unwrap_or_else(|| (format!("{stem}-"), 6, ".png".into()));
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let drafts = std::fs::create_dir_all(&folder).and_then(|()| DraftFolder::within(&folder));
        let drafts = drafts.map_err(|error| ExportError::Write(path.into(), error))?;
        let frames = Self { drafts, folder, pattern, count, inputs };
        frames.check_outputs().map(|()| frames)
    }

    /// Of the frames that exist already, which are found faster from the folder's list than name by name.
    fn check_outputs(&self) -> Result<(), ExportError> {
        // Some file systems ignore case.
        let [before, after] = [&self.pattern.0, &self.pattern.2].map(|part| part.to_lowercase());
        let index_of = |entry: DirEntry| -> Option<u64> {
            entry.file_name().to_string_lossy().to_lowercase().strip_prefix(&before)?.strip_suffix(&after)?.parse().ok()
        };
        let entries = self.folder.read_dir().map_err(|error| ExportError::Write(self.folder.clone(), error))?;
        entries.flatten().filter_map(index_of).filter(|&index| index < self.count).try_for_each(|index| {
            self.inputs.check_output(&self.folder.join(self.name(index))).map_err(|error| self.unwritable(index, error))
        })
    }

    fn name(&self, index: u64) -> String {
        let (before, digits, after) = &self.pattern;
        format!("{before}{index:0digits$}{after}")
    }

    fn unwritable(&self, index: u64, error: io::Error) -> ExportError {
        ExportError::Write(self.folder.join(self.name(index)), error)
    }

    fn write(&self, index: u64, frame: PendingFrame) -> Result<(), ExportError> {
        let picture = frame.finish()?;
        let written =
            File::create(self.drafts.path().join(self.name(index))).map(BufWriter::new).and_then(|mut file| {
                write_png(&picture, &mut file)?;
                file.flush()
            });
        written.map_err(|error| self.unwritable(index, error))
    }
}

impl Encoder for NumberedPngs {
    fn encode(&mut self, frames: Receiver<PendingFrame>, progress: &Progress) -> Result<(), ExportError> {
        // After a failure the frames are dropped, which stops the other threads and the drawing.
        let frames = Mutex::new(Some((0..).zip(frames)));
        let next = || lock(&frames).as_mut()?.next();
        let work = || {
            let write = |(index, frame)| self.write(index, frame).and_then(|()| Ok(progress.advance(1)?));
            std::iter::from_fn(next).try_for_each(write).inspect_err(|_| *lock(&frames) = None)
        };
        std::thread::scope(|scope| {
            let threads = rayon::current_num_threads().min(MAX_ENCODING_THREADS);
            let threads: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            threads.into_iter().try_for_each(|thread| thread.join().unwrap_or_else(|p| std::panic::resume_unwind(p)))
        })
    }

    fn finish(self: Box<Self>) -> Result<Vec<Warning>, ExportError> {
        // Other files may have come while these were drawn.
        self.check_outputs()?;
        for (index, name) in (0..self.count).map(|index| (index, self.name(index))) {
            let moved = std::fs::rename(self.drafts.path().join(&name), self.folder.join(&name));
            moved.map_err(|error| self.unwritable(index, error))?;
        }
        let next = self.folder.join(self.name(self.count));
        let warning = format!("{} and any later frames are left from an earlier export", next.display());
        Ok(if next.exists() { vec![WarningKind::Changed.of(warning)] } else { Vec::new() })
    }
}
