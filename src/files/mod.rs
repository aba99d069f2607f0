//! Writing files so that nothing is lost: whole or not at all, and never over a file that should stay.
//!
//! [`Inputs::check_output`] is the one rule for what an output may replace. Every [`Draft`] obeys it, with no inputs;
//! whoever knows the inputs calls it too, before the work starts.

mod draft;
mod held_folder;
mod output_kind;
mod rule;

pub use draft::{Draft, write_whole};
pub(crate) use draft::{DraftFolder, discard_drafts};
pub(crate) use held_folder::HeldFolder;
pub use output_kind::OutputKind;
pub(crate) use rule::is_same_file;
pub use rule::{Inputs, Refusal};
