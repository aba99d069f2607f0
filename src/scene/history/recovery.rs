//! Copies of unsaved work that outlast the process, and taking them up again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::History;
use super::revision::Revision;
use crate::files::HeldFolder;
use crate::job::{Task, Waker, Warning, WarningKind, lock};
use crate::scene::document::{Document, TileChoice, read_text};

const FOLDER_NAME: (&str, &str) = ("unsaved-", "");
const COPY: &str = "scene.toml";

/// A copy is a scene file, with this as JSON in a comment on its first line.
#[derive(Serialize, Deserialize)]
struct Origin {
    /// The scene file that the work belongs in.
    file: Option<PathBuf>,
    /// The [`fingerprint`] of what that held.
    saved: u64,
    /// Whether imagery and terrain were left out, as their URLs may hold keys.
    secret_tiles: [bool; 2],
}

/// Keeps a private copy of each scene with unsaved changes, in the background. Dropping it finishes the writing
/// and leaves the copies to be [found](RecoveryCopy::find).
pub struct Recovery {
    kept: Vec<Revision>,
    writer: Arc<Writer>,
    task: Task<io::Result<()>>,
    has_failed: bool,
}

struct Writer {
    folder: PathBuf,
    request: Mutex<Request>,
    copies: Mutex<Vec<HeldFolder>>,
}

#[derive(Default)]
struct Request {
    /// The work to keep, until it is written.
    unsaved: Option<Vec<Revision>>,
    /// Older copies to remove once it is.
    replaced: Vec<RecoveryCopy>,
}

impl Recovery {
    /// `geoswarm/recovery` in the user's state folder.
    pub fn usual_folder() -> Option<PathBuf> {
        Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("geoswarm").join("recovery"))
    }

    /// Any number of processes can share `folder`, which is made when it is needed.
    pub fn in_folder(folder: PathBuf) -> Self {
        let writer = Arc::new(Writer { folder, request: Mutex::default(), copies: Mutex::default() });
        Self { kept: Vec::new(), writer, task: Task::new(&Waker::default()), has_failed: false }
    }

    /// Call it after any edit; it does not wait for the disk. Warns when writing starts to fail.
    pub fn keep(&mut self, history: &History) -> Option<Warning> {
        let (written, unsaved) = (self.task.take(), history.unsaved());
        if !unsaved.iter().copied().eq(&self.kept) {
            self.kept = unsaved.into_iter().cloned().collect();
            self.write(None);
        }
        let written = written?.ok()?;
        let is_news = !std::mem::replace(&mut self.has_failed, written.is_err());
        let failure = format!("no recovery copy can be kept in {}: {}", self.writer.folder.display(), written.err()?);
        is_news.then(|| WarningKind::Unsaved.of(failure))
    }

    /// Removes `copy`, which has been [recovered](crate::scene::Scene::recover), as soon as a new one is written.
    pub fn take_over(&mut self, copy: RecoveryCopy, history: &History) {
        self.kept = history.unsaved().into_iter().cloned().collect();
        self.write(Some(copy));
    }

    /// Removes the copies, as the user wants none of the work.
    pub fn discard(mut self) {
        self.kept.clear();
        self.write(None);
    }

    fn write(&mut self, replaced: Option<RecoveryCopy>) {
        let mut request = lock(&self.writer.request);
        request.unsaved = Some(self.kept.clone());
        request.replaced.extend(replaced);
        drop(request);
        let writer = self.writer.clone();
        self.task.start(move |_| writer.flush());
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        _ = self.writer.flush();
        // The copies can be found only once their locks are gone.
        lock(&self.writer.copies).clear();
    }
}

impl Writer {
    fn flush(&self) -> io::Result<()> {
        // Locked first, so that requests are written in their order.
        let copies = &mut lock(&self.copies);
        let Request { unsaved: Some(unsaved), replaced } = std::mem::take(&mut *lock(&self.request)) else {
            return Ok(());
        };
        // What fails stays requested, or the next flush would find nothing to do and report success.
        write_copies(&self.folder, copies, &unsaved)
            .inspect_err(|_| _ = lock(&self.request).unsaved.get_or_insert(unsaved.clone()))?;
        replaced.into_iter().for_each(RecoveryCopy::discard);
        Ok(())
    }
}

