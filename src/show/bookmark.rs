use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Remembers where the last search of some keys ended. Playback asks for almost the same time again, and a
/// binary search would miss the cache at each step, for every drone. It never changes an answer.
#[derive(Debug, Default)]
pub(super) struct Bookmark(AtomicU32);

impl Bookmark {
    /// As [`slice::partition_point`].
    #[inline]
    pub fn partition_point<T>(&self, keys: &[T], is_past: impl Fn(&T) -> bool) -> usize {
        let is_right =
            |(past, coming): (&[T], &[T])| past.last().is_none_or(&is_past) && !coming.first().is_some_and(&is_past);
        let marked = self.0.load(Relaxed) as usize;
        if keys.split_at_checked(marked).is_some_and(is_right) {
            return marked;
        }
        let found = keys.partition_point(is_past);
        self.0.store(found as u32, Relaxed);
        found
    }
}

impl Clone for Bookmark {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Bookmark {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_order_of_searches_finds_what_counting_does() {
        let (bookmark, keys, mut random) =
            (super::Bookmark::default(), [1, 3, 3, 3, 4, 8], fastrand::Rng::with_seed(1));
        for _ in 0..500 {
            let (keys, time) = (&keys[..random.usize(..=keys.len())], random.i32(0..10));
            assert_eq!(
                bookmark.partition_point(keys, |&key| key <= time),
                keys.iter().filter(|&&key| key <= time).count()
            );
        }
    }
}
