//! Ids, versions, upload plans and CPU culling.

mod culling;
mod planner;
mod updates;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { cases: 64, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}
