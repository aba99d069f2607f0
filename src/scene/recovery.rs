//! Copies of unsaved work that outlast the process, and taking them up again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::SystemTime;
use std::{fs, thread};

use serde::{Deserialize, Serialize};

use super::file::{parse, read_text};
use super::history::Revision;
use super::{Document, Scene, SceneError, TileChoice};
use crate::files::HeldFolder;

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

/// The work to keep, and older copies to remove once it is safe.
type Request = (Vec<Revision>, Vec<RecoveryCopy>);

/// Keeps a private copy of each scene with unsaved changes, on a thread of its own. Dropping it finishes the writing
/// and leaves the copies to be [found](RecoveryCopy::find).
pub struct Recovery {
    kept: Vec<Revision>,
    writer: Option<(Sender<Request>, JoinHandle<()>)>,
    failures: Receiver<String>,
}

impl Recovery {
    /// `geoswarm/recovery` in the user's state folder.
    pub fn usual_folder() -> Option<PathBuf> {
        Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("geoswarm").join("recovery"))
    }

    /// Any number of processes can share `folder`, which is made when it is needed.
    pub fn in_folder(folder: PathBuf) -> Self {
        let ((sender, wanted), (failed, failures)) = (channel::<Request>(), channel());
        let thread = thread::spawn(move || {
            let (mut copies, mut has_failed) = (Vec::new(), false);
            while let Ok((mut unsaved, mut replaced)) = wanted.recv() {
                for (newer, more) in wanted.try_iter() {
                    unsaved = newer;
                    replaced.extend(more);
                }
                let result = write_copies(&folder, &mut copies, &unsaved);
                replaced.into_iter().filter(|_| result.is_ok()).for_each(RecoveryCopy::discard);
                if let (false, Err(error)) = (std::mem::replace(&mut has_failed, result.is_err()), result) {
                    _ = failed.send(format!("no recovery copy can be kept in {}: {error}", folder.display()));
                }
            }
        });
        Self { kept: Vec::new(), writer: Some((sender, thread)), failures }
    }

    /// Call it after any edit; it does not wait for the disk. The scene is told if a copy could not be written.
    pub fn keep(&mut self, scene: &mut Scene) {
        let unsaved = scene.editor.history.unsaved();
        if !unsaved.iter().copied().eq(&self.kept) {
            self.kept = unsaved.into_iter().cloned().collect();
            self.send(Vec::new());
        }
        scene.warn(self.failures.try_iter());
    }

    /// Removes `copy`, which `scene` has [recovered](Scene::recover), as soon as a new one is written.
    pub fn take_over(&mut self, copy: RecoveryCopy, scene: &mut Scene) {
        self.keep(scene);
        self.send(vec![copy]);
    }

    /// Removes the copies, as the user wants none of the work.
    pub fn discard(mut self) {
        self.kept.clear();
        self.send(Vec::new());
    }

    fn send(&self, replaced: Vec<RecoveryCopy>) {
        _ = self.writer.as_ref().map(|(sender, _)| sender.send((self.kept.clone(), replaced)));
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

fn write_copies(folder: &Path, copies: &mut Vec<HeldFolder>, unsaved: &[Revision]) -> io::Result<()> {
    for (index, Revision { document, file }) in unsaved.iter().enumerate() {
        if index == copies.len() {
            let mut private = fs::DirBuilder::new();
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

/// If another build hashes differently, saving only asks once more than it has to.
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
    saved: Document,
    written_at: SystemTime,
    warnings: Vec<String>,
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
        let (mut document, mut warnings) = (parse(&text).ok()?, Vec::new());
        let on_disk = file.as_deref().and_then(|file| Document::read(file).ok()).unwrap_or_default();
        let tiles = [(&mut document.imagery, &on_disk.imagery), (&mut document.terrain, &on_disk.terrain)];
        for (((tiles, on_disk), what), _) in
            tiles.into_iter().zip(["imagery", "terrain"]).zip(secret_tiles).filter(|it| it.1)
        {
            tiles.clone_from(on_disk);
            let now = if tiles.is_some() { "the scene file's is used" } else { "choose it again" };
            warnings.push(format!("the URL of the {what} was not kept, as it may hold a key; {now}"));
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

impl Scene {
    /// Opens the work with its changes unsaved, in a step that can be undone. Its servers are off, as any file's are.
    /// The load may yet fail, so keep the copy until it is done.
    pub fn recover(&mut self, copy: &RecoveryCopy) -> Result<(), SceneError> {
        copy.document.validate()?;
        let file = self.next_file(copy.file.clone(), copy.saved.clone());
        self.warn(copy.warnings.clone());
        self.edit_to(Revision { document: copy.document.clone(), file });
        self.editor.is_opening = true;
        self.start_loading();
        Ok(())
    }
}
