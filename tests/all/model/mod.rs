//! Loading models and making drones of them.

mod samples;
