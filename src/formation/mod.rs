//! The formation module.
