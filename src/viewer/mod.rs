//! The viewer module.
