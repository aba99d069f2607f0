use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use lru::LruCache;
use web_time::Instant;

use super::heights::Heights;
use super::pyramid::{Fetched, SourceInfo};
use super::workers::{CONNECTIONS, Workers};
use super::{Imagery, Terrain, TileError, TileId};
use crate::job::{Waker, Warning, WarningKind};
use crate::model::Mipmaps;

/// How much memory imagery, and terrain, may each keep beyond what is in view: half as pixels, half as textures.
const TEXTURE_CACHE_BYTES: usize = 192 << 20;
/// What one frame takes in, and so uploads, for each of the two, give or take a tile.
const UPLOAD_BYTES_PER_FRAME: usize = 2 << 20;
/// What any entry counts as, so that those without pixels are bounded too.
const ENTRY_BYTES: usize = 4096;
const RETRY_AFTER: Duration = Duration::from_secs(30);
const ARCHIVE_THREADS: usize = 4;

/// A tile that is ready to draw.
pub(crate) struct Tile {
    /// Colours, or the normals of terrain.
    pub picture: Mipmaps,
    pub(super) heights: Option<Heights>,
}

impl Tile {
    pub(super) fn side_px(&self) -> usize {
        self.picture.levels[0].width() as usize
    }
}

enum State {
    Ready(Arc<Tile>),
    Absent,
    Failed { cause: String, at: Instant },
}

struct Entry {
    state: State,
    bytes: usize,
    last_pass: u64,
}

/// What was found on the way down the quadtree to a tile.
#[derive(Clone, Copy, Default)]
pub(super) struct Descent {
    /// The finest ready tile.
    pub best: Option<TileId>,
    /// Levels below it that are still on their way.
    pending: u8,
    /// Levels below it that will not come.
    misses: u8,
}

/// A cache of one source's drawable tiles. It never blocks: a missing tile is requested from the workers.
pub(super) struct Layer {
    info: SourceInfo,
    pub workers: Workers<Fetched<Tile>>,
    entries: LruCache<TileId, Entry>,
    bytes: usize,
    pass: u64,
    wanted: Vec<TileId>,
}

impl Layer {
    pub fn of_imagery(imagery: Imagery, waker: &Waker) -> Self {
        Self::new(imagery.0.info.clone(), waker, move |id| {
            Ok(imagery.0.get(id)?.map(|tile| Tile { picture: tile.to_mipmaps(), heights: None }))
        })
    }

    pub fn of_terrain(terrain: Terrain, waker: &Waker) -> Self {
        Self::new(terrain.pyramid().info.clone(), waker, move |id| {
            Ok(Heights::load(terrain.pyramid(), id)?
                .map(|heights| Tile { picture: heights.normals(), heights: Some(heights) }))
        })
    }

    fn new(info: SourceInfo, waker: &Waker, load: impl Fn(TileId) -> Fetched<Tile> + Send + Sync + 'static) -> Self {
        let threads = if info.is_server { CONNECTIONS } else { ARCHIVE_THREADS };
        let workers = Workers::new(threads, waker, load);
        Self { info, workers, entries: LruCache::unbounded(), bytes: 0, pass: 0, wanted: Vec::new() }
    }

    /// Takes in finished tiles, within a frame's budget.
    pub fn begin_pass(&mut self) {
        self.pass += 1;
        self.wanted.clear();
        let mut uploaded = 0;
        while uploaded < UPLOAD_BYTES_PER_FRAME
            && let Some((id, tile)) = self.workers.take_done()
        {
            let mut bytes = ENTRY_BYTES;
            let state = match tile {
                Ok(Some(tile)) => {
                    let pixel_bytes: usize = tile.picture.levels.iter().map(|level| level.len()).sum();
                    uploaded += pixel_bytes;
                    bytes += 2 * pixel_bytes + tile.heights.as_ref().map_or(0, Heights::bytes);
                    State::Ready(Arc::new(tile))
                }
                Ok(None) => State::Absent,
                Err(TileError::Tile { cause, .. }) => State::Failed { cause, at: Instant::now() },
                Err(other) => State::Failed { cause: other.to_string(), at: Instant::now() },
            };
            self.bytes += bytes;
            self.bytes -= self.entries.put(id, Entry { state, bytes, last_pass: 0 }).map_or(0, |old| old.bytes);
        }
    }

