//! Ending in good order on Ctrl-C, SIGTERM and SIGHUP.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::time::Duration;

use crate::files::discard_drafts;

const SIGINT: u8 = 2;
/// How long the work has to clean up after itself.
const GRACE: Duration = Duration::from_secs(5);

/// The first signal that came, or 0.
static CAUGHT: AtomicU8 = AtomicU8::new(0);

/// From now on a signal calls `stop`. If the program has not ended soon after, or Ctrl-C is pressed again, its drafts
/// are removed and it is ended. Only the first call counts.
pub(super) fn on_signal(stop: impl Fn() + Send + Sync + 'static) {
    static INSTALLED: Once = Once::new();
    let handle = Arc::new(move |signal| match CAUGHT.compare_exchange(0, signal, Relaxed, Relaxed) {
        Ok(_) => {
            stop();
            std::thread::spawn(|| {
                std::thread::sleep(GRACE);
                end_now()
            });
        }
        Err(_) if signal == SIGINT => end_now(),
        // A closing terminal sends its signal twice.
        Err(_) => {}
    });
    // Without a handler a signal still ends the program, and its drafts are removed by the next one.
    INSTALLED.call_once(|| {
        #[cfg(unix)]
        on_termination(handle.clone());
        _ = ctrlc::set_handler(move || handle(SIGINT));
    });
}

/// What shells report for a program that the caught signal has ended.
pub(super) fn status() -> Option<u8> {
    Some(CAUGHT.load(Relaxed)).filter(|&signal| signal != 0).map(|signal| 128 + signal)
}

fn end_now() -> ! {
    discard_drafts();
    std::process::exit(status().unwrap_or_default().into())
}

#[cfg(unix)]
fn on_termination(handle: Arc<impl Fn(u8) + Send + Sync + 'static>) {
    // `nohup` asks for SIGHUP to be ignored.
    let is_heeded = |&signal: &libc::c_int| {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the old one.
        unsafe {
            let mut old: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut old) == 0 && old.sa_sigaction != libc::SIG_IGN
        }
    };
    let heeded = [libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_heeded);
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(heeded) {
        std::thread::spawn(move || signals.forever().for_each(|signal| handle(signal as u8)));
    }
}
