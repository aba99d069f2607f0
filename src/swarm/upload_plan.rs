use std::ops::Range;

/// With this share of a column to send, sending all of it is as cheap.
const NEARLY_ALL: f64 = 0.9;

/// Why dirty indices gave no plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    /// An index names no item.
    #[error("index {index} is out of range for {len} items")]
    OutOfRange {
        /// The index.
        index: u32,
        /// The number of items.
        len: u32,
    },
    /// No calls are allowed.
    #[error("an upload needs a budget of at least one call")]
    NoBudget,
}

/// Turns dirty indices into the fewest bytes that a budget of copy calls allows, in O(n log n).
///
/// ```
/// use geoswarm::swarm::UploadPlanner;
///
/// let mut planner = UploadPlanner::new(1024, 64);
/// planner.plan(vec![900, 4, 3, 4], 2)?;
/// assert_eq!((planner.ranges(), planner.bytes()), (&[3..5, 900..901][..], 192));
///
/// planner.plan(vec![3, 4, 900], 1)?;
/// assert_eq!((planner.calls(), planner.bytes()), (1, 57_472));
///
/// assert!(planner.plan(vec![4, 1024], 1).is_err());
/// assert_eq!(planner.ranges()[0], 3..901);
/// # Ok::<(), geoswarm::swarm::PlanError>(())
/// ```
#[derive(Clone, Debug)]
pub struct UploadPlanner {
    len: u32,
    item_bytes: usize,
    ranges: Vec<Range<u32>>,
}

impl UploadPlanner {
    /// An empty plan for a column of `len` items.
    pub fn new(len: u32, item_bytes: usize) -> Self {
        Self { len, item_bytes, ranges: Vec::new() }
    }

    /// Replaces the plan with one that covers `dirty` in at most `budget` calls. An error keeps the old plan.
    pub fn plan(&mut self, mut dirty: Vec<u32>, budget: usize) -> Result<(), PlanError> {
        if budget == 0 {
            return Err(PlanError::NoBudget);
        }
        dirty.sort_unstable();
        dirty.dedup();
        if let Some(&index) = dirty.last().filter(|&&index| index >= self.len) {
            return Err(PlanError::OutOfRange { index, len: self.len });
        }
        if dirty.len() as f64 > NEARLY_ALL * f64::from(self.len) {
            self.plan_everything();
            return Ok(());
        }
        self.ranges.clear();
        self.ranges.extend(dirty.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1));
        if self.ranges.len() > budget {
            self.close_smallest_gaps(self.ranges.len() - budget);
        }
        Ok(())
    }

    /// Replaces the plan with one call for the whole column.
    pub fn plan_everything(&mut self) {
        self.ranges.clear();
        self.ranges.extend((self.len > 0).then_some(0..self.len));
    }

    /// What to send, in order.
    pub fn ranges(&self) -> &[Range<u32>] {
        &self.ranges
    }

    /// The number of copy calls: one a range.
    pub fn calls(&self) -> usize {
        self.ranges.len()
    }

    /// The number of items in the ranges.
    pub fn items(&self) -> usize {
        self.ranges.iter().map(ExactSizeIterator::len).sum()
    }

    /// The size of the items in the ranges.
    pub fn bytes(&self) -> usize {
        self.items() * self.item_bytes
    }

    fn close_smallest_gaps(&mut self, count: usize) {
        // A gap's start tells equal gaps apart, so that exactly `count` close.
        let gap = |before: &Range<u32>, after: &Range<u32>| (after.start - before.end, before.end);
        let mut gaps: Vec<_> = self.ranges.windows(2).map(|pair| gap(&pair[0], &pair[1])).collect();
        let widest_closed = *gaps.select_nth_unstable(count - 1).1;
        self.ranges.dedup_by(|after, before| {
            let closes = gap(before, after) <= widest_closed;
            if closes {
                before.end = after.end;
            }
            closes
        });
    }
}