fn write_copies(folder: &Path, copies: &mut Vec<HeldFolder>, unsaved: &[Revision]) -> io::Result<()> {
    for (index, Revision { document, file }) in unsaved.iter().enumerate() {
        if index == copies.len() {
            let mut private = std::fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
            private.recursive(true).create(folder)?;
            copies.push(HeldFolder::create(folder, FOLDER_NAME)?);
        }
        let origin = Origin {
            file: file.path.clone(),
            saved: fingerprint(&file.saved, file.path.as_deref()),
            secret_tiles: [&document.imagery, &document.terrain].map(|it| it.iter().any(TileChoice::may_hold_key)),
        };
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let text = document.text_with(absolute, TileChoice::may_hold_key).map_err(io::Error::other)?;
        // Such a file is private from the start.
        let mut copy = tempfile::NamedTempFile::new_in(copies[index].path())?;
        copy.write_all(format!("# {}\n{text}", serde_json::to_string(&origin)?).as_bytes())?;
        copy.as_file().sync_all()?;
        copy.persist(copies[index].path().join(COPY))?;
    }
    copies.drain(unsaved.len()..).for_each(|mut copy| copy.remove());
    Ok(())
}

/// Another build may hash differently. The only cost is a needless question on saving.
fn fingerprint(document: &Document, file: Option<&Path>) -> u64 {
    let mut hasher = DefaultHasher::new();
    file.and_then(|file| document.plain_text(file).ok()).hash(&mut hasher);
    hasher.finish()
}

/// Unsaved work that a process has left behind. No other process finds it until it is dropped.
pub struct RecoveryCopy {
    folder: HeldFolder,
    file: Option<PathBuf>,
    document: Document,
    pub(in crate::scene) saved: Document,
    written_at: SystemTime,
    pub(in crate::scene) warnings: Vec<Warning>,
}

impl RecoveryCopy {
    /// Those in `folder`, oldest first. One that cannot be read, such as a newer version's, is left alone.
    pub fn find(folder: &Path) -> Vec<Self> {
        let mut copies: Vec<_> =
            HeldFolder::abandoned(folder, FOLDER_NAME).into_iter().filter_map(Self::read).collect();
        copies.sort_by_key(|copy| copy.written_at);
        copies
    }

    fn read(mut folder: HeldFolder) -> Option<Self> {
        let path = folder.path().join(COPY);
        if path.try_exists().is_ok_and(|exists| !exists) {
            folder.remove();
        }
        let text = read_text(&path).ok()?;
        let Origin { file, saved, secret_tiles } =
            serde_json::from_str(text.lines().next()?.strip_prefix('#')?).ok()?;
        let (mut document, mut warnings) = (Document::parse(&text).ok()?, Vec::new());
        let on_disk = file.as_deref().and_then(|file| Document::read(file).ok()).unwrap_or_default();
        let tiles = [(&mut document.imagery, &on_disk.imagery), (&mut document.terrain, &on_disk.terrain)];
        for (((tiles, on_disk), what), _) in
            tiles.into_iter().zip(["imagery", "terrain"]).zip(secret_tiles).filter(|it| it.1)
        {
            tiles.clone_from(on_disk);
            let now = if tiles.is_some() { "the scene file's is used" } else { "choose it again" };
            warnings
                .push(WarningKind::Lost.of(format!("the URL of the {what} was not kept, as it may hold a key; {now}")));
        }
        // A file that has changed since then must count as edited outside.
        let saved = if fingerprint(&on_disk, file.as_deref()) == saved { on_disk } else { Document::default() };
        let written_at = path.metadata().and_then(|copy| copy.modified()).ok()?;
        Some(Self { folder, file, document, saved, written_at, warnings })
    }

    /// The scene file that the work belongs in.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The work.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// When it was last edited.
    pub fn written_at(&self) -> SystemTime {
        self.written_at
    }

    /// The copy itself, which is a scene file.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join(COPY)
    }

    /// Removes it for good.
    pub fn discard(mut self) {
        self.folder.remove();
    }
}
