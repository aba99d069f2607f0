//! The live module.