    /// Extends a parent's descent to `id`. Tiles that failed long before `now` are tried again.
    pub fn descend(&mut self, descent: Descent, id: TileId, now: Instant) -> Descent {
        if !self.info.serves(id.z) || self.is_dead_end(descent) {
            return descent;
        }
        let Some(entry) = self.entries.get_mut(&id) else {
            self.wanted.push(id);
            return Descent { pending: descent.pending + 1, ..descent };
        };
        entry.last_pass = self.pass;
        match entry.state {
            State::Ready(_) => return Descent { best: Some(id), pending: 0, misses: 0 },
            State::Failed { at, .. } if now.saturating_duration_since(at) > RETRY_AFTER => self.wanted.push(id),
            _ => {}
        }
        Descent { misses: descent.misses + 1, ..descent }
    }

    /// A server does not say where its levels end: two misses below a tile are taken for the end.
    fn is_dead_end(&self, descent: Descent) -> bool {
        descent.pending >= 2 || (self.info.is_server && descent.best.is_some() && descent.misses >= 2)
    }

    pub fn may_have_level(&self, descent: Descent, z: u8) -> bool {
        z <= self.info.finest_zoom() && !self.is_dead_end(descent)
    }

    /// Requests the tiles that the pass lacked, coarsest first, and evicts unused ones while the cache is too large.
    pub fn end_pass(&mut self) {
        self.wanted.sort_by_key(|id| id.z);
        self.workers.want(self.wanted.iter().copied());
        while self.bytes > TEXTURE_CACHE_BYTES
            && self.entries.peek_lru().is_some_and(|(_, entry)| entry.last_pass < self.pass)
        {
            self.bytes -= self.entries.pop_lru().map_or(0, |(_, entry)| entry.bytes);
        }
    }

    pub fn ready(&self, id: TileId) -> Option<&Arc<Tile>> {
        match &self.entries.peek(&id)?.state {
            State::Ready(tile) => Some(tile),
            _ => None,
        }
    }

    pub fn pending(&self) -> usize {
        self.wanted.len()
    }

    /// One line for each reason that tiles could not be had. Gaps in an archive are no problem.
    pub fn problems(&self) -> Vec<Warning> {
        let mut by_cause = BTreeMap::<&str, Vec<TileId>>::new();
        for (&id, entry) in &self.entries {
            match &entry.state {
                State::Failed { cause, .. } => by_cause.entry(cause).or_default().push(id),
                State::Absent if self.info.is_server => by_cause.entry("not on the server (404)").or_default().push(id),
                _ => {}
            }
        }
        let line = |(cause, ids): (&str, Vec<TileId>)| {
            let (name, first) = (&self.info.name, ids.iter().min()?);
            Some(match ids.len() - 1 {
                0 => format!("{name}: could not get tile {first}: {cause}"),
                more => format!("{name}: could not get tile {first} and {more} more: {cause}"),
            })
        };
        by_cause.into_iter().filter_map(line).map(|line| WarningKind::Skipped.of(line)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_and_kept_tiles_stay_within_their_budgets() {
        const TILE_BYTES: usize = 4 << 20;
        let server = Imagery::open(&"http://127.0.0.1/{z}/{x}/{y}".parse().unwrap()).unwrap();
        let picture = || Mipmaps { levels: vec![image::RgbaImage::new(1024, 1024)], srgb: false };
        let load = move |_| Ok(Some(Tile { picture: picture(), heights: None }));
        let mut layer = Layer::new(server.0.info.clone(), &Waker::default(), load);
        for x in 0..40 {
            let mut ready = 0;
            while ready < 3 {
                layer.workers.wait(Duration::from_millis(5));
                layer.begin_pass();
                let descents =
                    [0, 1, 2].map(|y| layer.descend(Descent::default(), TileId { z: 9, x, y }, Instant::now()));
                layer.end_pass();
                let before =
                    std::mem::replace(&mut ready, descents.iter().filter(|descent| descent.best.is_some()).count());
                assert!(ready <= before + 1 && 2 * layer.entries.len() * TILE_BYTES <= TEXTURE_CACHE_BYTES);
            }
        }
    }
}
