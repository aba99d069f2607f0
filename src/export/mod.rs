//! What is made from a show for people to look at. Show files are written by [`crate::formats::save`].

mod report;

pub use report::{report_html, save_report};
