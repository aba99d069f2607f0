//! The file system. Files are written whole or not at all, and never over a file that should stay.
//!
//! [`Inputs::check_output`] is the one rule for what an output may replace. Every [`Draft`] obeys it, with no inputs;
//! whoever knows the inputs calls it too, before the work starts.

mod draft;
mod held_folder;
mod output_kind;
mod read;
mod rule;

pub use draft::{Draft, DraftFolder, discard_drafts, write_whole};
pub use held_folder::HeldFolder;
pub use output_kind::OutputKind;
pub use read::{Found, children, find, is_folder, list, open, read_up_to, real_path};
pub use rule::{Inputs, is_same_file, is_vacant};
