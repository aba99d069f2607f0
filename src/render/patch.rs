//! Sending the changed slots of some columns as one block, which `shaders/upload.wgsl` unpacks.

use std::collections::VecDeque;
use std::time::Instant;

use rayon::prelude::*;
use wgpu::util::StagingBelt;
use wgpu::{BufferSize, WriteOnly};

use super::Uploads;
use crate::gpu::{Gpu, GpuError};
use crate::swarm::{Dirty, UploadPlanner};

const BYTES_PER_TASK: usize = 256 * 1024;
/// However large the budget, the table of ranges stays within a fixed size.
const MAX_RANGES: usize = 1 << 20;

/// What a frame sent to the GPU for the drones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Upload {
    /// The size of the values and their table of ranges.
    pub bytes: usize,
    /// The number of separate ranges.
    pub calls: usize,
}

/// One column of a swarm, as bytes.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    bytes: &'a [u8],
    item_bytes: usize,
}

impl<'a> Column<'a> {
    pub fn of<T: bytemuck::Pod>(items: &'a [T]) -> Self {
        Self { bytes: bytemuck::cast_slice(items), item_bytes: size_of::<T>() }
    }

    fn part(&self, slots: &std::ops::Range<u32>) -> &'a [u8] {
        &self.bytes[slots.start as usize * self.item_bytes..slots.end as usize * self.item_bytes]
    }
}

pub(super) struct Patch {
    planner: UploadPlanner,
    /// Mapped memory that is used again, where a queue write would allocate and copy on one thread.
    belt: StagingBelt,
    pub buffer: wgpu::Buffer,
}

impl Patch {
    pub fn new(gpu: &Gpu, slots: usize, item_bytes: usize) -> Self {
        let bytes = 8 + 8 * slots.div_ceil(2).min(MAX_RANGES) + slots * item_bytes;
        Self {
            planner: UploadPlanner::new(slots as u32, item_bytes),
            belt: StagingBelt::new(gpu.device.clone(), bytes.next_multiple_of(8) as u64),
            buffer: gpu.buffer("patch", bytes, wgpu::BufferUsages::STORAGE),
        }
    }

    /// The number of slots that the last [`Patch::send`] sent.
    pub fn items(&self) -> u32 {
        self.planner.items() as u32
    }

    pub fn send(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        dirty: Dirty,
        columns: &[Column],
        uploads: Uploads,
    ) -> Result<Upload, GpuError> {
        let budget = if let Uploads::Planned { budget } = uploads { budget.clamp(1, MAX_RANGES) } else { MAX_RANGES };
        match dirty {
            Dirty::All => self.planner.plan_everything(),
            Dirty::Slots(slots) => self.planner.plan(slots, budget).expect("a swarm lists only its own slots"),
        }
        let ranges = self.planner.ranges();
        if ranges.is_empty() {
            return Ok(Upload::default());
        }
        let mut table = Vec::with_capacity(1 + ranges.len());
        table.push([ranges.len() as u32, self.items()]);
        table.extend(
            ranges
                .iter()
                .scan(0, |sent, range| Some([std::mem::replace(sent, *sent + range.len() as u32), range.start])),
        );
        let table: &[u8] = bytemuck::cast_slice(&table);
        let bytes = table.len() + self.planner.bytes();

        if uploads == Uploads::PerDrone {
            let slots = ranges.iter().cloned().flatten();
            let values = columns.iter().flat_map(|column| slots.clone().map(|slot| column.part(&(slot..slot + 1))));
            std::iter::once(table).chain(values).fold(0, |offset, part| {
                gpu.queue.write_buffer(&self.buffer, offset, part);
                offset + part.len() as u64
            });
            return Ok(Upload { bytes, calls: self.planner.items() });
        }

        let size = BufferSize::new(bytes as u64).expect("the table is never empty");
        let staging = self.belt.allocate(size, BufferSize::MIN);
        encoder.copy_buffer_to_buffer(staging.buffer(), staging.offset(), &self.buffer, 0, size.get());
        let mut mapped = staging.get_mapped_range_mut().map_err(|error| GpuError::Failed(error.to_string()))?;
        let values = columns.iter().flat_map(|column| ranges.iter().map(|range| column.part(range)));
        std::iter::once(table).chain(values).fold(mapped.slice(..), |unwritten, part| {
            let (destination, rest) = unwritten.split_at(part.len());
            copy_on_all_cores(destination, part);
            rest
        });
        drop(mapped);
        self.belt.finish_and_recall_on_submit(encoder);
        Ok(Upload { bytes, calls: ranges.len() })
    }
}

/// Measures how many bytes a second reach the GPU the way that poses do: the floor for a moving swarm.
pub fn upload_bandwidth(gpu: &Gpu) -> Result<f64, GpuError> {
    const WORDS: usize = 6_000_000;
    const ROUNDS: usize = 20;
    let (mut patch, column) = (Patch::new(gpu, WORDS, 4), vec![1_u32; WORDS]);
    let (mut start, mut submitted) = (Instant::now(), VecDeque::new());
    for round in 0..2 * ROUNDS {
        if round == ROUNDS {
            gpu.wait(None)?;
            start = Instant::now();
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        patch.send(gpu, &mut encoder, Dirty::All, &[Column::of(&column)], Uploads::Planned { budget: 1 })?;
        submitted.push_back(gpu.queue.submit([encoder.finish()]));
        if submitted.len() > 2 {
            gpu.wait(submitted.pop_front())?;
        }
    }
    gpu.wait(None)?;
    Ok((ROUNDS * size_of_val(&column[..])) as f64 / start.elapsed().as_secs_f64())
}

#[inline]
fn copy_on_all_cores(destination: WriteOnly<[u8]>, source: &[u8]) {
    let (destination_tasks, mut destination_rest) = destination.into_chunks::<BYTES_PER_TASK>();
    let (source_tasks, source_rest) = source.as_chunks::<BYTES_PER_TASK>();
    if !source_tasks.is_empty() {
        let tasks: Vec<_> = destination_tasks.into_iter().zip(source_tasks).collect();
        tasks.into_par_iter().for_each(|(to, from)| WriteOnly::<[u8]>::from(to).copy_from_slice(from));
    }
    destination_rest.copy_from_slice(source_rest);
}
