//! The bench module.
