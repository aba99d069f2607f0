//! Background work. Every thread of the core starts here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};

use super::{Progress, lock};

/// Two, so that a cancelled run that is slow to notice does not hold up the next.
const MAX_RUNS: usize = 2;

/// What a [spawner](set_spawner) is given to run.
pub type Work = Box<dyn FnOnce() + Send>;

static SPAWNER: OnceLock<Box<dyn Fn(Work) + Send + Sync>> = OnceLock::new();

/// Hands all background work to `spawner` in place of new threads, as a browser must. Only the first call counts.
///
/// ```
/// use geoswarm::job::{Progress, set_spawner};
/// use geoswarm::scene::{Document, Scene};
///
/// let (queue, queued) = std::sync::mpsc::channel();
/// set_spawner(move |work| _ = queue.send(work));
///
/// let mut scene = Scene::load(Document::default(), &Progress::default())?;
/// scene.edit(|document| document.fleet.count = 50);
/// scene.advance(0.0);
/// assert_eq!(scene.swarm().len(), 200);
/// queued.try_iter().for_each(|work| work()); // Between two frames.
/// scene.advance(0.0);
/// assert_eq!(scene.swarm().len(), 50);
/// # Ok::<(), geoswarm::scene::SceneError>(())
/// ```
pub fn set_spawner(spawner: impl Fn(Work) + Send + Sync + 'static) {
    _ = SPAWNER.set(Box::new(spawner));
}

pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) {
    match SPAWNER.get() {
        Some(spawner) => spawner(Box::new(work)),
        None => drop(std::thread::spawn(work)),
    }
}

/// Freeing a million drones takes longer than a frame.
pub(crate) fn drop_in_background(large: impl Send + 'static) {
    spawn(move || drop(large));
}

/// Asks for a frame, from any thread. Clones share their callback, and the default has none yet.
#[derive(Clone, Default)]
pub struct Waker(Arc<Mutex<Option<Callback>>>);

type Callback = Arc<dyn Fn() + Send + Sync>;

impl Waker {
    /// A waker that calls `wake`.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(Mutex::new(Some(Arc::new(wake)))))
    }

    /// Makes this waker and its clones call what `other` does.
    pub(crate) fn set(&self, other: &Self) {
        let wake = lock(&other.0).clone();
        *lock(&self.0) = wake;
    }

    pub(crate) fn wake(&self) {
        let wake = lock(&self.0).clone();
        wake.inspect(|wake| wake());
    }
}

/// Background work broke off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("background work failed because of a bug")]
pub struct Panicked;

/// One kind of background work, of which only the latest run counts. Dropping it cancels that run.
pub(crate) struct Task<T> {
    waker: Waker,
    queue: Arc<Mutex<Queue>>,
    latest: Option<Arc<Run<T>>>,
}

#[derive(Default)]
struct Queue {
    runners: usize,
    next: Option<Work>,
}

struct Run<T> {
    progress: Progress,
    result: OnceLock<Mutex<Option<Result<T, Panicked>>>>,
}

impl<T: Send + 'static> Task<T> {
    /// An idle task that wakes `waker` whenever a run ends.
    pub fn new(waker: &Waker) -> Self {
        Self { waker: waker.clone(), queue: Arc::default(), latest: None }
    }

    pub fn started(waker: &Waker, work: impl FnOnce(&Progress) -> T + Send + 'static) -> Self {
        let mut task = Self::new(waker);
        task.start(work);
        task
    }

    /// Starts `work`, and cancels the run before it.
    pub fn start(&mut self, work: impl FnOnce(&Progress) -> T + Send + 'static) {
        self.cancel();
        let run = Arc::new(Run { progress: Progress::default(), result: OnceLock::new() });
        let (run, waker) = (self.latest.insert(run).clone(), self.waker.clone());
        let mut queue = lock(&self.queue);
        queue.next = Some(Box::new(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&run.progress))).map_err(|_| Panicked);
            _ = run.result.set(Mutex::new(Some(result)));
            waker.wake();
        }));
        if queue.runners < MAX_RUNS {
            queue.runners += 1;
            drop(queue);
            let queue = self.queue.clone();
            spawn(move || run_queue(&queue));
        }
    }

    /// The latest run's progress, until its result is taken.
    pub fn progress(&self) -> Option<&Progress> {
        self.latest.as_ref().map(|run| &run.progress)
    }

    /// The latest run's result, once.
    pub fn take(&mut self) -> Option<Result<T, Panicked>> {
        let result = lock(self.latest.as_ref()?.result.get()?).take();
        self.latest = None;
        result
    }

    /// Blocks until the latest run has ended.
    pub fn wait(&self) {
        self.latest.as_ref().map(|run| run.result.wait());
    }
}

impl<T> Task<T> {
    /// Asks the latest run to stop, and forgets it.
    pub fn cancel(&mut self) {
        lock(&self.queue).next = None;
        self.latest.take().inspect(|run| run.progress.cancel());
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// Rayon has no priorities: in a shared pool, a frame or an edit would wait for a long check. So parallel loops get
/// threads of their own, which end with the work.
fn run_queue(queue: &Mutex<Queue>) {
    let pool = rayon::ThreadPoolBuilder::new().build();
    let next = || {
        let mut queue = lock(queue);
        if queue.next.is_none() {
            queue.runners -= 1;
        }
        queue.next.take()
    };
    for work in std::iter::from_fn(next) {
        match &pool {
            Ok(pool) => pool.install(work),
            Err(_) => work(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn only_the_latest_run_counts_and_those_between_never_start() {
        let (mut task, (started, starts)) = (Task::new(&Waker::default()), channel());
        let gate = Arc::new(OnceLock::new());
        for number in 0..10 {
            let (started, gate) = (started.clone(), gate.clone());
            task.start(move |_| started.send(number).map(|()| gate.wait()).map(|()| number));
            if number < MAX_RUNS {
                assert_eq!(starts.recv(), Ok(number));
            }
        }
        gate.set(()).unwrap();
        task.wait();
        assert_eq!((task.take(), task.take()), (Some(Ok(Ok(9))), None));
        assert_eq!(starts.try_iter().collect::<Vec<_>>(), [9]);
    }

    #[test]
    fn a_panic_is_a_result_and_later_runs_still_start() {
        let mut task = Task::new(&Waker::default());
        for divisor in [0, 0, 0, 2] {
            task.start(move |_| 6_i32.checked_div(divisor).unwrap());
            task.wait();
            assert_eq!(task.take(), Some(if divisor == 0 { Err(Panicked) } else { Ok(3) }));
        }
    }
}
