//! Sentences that several parts of the check share.

use rayon::prelude::*;

use super::Subject;
use crate::show::Path;

pub(super) const GIVE_GROUND: &str =
    "Give the ground's height after the site's latitude and longitude, or give terrain.";

/// The worst case, and how many there are.
pub(super) fn sentence(worst: String, count: usize, noun: &str) -> String {
    if count > 1 { format!("{worst} ({} in all).", counted(count, noun)) } else { format!("{worst}.") }
}

/// Describes the drone for which `measure` gives the greatest size, and counts all for which it gives any.
pub(super) fn worst<T: Send>(
    subject: &Subject,
    measure: impl Fn(&Path) -> Option<(f64, T)> + Sync,
    describe: impl FnOnce(f64, T) -> String,
) -> Option<String> {
    let tracks = subject.show.tracks.par_iter().enumerate();
    let found: Vec<_> = tracks.filter_map(|(id, track)| Some((id, measure(&track.path)?))).collect();
    let count = found.len();
    let (id, (size, detail)) = found.into_iter().min_by(|a, b| b.1.0.total_cmp(&a.1.0))?;
    Some(sentence(format!("{} {}", subject.show.name_of(id), describe(size, detail)), count, "drone"))
}

/// Text from files must not break a line or steer a terminal.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
