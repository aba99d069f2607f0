//! A video as numbered PNGs.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::Receiver;

use tempfile::TempDir;

use super::picture::{ExportError, Frame, write_png};
use super::video::Encoder;
use crate::job::{Progress, lock};

const MAX_ENCODING_THREADS: usize = 8;

pub(super) struct NumberedPngs {
    /// Frames gather here, so that an interrupted run does not leave half of an older one replaced.
    drafts: TempDir,
    folder: PathBuf,
    /// What goes before the number, its digits, and what goes after.
    pattern: (String, usize, String),
    count: u64,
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
    pub fn start(path: &Path, count: u64) -> Result<Self, ExportError> {
        let [name, stem] = [path.file_name(), path.file_stem()].map(|part| part.unwrap_or_default().to_string_lossy());
        let pattern = split_at_number(&name).unwrap_or_else(|| (format!("{stem}-"), 6, ".png".into()));
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let drafts = std::fs::create_dir_all(&folder).and_then(|()| TempDir::with_prefix_in(".geoswarm-", &folder));
        Ok(Self { drafts: drafts.map_err(|error| ExportError::Write(path.into(), error))?, folder, pattern, count })
    }

    fn name(&self, index: u64) -> String {
        let (before, digits, after) = &self.pattern;
        format!("{before}{index:0digits$}{after}")
    }

    fn unwritable(&self, index: u64, error: io::Error) -> ExportError {
        ExportError::Write(self.folder.join(self.name(index)), error)
    }

    fn write(&self, index: u64, frame: Frame) -> Result<(), ExportError> {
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
    fn encode(&mut self, frames: Receiver<Frame>, progress: &Progress) -> Result<(), ExportError> {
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

    fn finish(self: Box<Self>) -> Result<Vec<String>, ExportError> {
        for (index, name) in (0..self.count).map(|index| (index, self.name(index))) {
            let moved = std::fs::rename(self.drafts.path().join(&name), self.folder.join(&name));
            moved.map_err(|error| self.unwritable(index, error))?;
        }
        let next = self.folder.join(self.name(self.count));
        let warning = || format!("{} and any later frames are left from an earlier export", next.display());
        Ok(next.exists().then(warning).into_iter().collect())
    }
}
