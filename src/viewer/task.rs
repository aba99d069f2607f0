//! Work that must not hold up the window.

use std::thread::JoinHandle;

use crate::job::Progress;

/// A result that is being made on another thread. Dropping it cancels the work.
pub(super) struct Task<T> {
    pub progress: Progress,
    result: std::sync::mpsc::Receiver<T>,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Task<T> {
    /// Starts `work`, and asks `context` for a frame when it ends.
    pub fn start(context: &egui::Context, work: impl FnOnce(&Progress) -> T + Send + 'static) -> Self {
        let (sender, result) = std::sync::mpsc::channel();
        let (progress, context) = (Progress::default(), context.clone());
        let watched = progress.clone();
        let thread = std::thread::spawn(move || {
            _ = sender.send(work(&watched));
            context.request_repaint();
        });
        Self { progress, result, thread: Some(thread) }
    }

    /// The result of the task in `slot`, which is emptied, once it has ended.
    pub fn take(slot: &mut Option<Self>) -> Option<T> {
        let result = slot.as_ref()?.result.try_recv();
        slot.take_if(|_| !matches!(result, Err(std::sync::mpsc::TryRecvError::Empty)));
        result.ok()
    }

    /// Cancels the work and waits until it has cleaned up after itself.
    pub fn stop(mut self) {
        self.progress.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
