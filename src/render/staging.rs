//! Filling a buffer through mapped memory that is used again. A queue write would allocate, and copy on one thread.

use rayon::prelude::*;
use wgpu::util::StagingBelt;
use wgpu::{BufferSize, WriteOnly};

use crate::gpu::{Gpu, GpuError};

const BYTES_PER_TASK: usize = 256 << 10;
/// Fewer tasks than twice this are done before a second thread has woken.
const LEAST_TASKS: usize = 2;

/// A buffer for shaders to read.
pub(super) struct Staging {
    belt: StagingBelt,
    pub buffer: wgpu::Buffer,
}

impl Staging {
    pub fn new(gpu: &Gpu, bytes: usize) -> Self {
        let belt = StagingBelt::new(gpu.device.clone(), bytes.next_multiple_of(8) as u64);
        Self { belt, buffer: gpu.buffer("staged", bytes, wgpu::BufferUsages::STORAGE) }
    }

    /// Replaces the start of the buffer with `pieces`, one after another. They must come to `bytes`, and to some.
    pub fn fill<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        bytes: usize,
        pieces: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<(), GpuError> {
        let size = BufferSize::new(bytes as u64).expect("everything that is staged has a header");
        let staging = self.belt.allocate(size, BufferSize::MIN);
        encoder.copy_buffer_to_buffer(staging.buffer(), staging.offset(), &self.buffer, 0, size.get());
        let mut mapped = staging.get_mapped_range_mut().map_err(|error| GpuError::Failed(error.to_string()))?;
        copy(mapped.slice(..), pieces);
        drop(mapped);
        self.belt.finish_and_recall_on_submit(encoder);
        Ok(())
    }
}

/// Small pieces are copied at once, and large ones at the end, all together and on all cores.
fn copy<'a>(room: WriteOnly<[u8]>, pieces: impl IntoIterator<Item = &'a [u8]>) {
    let mut tasks = Vec::new();
    pieces.into_iter().fold(room, |room, piece| {
        let (destination, left) = room.split_at(piece.len());
        let ((to_tasks, mut to_rest), (from_tasks, from_rest)) =
            (destination.into_chunks::<BYTES_PER_TASK>(), piece.as_chunks::<BYTES_PER_TASK>());
        tasks.extend(to_tasks.into_iter().zip(from_tasks));
        to_rest.copy_from_slice(from_rest);
        left
    });
    let tasks = tasks.into_par_iter().with_min_len(LEAST_TASKS);
    tasks.for_each(|(to, from)| WriteOnly::<[u8]>::from(to).copy_from_slice(from));
}
