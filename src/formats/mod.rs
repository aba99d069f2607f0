//! The formats module.
